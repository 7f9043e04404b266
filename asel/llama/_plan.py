"""How LLAMA is asked to do what one of asel's models does."""

from typing import Any

from asel.common import InputError
from asel.learners import (
    WEKA,
    Learner,
    MlrLearner,
    WekaLearner,
    kind_of,
    original_of,
    r_parameters,
    seeded,
    weight_argument,
    with_cluster_count,
)
from asel.selectors import (
    Censored,
    Classify,
    ClassifyPairs,
    Cluster,
    Joint,
    JointPairs,
    LearnerSelector,
    Regression,
    RegressionPairs,
    Selector,
    SingleBest,
    Stacked,
    VirtualBest,
    Vote,
)
from asel.task import Task, follows_llama

Plan = dict[str, Any]

_FAMILIES = {
    Classify: "classify",
    Regression: "regression",
    Cluster: "cluster",
    ClassifyPairs: "classifyPairs",
    RegressionPairs: "regressionPairs",
    Joint: "regression",
    JointPairs: "regressionPairs",
}
_SINGLE_BEST = {
    "count": "singleBestByCount",
    "par10": "singleBestByPar",
    "successes": "singleBestBySuccesses",
    "mean": "singleBest",
}
_MLR_TYPE = {"classifier": "classif", "regressor": "regr", "clusterer": "cluster"}


def _learner_plan(learner: Learner, task: Task, reseed: int) -> Plan:
    if isinstance(learner, MlrLearner) and learner.package == "mlr":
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
    control = tuple(WEKA.call("option_tokens", learner.name, learner.options_with_seed(task.seed + reseed)))
    return {
        "weka": learner.name,
        "type": _MLR_TYPE[str(kind_of(learner))],
        "control": control or None,
        "weights": bool(weight_argument(learner)) and not follows_llama(task),
    }


def _member_plan(selector: LearnerSelector, task: Task, reseed: int) -> Plan:
    learner = selector.learner
    if isinstance(selector, Cluster):
        # Weka's clusterers repeat under their own seed, so they are held to every pick.
        reseed = 0
        if selector.clusters or (selector.clusters is None and not follows_llama(task)):
            learner = with_cluster_count(seeded(learner, 0), selector.clusters or len(task.algorithms))
    probabilities = getattr(selector, "probabilities", False)
    return {**_learner_plan(learner, task, reseed), "probabilities": probabilities}


def llama_plan(model: Selector, task: Task, reseed: int = 0) -> Plan:
    """`reseed` moves the seeds of Weka's learners."""
    if isinstance(model, VirtualBest | SingleBest):
        return {"family": _SINGLE_BEST[model.by] if isinstance(model, SingleBest) else "vbs", "learners": []}
    if isinstance(model, Censored):
        return {**llama_plan(model.model, task, reseed), "censored": True}
    members: list[Any] = model.members if isinstance(model, Vote | Stacked) else [model]
    family, stacked = _FAMILIES.get(type(members[0])), isinstance(model, Stacked)
    if family is None:
        raise InputError("LLAMA has no such selector.")
    if len(members) > 1 and family not in ("classify", "cluster"):
        raise InputError("LLAMA combines several learners only for classify and cluster.")
    if stacked and (model.stacking != "in-sample" or isinstance(members[0], Joint)):
        raise InputError("LLAMA stacks only in-sample, and not with algorithm features.")
    if stacked and model.expand and (model.expand != "differences" or family != "regression"):
        raise InputError("LLAMA expands only for regression, and only 'differences' can be handed to it.")
    wanted = getattr(model if stacked else members[0], "weights", False)
    return {
        "family": family,
        "learners": [_member_plan(member, task, reseed) for member in members],
        "combine": _learner_plan(model.combiner, task, reseed) if stacked else None,
        "weights": task.preparation.weights if wanted is None else wanted,
        "best_by": getattr(members[0], "best_by", None),
        "expand": bool(stacked and model.expand),
        "joint": isinstance(members[0], Joint),
    }
