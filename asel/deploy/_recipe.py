"""For learners whose fitted state is no plain data: the unfitted selector and its training rows."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from asel.errors import InputError
from asel.learners import (
    COUNTERPARTS,
    Adapter,
    Mlr3Classifier,
    Mlr3Regressor,
    MlrClassifier,
    MlrClusterer,
    MlrRegressor,
    WekaClassifier,
    WekaClusterer,
    WekaRegressor,
    counterpart_class,
    original_of,
    sklearn_classes,
)
from asel.runtime import PARTS, NotPlainError, Policy, Presolvers, Reader, Writer
from asel.scenario import FeatureSteps, Step
from asel.selectors import Selector, Stacked, Vote, all_named, all_parts, policy_of, train
from asel.task import FeatureTable, Objective, Preparation, Runs, StepTable, Task

_CHECKED_ROWS = 1000
PARTS.update(
    {
        "task": Task,
        "objective": Objective,
        "runs": Runs,
        "feature-table": FeatureTable,
        "step-table": StepTable,
        "step-rules": FeatureSteps,
        "step": Step,
        "preparation": Preparation,
    }
)
_OWN_ESTIMATORS: dict[str, type] = {
    "vote": Vote,
    "stacked": Stacked,
    "weka-classifier": WekaClassifier,
    "weka-regressor": WekaRegressor,
    "weka-clusterer": WekaClusterer,
    "mlr-classifier": MlrClassifier,
    "mlr-regressor": MlrRegressor,
    "mlr-clusterer": MlrClusterer,
    "mlr3-classifier": Mlr3Classifier,
    "mlr3-regressor": Mlr3Regressor,
}


def _estimator_class(name: str) -> type:
    backend, _, rest = name.partition(".")
    if backend == "sklearn":
        return sklearn_classes()[rest]
    if backend == "py":
        return counterpart_class(rest)
    return _OWN_ESTIMATORS.get(name) or all_named()[name].model_class


def _estimator_name(value: Any) -> str:
    if original_of(value):
        return f"py.{original_of(value)}"
    if sklearn_classes().get(type(value).__name__) is type(value):
        return f"sklearn.{type(value).__name__}"
    for name in (*_OWN_ESTIMATORS, *all_named()):
        if _estimator_class(name) is type(value):
            return name
    raise NotPlainError(type(value).__name__)


def could_load_code(learner: Any) -> bool:
    """Whether its options can name a file to deserialise, or an R function to call."""
    if not isinstance(learner, Adapter):
        return getattr(learner, "memory", None) is not None
    if type(learner).__name__.startswith("Weka"):
        return bool(re.search(r"Serialized|InputMapped|Matrix|[/\\]", repr((learner.name, learner.options))))
    plain = all(isinstance(value, int | float | None) for value in (learner.options or {}).values())
    return not plain and (learner.name not in COUNTERPARTS or getattr(learner, "package", "") == "mlr3")


class RecipeWriter(Writer):
    def write_other(self, value: Any, path: str) -> Any:
        if isinstance(value, pd.DataFrame):
            return {"table": self.write([value.to_numpy(), list(value.index), list(value.columns)], path)}
        name = _estimator_name(value)
        if any(key.endswith("_") for key in vars(value)) or could_load_code(value):
            raise NotPlainError(name)
        return {"estimator": name, "parameters": self.write_fields(value.get_params(deep=False), path)}


class RecipeReader(Reader):
    def read_other(self, data: dict[str, Any]) -> Any:
        if "table" in data:
            return pd.DataFrame(*self.read(data["table"]))
        estimator = _estimator_class(data["estimator"])(**self.read_fields(data["parameters"]))
        if could_load_code(estimator):
            raise NotPlainError(data["estimator"])
        return estimator


def _training_picks(policy: Policy) -> np.ndarray:
    rows = np.arange(min(_CHECKED_ROWS, len(policy.training.instances)))
    return policy.rank_rows(policy.training, rows)[:, 0]


def recipe_of(policy: Policy) -> list[Any]:
    if policy.training is None:
        raise NotPlainError("a selector without its training rows")
    refit = policy_of(policy.selector, policy.training)
    if (refit.rule, refit.scaling, refit.steps) != (policy.rule, policy.scaling, policy.steps):
        raise NotPlainError("a policy that a wrapper has changed")
    # A user's class need not be one that can be cloned.
    for each in all_parts(policy.selector):
        _estimator_name(each)
    training = replace(policy.training, splits=(), problems=())
    return [clone(policy.selector), training, policy.presolvers, _training_picks(policy), policy.top]


def refitted(
    path: Path, selector: Selector, training: Task, presolvers: Presolvers, picks: np.ndarray, top: int = 1
) -> Policy:
    with threadpool_limits(1):
        policy = replace(train(selector, training), presolvers=presolvers, top=top)
    changed = int((_training_picks(policy) != picks).sum())
    if changed:
        raise InputError(
            f"{path} holds a model that is fitted again as it loads, and with the software here {changed} of "
            f"{len(picks)} checked picks have changed. Install the versions that its asel.json lists, or fit again."
        )
    return policy
