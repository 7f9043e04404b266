"""`auto`: choose the feature steps, learn the selector, plan a schedule, and check that features pay at all."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from asel.common import check_choice, check_integer, check_switch
from asel.runtime import Fixed, NeighboursLosses, Presolvers, Rule
from asel.selectors._base import Wrapper
from asel.selectors._baselines import Constant, check_cores
from asel.selectors._registry import named
from asel.selectors._schedule import plan_presolvers
from asel.selectors._trained import Trained
from asel.selectors._training import policy_of, train
from asel.selectors.auto._hedging import experience_of, hedging_rule, static_rule
from asel.selectors.auto._neighbours import Neighbours
from asel.task import Task

# A step is affordable if its mean cost is within these shares of the cutoff. The dearer set must prove itself.
_ALLOWANCES = (0.005, 0.04)
_SOFTNESS = 0.02

# In cutoffs: features that a hedging selector keeps in any case, and its longest presolver if features are free.
_CHEAP = 0.02
_LONGEST_PRESOLVER = 0.01


class _Candidate(NamedTuple):
    policy: Trained
    losses: np.ndarray

    def clearly_beats(self, other: "_Candidate") -> bool:
        gains = other.losses - self.losses
        return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))


def _step_sets(task: Task) -> list[tuple[str, ...]]:
    costs = task.step_costs.mean()
    if task.preparation.steps_given or task.preparation.all_features or costs.empty:
        return [task.steps]
    needs = {name: task.with_steps([name]).steps for name in costs.index}
    # The cheapest way to any feature is the price of selecting at all.
    entry = min(needs.values(), key=lambda needed: sum(costs[name] for name in needed))
    scale = task.cutoff or float(np.abs(task.loss).mean(axis=0).min())
    sets = []
    for share in _ALLOWANCES:
        cheap = {*costs.index[costs <= share * scale], *entry}
        affordable = [name for name, needed in needs.items() if cheap.issuperset(needed)]
        sets.append(task.with_steps(affordable).steps)
    return list(dict.fromkeys(sets))


def _chances(predicted: np.ndarray) -> np.ndarray:
    """Out-of-bag picks, with near ties shared out."""
    behind = predicted - predicted.min(axis=1, keepdims=True)
    weights = np.exp(-behind / (_SOFTNESS * behind.mean(axis=1, keepdims=True) + 1e-300))
    return weights / weights.sum(axis=1, keepdims=True)


def _before_slots(presolvers: Presolvers, task: Task, cores: int) -> Presolvers:
    """A long slice is better planned for each instance, unless features are dear or families hard to foresee."""
    if cores == 1 and _has_families(task):
        return presolvers
    feature_cost = task.charge.seconds.mean()
    longest = _LONGEST_PRESOLVER * task.objective.limit + 3 * feature_cost if cores == 1 else feature_cost
    return tuple((name, seconds) for name, seconds in presolvers if seconds <= longest)


def _has_families(task: Task) -> bool:
    return len(np.unique(task.groups)) < len(np.unique(task.instances))


@named("auto")
class Auto(Wrapper):
    """The recommended selector. It chooses its own feature steps, presolvers and schedules.

    Args:
        schedule: Whether anything may run but one pick a core. False switches off presolvers and hedging.
        trees: The size of its forest.
        hedge: Whether an instance may get several slots.
        cores: How many cores it plans for.
    """

    def __init__(self, schedule: bool = True, trees: int = 400, hedge: bool = True, cores: int = 1) -> None:
        self.schedule = schedule
        self.trees = trees
        self.hedge = hedge
        self.cores = cores

    def check_task(self, task: Task) -> None:
        check_switch("schedule", self.schedule)
        check_choice("hedge", self.hedge, (True, False))
        check_integer("trees", self.trees, 10, 100_000)
        check_cores(self.cores, task)

    def search_space(self, task: Task) -> dict[str, Any]:
        return {"trees": (50, 800, "log"), "hedge": [True, False]}

    def _planned(self, task: Task, policy: Trained, chances: np.ndarray) -> _Candidate:
        presolvers: Presolvers = ()
        if self.schedule and task.cutoff:
            presolvers, losses = plan_presolvers(task, chances)
        else:
            losses = (chances * task.judged_loss).sum(axis=1)
        return _Candidate(replace(policy, presolvers=presolvers), losses)

    def _featureless(self, task: Task) -> _Candidate:
        single = train(Constant(), task)
        always = np.eye(len(task.algorithms))[single.rank_rows(task, np.arange(len(task.instances)))[:, 0]]
        return self._planned(task.with_steps(()), single, always)

    def _selecting(self, task: Task, must_predict: bool) -> _Candidate | None:
        """The best among the sets of steps."""
        best = None
        for steps in _step_sets(task):
            own = task if steps == task.steps else task.with_steps(steps)
            selector = Neighbours(self.trees).fit(own) if own.feature_names else None
            if (
                selector is None
                or selector.out_of_bag_ is None
                or (must_predict and not selector.reliability_)
            ):
                continue
            candidate = self._planned(own, policy_of(selector, own), _chances(selector.out_of_bag_))
            if best is None or candidate.clearly_beats(best):
                best = candidate
        return best

    def _chosen(self, task: Task, hedges: bool) -> Trained:
        # Few families say little about whether features pay, and a hedge loses little if they do not.
        best = self._selecting(task, must_predict=not (hedges and _has_families(task)))
        featureless = self._featureless(task)
        if best is None:
            return featureless.policy
        is_cheap = best.policy.training.charge.seconds.mean() <= _CHEAP * task.objective.limit
        return (
            featureless.policy
            if featureless.clearly_beats(best) and not (hedges and is_cheap)
            else best.policy
        )

    def fit(self, task: Task) -> Self:
        hedges = bool(task.cutoff and self.schedule and self.hedge)
        policy = self._chosen(task.with_own_penalty(), hedges)
        neighbourhood = getattr(policy.rule, "neighbourhood", None)
        own = policy.training if neighbourhood else policy.training.with_steps(())
        experience = experience_of(own, neighbourhood)
        assert isinstance(policy.rule, Fixed | NeighboursLosses)
        presolvers = policy.presolvers
        rule: Rule = replace(policy.rule, experience=experience)
        if (hedges or self.cores > 1) and neighbourhood:
            presolvers = _before_slots(presolvers, own, self.cores)
            rule = hedging_rule(own, experience, presolvers, self.cores, hedges)
        elif hedges or self.cores > 1:
            presolvers, rule = (), replace(static_rule(own, self.cores, hedges), experience=experience)
        self.policy_ = replace(policy, rule=rule, presolvers=presolvers)
        return self
