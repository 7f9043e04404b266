"""Names and objects -> models, with every name checked before any fitting."""

import hashlib
import inspect
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import joblib

from asel.errors import InputError, unknown
from asel.learners._mlr import mlr_learner
from asel.learners._python import python_learner
from asel.learners._sklearn import construct, sklearn_learner
from asel.learners._traits import Learner, kind_of
from asel.learners._weka import weka_learner
from asel.models._suites import SUITES
from asel.models._syntax import Term, parse_name
from asel.selectors._base import LearnerSelector, Model
from asel.selectors._baselines import SingleBest, VirtualBest
from asel.selectors._classify import Classify
from asel.selectors._cluster import Cluster
from asel.selectors._regression import Regression
from asel.tuning._tuned import Tuned

# A name, a selector or a scikit-learn estimator.
ModelLike = Any

FAMILIES: dict[str, type[LearnerSelector]] = {
    "classify": Classify,
    "regression": Regression,
    "cluster": Cluster,
}
_WRAPPERS: dict[str, type[Model]] = {"tuned": Tuned}
_DEFAULT_FAMILY = {"classifier": "classify", "regressor": "regression", "clusterer": "cluster"}
_STANDALONE: dict[str, tuple[type[Model], dict[str, Any]]] = {
    "vbs": (VirtualBest, {}),
    **{f"sbs-{by}": (SingleBest, {"by": by}) for by in ("count", "par10", "successes", "mean")},
}


def _learner(term: Term, kind: str | None) -> Learner:
    backend, _, name = term.name.partition(".")
    if backend.lower() == "weka":
        return weka_learner(name, term.options, kind)
    if backend.lower() == "mlr":
        return mlr_learner(name, term.options)
    if backend.lower() == "py":
        return python_learner(name, term.options)
    if backend.lower() == "sklearn":
        return sklearn_learner(name, term.options)
    raise unknown("model", term.name, [*_STANDALONE, *(name for suite in SUITES.values() for name in suite)])


def _in_family(learner: Learner, label: str, family: Term | None) -> LearnerSelector:
    kind = kind_of(learner)
    if kind is None:
        raise InputError(
            f"{label} is no selector, nor a classifier, regressor or clusterer that can predict."
        )
    family = family or Term(_DEFAULT_FAMILY[kind], {})
    if FAMILIES[family.name]._kind != kind:
        fitting = " or ".join(f"{name}:{label}" for name, each in FAMILIES.items() if each._kind == kind)
        raise InputError(
            f"{family.name} needs a {FAMILIES[family.name]._kind}, and {label} is a {kind}. Use {fitting}."
        )
    return construct(FAMILIES[family.name], family.name, {**family.options, "learner": learner})


def _member(term: Term, family: Term | None) -> Model:
    if term.name.lower() in _STANDALONE:
        if family:
            raise InputError(f"{term.name} is not a learner, so it takes no family.")
        model_class, fixed = _STANDALONE[term.name.lower()]
        return construct(model_class, term.name, {**term.options, **fixed})
    selector = _in_family(_learner(term, FAMILIES[family.name]._kind if family else None), term.name, family)
    if isinstance(selector, Cluster) and {"n_clusters", "n_components"} & term.options.keys():
        selector.clusters = False
    return selector


def _named(text: str) -> Model:
    name = parse_name(text)
    wrappers = list(name.prefixes)
    family = wrappers.pop() if wrappers and wrappers[-1].name in FAMILIES else None
    for prefix in wrappers:
        if prefix.name in FAMILIES:
            raise InputError(f"In {text!r}, the family {prefix.name} must come directly before the learner.")
        if prefix.name not in _WRAPPERS:
            raise unknown("family", prefix.name, [*FAMILIES, *_WRAPPERS])
    model = _member(name.learners[0], family)
    for prefix in reversed(wrappers):
        model = construct(_WRAPPERS[prefix.name], prefix.name, {**prefix.options, "model": model})
    return model


def label_of(model: ModelLike) -> str:
    return model if isinstance(model, str) else " ".join(repr(model).split())


def resolve(model: ModelLike) -> Model:
    if isinstance(model, str):
        return _named(model)
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Pass an instance: {model.__name__}().")
    return model if isinstance(model, Model) else _in_family(model, label_of(model), None)


def labelled(models: ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike]) -> dict[str, ModelLike]:
    """One model, a list of them, or a mapping from labels to them."""
    if isinstance(models, Mapping):
        return {str(label): model for label, model in models.items()}
    if isinstance(models, str) or hasattr(models, "fit") or not isinstance(models, Iterable):
        models = [] if models is None else [models]
    by_label: dict[str, ModelLike] = {}
    for model in models:
        label = label_of(model)
        if label in by_label and not isinstance(model, str):
            label = f"{label} #{len(by_label) + 1}"
        by_label[label] = model
    return by_label


def suite_models(name: str) -> tuple[str, ...]:
    if name not in SUITES:
        raise unknown("suite", name, SUITES)
    return SUITES[name]


def fingerprint(given: ModelLike, model: Model) -> str:
    """Differs when the same label would mean another model: other parameters, or a user's edited class."""
    texts = [
        given if isinstance(given, str) else joblib.hash([_settings(part) for part in model._all_parts()])
    ]
    for part in model._all_parts():
        if type(part).__module__.partition(".")[0] not in ("asel", "sklearn"):
            with suppress(OSError, TypeError):
                texts.append(inspect.getsource(type(part)))
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


def _settings(part: Any) -> list[Any]:
    values = vars(part) if isinstance(part, Model) else part.get_params()
    return [type(part).__qualname__, {k: getattr(v, "__qualname__", v) for k, v in values.items()}]
