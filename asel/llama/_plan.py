"""How LLAMA is asked to do what one of asel's models does."""

from typing import Any

from asel.backends._servers import WEKA
from asel.errors import InputError
from asel.learners._mlr import MlrLearner, r_parameters
from asel.learners._python import original_of
from asel.learners._traits import Learner, kind_of, seeded, weight_argument, with_cluster_count
from asel.learners._weka import WekaLearner
from asel.selectors._base import LearnerSelector, Model
from asel.selectors._baselines import SingleBest, VirtualBest
from asel.selectors._classify import Classify
from asel.selectors._cluster import Cluster
from asel.selectors._regression import Regression
from asel.task._task import Task

Plan = dict[str, Any]

_FAMILIES = {Classify: "classify", Regression: "regression", Cluster: "cluster"}
_SINGLE_BEST = {
    "count": "singleBestByCount",
    "par10": "singleBestByPar",
    "successes": "singleBestBySuccesses",
    "mean": "singleBest",
}
_MLR_TYPE = {"classifier": "classif", "regressor": "regr", "clusterer": "cluster"}


def _learner_plan(learner: Learner, weights: bool, weka_seed: int) -> Plan:
    if isinstance(learner, MlrLearner):
        return {"mlr": learner.name, "parameters": r_parameters(learner.options)}
    if original := original_of(learner):
        defaults = type(learner)().get_params()
        changed = {k: v for k, v in learner.get_params().items() if v != defaults[k] and k != "random_state"}
        return {
            "mlr": original,
            "parameters": {name.replace("_", "."): value for name, value in changed.items()},
        }
    if not isinstance(learner, WekaLearner):
        raise InputError("only weka.*, mlr.* and py.* learners have an original to compare with.")
    if weights and weight_argument(learner):
        raise InputError(
            "LLAMA passes no weights to Weka. Compare without them, as in classify-pairs(weights=False)."
        )
    seeds = {name: value + weka_seed for name, value in learner.description()["seed"].items() if weka_seed}
    options = seeds | (learner.options or {})
    control = tuple(WEKA.call("option_tokens", learner.name, options))
    return {"weka": learner.name, "type": _MLR_TYPE[str(kind_of(learner))], "control": control or None}


def _member_plan(selector: LearnerSelector, task: Task, weights: bool, reseed: int) -> Plan:
    learner = selector.learner
    if isinstance(selector, Cluster):
        # Weka's clusterers repeat under their own seed, so they are held to every pick.
        reseed = 0
        if selector.clusters is not False:
            learner = with_cluster_count(seeded(learner, 0), selector.clusters or len(task.algorithms))
    probabilities = getattr(selector, "probabilities", False)
    return {**_learner_plan(learner, weights, task.seed + reseed), "probabilities": probabilities}


def llama_plan(model: Model, task: Task, reseed: int = 0) -> Plan:
    """`reseed` moves the seeds of Weka's learners."""
    if isinstance(model, VirtualBest | SingleBest):
        return {"family": _SINGLE_BEST[model.by] if isinstance(model, SingleBest) else "vbs", "learners": []}
    if type(model) not in _FAMILIES:
        raise InputError("LLAMA has no such selector.")
    assert isinstance(model, LearnerSelector)
    wanted = getattr(model, "weights", False)
    weights = task._weights if wanted is None else wanted
    return {
        "family": _FAMILIES[type(model)],
        "learners": [_member_plan(model, task, weights, reseed)],
        "weights": weights,
        "best_by": getattr(model, "best_by", None),
    }
