"""A model object as a name that gives the same model again."""

import inspect
import sys

import numpy as np
from sklearn.base import BaseEstimator

from asel.common import InputError, is_users_module
from asel.models._resolve import resolve
from asel.selectors import Selector, all_parts


def _import_path(found: type) -> str:
    """The shortest way to the class."""
    parts = found.__module__.split(".")
    for length in range(1, len(parts) + 1):
        module = sys.modules.get(".".join(parts[:length]))
        if getattr(module, found.__name__, None) is found:
            return ".".join([*parts[:length], found.__name__])
    return f"{found.__module__}.{found.__qualname__}"


def _stated_parameters(estimator: BaseEstimator) -> dict[str, object]:
    """All of a user's class, whose defaults may change. Of a library's, those that were set."""
    parameters = estimator.get_params(deep=False)
    if is_users_module(type(estimator).__module__):
        return parameters
    signature = inspect.signature(type(estimator).__init__).parameters
    given = getattr(estimator, "given_parameters", ())
    stated = {}
    for name, value in parameters.items():
        is_default = name in signature and repr(value) == repr(signature[name].default)
        if name in given or not is_default:
            stated[name] = value
    return stated


def expression_of(value: object) -> str:
    """The object with its parameters, whether or not that can be read back."""
    if isinstance(value, BaseEstimator):
        options = ", ".join(
            f"{name}={expression_of(item)}" for name, item in _stated_parameters(value).items()
        )
        return f"{_import_path(type(value))}({options})"
    if isinstance(value, list):
        return f"[{', '.join(map(expression_of, value))}]"
    if isinstance(value, tuple):
        items = ", ".join(map(expression_of, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, dict):
        pairs = [f"{key!r}: {expression_of(item)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _state(model: Selector) -> tuple[str, list[set[str]]]:
    """Its parameters, and the names of all that it holds."""
    return expression_of(model), [set(vars(part)) for part in all_parts(model)]


def written_down(model: Selector) -> tuple[str, str | None]:
    """The model's expression, and why it does not give the model again, if it does not."""
    try:
        text = expression_of(model)
    except AttributeError:
        return type(model).__name__, "its constructor does not store its parameters under their own names"
    if "__main__." in text or "<locals>" in text:
        return text, "a class of it is not in a module that can be imported"
    try:
        is_same = _state(resolve(text)) == _state(model)
    except InputError:
        return text, "a parameter is no literal or estimator"
    if not is_same:
        return text, "it holds more than its parameters"
    return text, None
