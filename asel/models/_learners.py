"""A learner, or a user's own selector, from its name."""

import importlib
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from sklearn.base import BaseEstimator

from asel.common import InputError, Term, describe_failure, unknown
from asel.learners import construct, mlr_learner, python_learner, sklearn_learner, weka_learner
from asel.selectors import Selector


def _module(path: str, model: str, known: Iterable[str]) -> ModuleType:
    # An installed command does not look in the working directory by itself. Workers inherit the path.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(path)
    except Exception as error:
        # As opposed to one that it imports.
        is_itself_missing = isinstance(error, ModuleNotFoundError) and f"{path}.".startswith(f"{error.name}.")
        if is_itself_missing:
            raise InputError(
                f"{unknown('model', model, known)} There is no module {path!r} either, installed or "
                "in the working directory."
            ) from None
        raise InputError(f"Importing {path} failed: {describe_failure(error)}") from None


def _imported(term: Term, known: Iterable[str], is_part: bool) -> BaseEstimator:
    path, _, name = term.name.rpartition(".")
    if not path or not all(part.isidentifier() for part in term.name.split(".")):
        raise unknown("model", term.name, known)
    module = _module(path, term.name, known)
    found = getattr(module, name, None)
    if not isinstance(found, type):
        trainable = [key for key, value in vars(module).items() if hasattr(value, "fit")]
        raise unknown(f"class in {path}:", name, trainable)
    # A part, such as a pipeline's transformer, need not predict.
    base = BaseEstimator if is_part else Selector
    if not issubclass(found, base) and not hasattr(found, "predict"):
        raise InputError(f"{term.name} must be a subclass of asel.Selector, or a scikit-learn estimator.")
    return construct(found, term.name, term.options)


def with_objects(value: Any) -> Any:
    """An option's value, with the estimators that it names."""
    if isinstance(value, Term):
        return named_learner(value, None, (), is_part=True)
    if isinstance(value, dict):
        return {key: with_objects(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(with_objects, value))
    return value


def named_learner(term: Term, kind: str | None, known: Iterable[str], is_part: bool = False) -> BaseEstimator:
    """`kind` settles what a Weka class that can do several things is to be. `known` feeds suggestions."""
    term = Term(term.name, with_objects(term.options))
    backend, _, name = term.name.partition(".")
    match backend.lower():
        case "weka":
            return weka_learner(name, term.options, kind)
        case "mlr":
            return mlr_learner(name, term.options)
        case "mlr3":
            return mlr_learner(name, term.options, "mlr3")
        case "py":
            return python_learner(name, term.options)
        case "sklearn":
            return sklearn_learner(name, term.options)
        case _:
            return _imported(term, known, is_part)
