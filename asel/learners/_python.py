"""The Python counterparts by the names of their originals. They load on demand, since numba is slow to import."""

from importlib import import_module
from typing import Any

from asel.common import unknown
from asel.learners._sklearn import construct

COUNTERPARTS = {
    "classif.ctree": "_ctree.CtreeClassifier",
    "classif.ksvm": "_ksvm.KsvmClassifier",
    "classif.naiveBayes": "_naive_bayes.NaiveBayesClassifier",
    "classif.randomForest": "_forest.RandomForestClassifier",
    "classif.rpart": "_rpart.RpartClassifier",
    "regr.earth": "_earth.EarthRegressor",
    "regr.lm": "_lm.LinearRegressor",
    "regr.randomForest": "_forest.RandomForestRegressor",
    "regr.rpart": "_rpart.RpartRegressor",
}


def counterpart_class(name: str) -> type:
    module, _, class_name = COUNTERPARTS[name].partition(".")
    return getattr(import_module(f"asel.learners.native.{module}"), class_name)


def original_of(learner: object) -> str | None:
    """The name in mlr of the learner that this one stands for."""
    path = f"{type(learner).__module__}.{type(learner).__name__}".removeprefix("asel.learners.native.")
    return next((name for name, known in COUNTERPARTS.items() if known == path), None)


def python_learner(name: str, options: dict[str, Any]) -> Any:
    if name not in COUNTERPARTS:
        raise unknown("model", f"py.{name}", [f"py.{known}" for known in COUNTERPARTS])
    renamed = {option.replace(".", "_"): value for option, value in options.items()}
    return construct(counterpart_class(name), f"py.{name}", renamed)
