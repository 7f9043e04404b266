"""SATzilla 2012 (Xu, Hutter, Shen, Hoos and Leyton-Brown, 2012)."""

import math
from collections.abc import Sequence
from itertools import permutations, product
from typing import Any, Self

import numpy as np

from asel.common import check_integer, check_switch
from asel.learners import Rules, bagged, group_draws
from asel.runtime import Fixed, Rule, Scaling, TreeMeans, pairs_of, part
from asel.selectors._base import Selector, check_features
from asel.selectors._registry import named
from asel.selectors.literature._presolving import PresolvingLoss
from asel.task import Task

# The paper's 2, 5 and 10 seconds, at its cutoff of 1,200.
_SLICES = np.array([2, 5, 10]) / 1200
_PRESOLVER_CANDIDATES = 3
_FEWEST_FAILURES = 5


def _wins(first_is_better: np.ndarray, pairs: np.ndarray, width: int) -> np.ndarray:
    """Each algorithm's votes. A tie is settled by the votes among those tied."""
    winners = np.where(first_is_better > 0.5, pairs[:, 0], pairs[:, 1])
    rows = np.arange(len(winners))[:, None]

    def tally(weights: np.ndarray) -> np.ndarray:
        return np.bincount((winners + width * rows).ravel(), weights.ravel(), len(rows) * width).reshape(
            -1, width
        )

    votes = tally(np.ones(winners.shape))
    return votes + tally(votes[:, pairs[:, 0]] == votes[:, pairs[:, 1]]) / width


def _failed(raw: np.ndarray, step_columns: Sequence[np.ndarray]) -> np.ndarray:
    """Where some step gave no value at all."""
    return np.any([np.isnan(raw[:, columns]).all(axis=1) for columns in step_columns], axis=0)


@part("satzilla")
class PairForests(Rule):
    """Each forest predicts whether the first of its pair is better. `backup` ranks the algorithms otherwise."""

    scaling: Scaling
    forests: list[TreeMeans]
    pairs: np.ndarray
    step_columns: list[np.ndarray]
    backup: np.ndarray

    def scores(self, raw: np.ndarray) -> np.ndarray:
        features = self.scaling.apply(raw)
        predicted = np.column_stack([forest.predict(features) for forest in self.forests])
        scores = _wins(predicted, self.pairs, len(self.backup)) + self.backup / len(self.backup) ** 2
        scores[_failed(raw, self.step_columns)] = self.backup
        return scores


def _step_columns(task: Task) -> list[np.ndarray]:
    """For each step, the features that it adds to those of the steps that it requires."""
    found = []
    seen: set[str] = set()
    for step in task.steps:
        added = set(task.with_steps([step]).feature_names) - seen
        seen |= added
        found.append(np.flatnonzero(np.isin(task.feature_names, list(added))))
    return [columns for columns in found if len(columns)] or [np.arange(len(task.feature_names))]


def _merits(losses: np.ndarray) -> np.ndarray:
    """From 0 up to just under 1, for the best mean."""
    return np.argsort(np.argsort(-losses.mean(axis=0), kind="stable")) / losses.shape[1]


def _best_presolvers(task: Task, picks: np.ndarray) -> tuple[float, list[tuple[int, float]]]:
    loss = PresolvingLoss(task, picks)
    slices = (_SLICES * loss.cutoff).tolist()
    quickest = np.argsort(-(loss.alone <= slices[-1]).sum(axis=0), kind="stable")[:_PRESOLVER_CANDIDATES]
    singles = list(product(quickest.tolist(), slices))
    options = [[], *([each] for each in singles)]
    options += [[first, second] for first, second in permutations(singles, 2) if first[0] != second[0]]
    best = min(options, key=loss)
    return loss(best), best


@named("satzilla")
class Satzilla(Selector):
    """Up to two presolvers, a cost-sensitive forest for each pair of algorithms, and a backup solver.

    Args:
        trees: The trees in each forest.
        presolve: Whether to choose presolvers, where there are runtimes.
    """

    takes_raw_features = True

    def __init__(self, trees: int = 99, presolve: bool = True) -> None:
        self.trees = trees
        self.presolve = presolve

    def check_task(self, task: Task) -> None:
        check_features(task)
        check_integer("trees", self.trees, 1, 100_000)
        check_switch("presolve", self.presolve)

    def search_space(self, task: Task) -> dict[str, Any]:
        return {"trees": (20, 200, "log"), "presolve": [True, False]}

    def _forests(self, task: Task, pairs: np.ndarray) -> tuple[list[TreeMeans], np.ndarray]:
        """And their out-of-bag predictions."""
        rng, losses = np.random.default_rng(task.seed), task.judged_loss
        width = len(task.feature_names)
        rules = Rules(min(width, int(math.log2(width)) + 1))
        forests, unseen = [], []
        for first, second in pairs:
            gain = losses[:, second] - losses[:, first]
            counts = group_draws(task.groups, self.trees, rng)
            weights = np.abs(gain) / np.abs(gain).max() if gain.any() else None
            forest = bagged(task.features, gain > 0, counts, rules, int(rng.integers(2**63)), weights)
            forests.append(forest.means)
            unseen.append(forest.out_of_bag(task.features))
        return forests, np.column_stack(unseen)

    def _selecting(self, task: Task) -> np.ndarray:
        """Sets the rule, and gives its out-of-bag picks."""
        width, losses = len(task.algorithms), task.judged_loss
        pairs, step_columns = pairs_of(width), _step_columns(task)
        forests, unseen = self._forests(task, pairs)
        failed = _failed(task.raw_features, step_columns)
        backup = _merits(losses[failed] if failed.sum() >= _FEWEST_FAILURES else losses)
        self.rule_ = PairForests(task.scaling, forests, pairs, step_columns, backup)
        return np.where(
            failed, backup.argmax(), (_wins(unseen, pairs, width) + backup / width**2).argmax(axis=1)
        )

    def _loss_with_presolvers(self, task: Task, picks: np.ndarray) -> tuple[float, list[tuple[str, float]]]:
        if not self.presolve or task.cutoff is None:
            return float(task.judged_loss[np.arange(len(picks)), picks].mean()), []
        loss, presolvers = _best_presolvers(task, picks)
        return loss, [(task.algorithms[algorithm], seconds) for algorithm, seconds in presolvers]

    def fit(self, task: Task) -> Self:
        free = task.with_steps(())
        single_best = _merits(free.judged_loss)
        alone, presolvers = self._loss_with_presolvers(
            free, np.full(len(task.instances), single_best.argmax())
        )
        if len(task.algorithms) > 1:
            loss, self.presolvers_ = self._loss_with_presolvers(task, self._selecting(task))
            if loss <= alone or not task.charge.seconds.any():
                return self
        # The features cost more than they gain.
        self.steps_, self.presolvers_, self.rule_ = (), presolvers, Fixed(single_best)
        return self
