"""ASAP.V2 (Gonard, Schoenauer and Sebag, 2017)."""

from typing import Any, Self

import numpy as np

from asel.common import check_integer, check_number
from asel.learners import Rules, bagged, group_draws
from asel.runtime import Rule, Scaling, TreeMeans, part
from asel.selectors._base import Selector, check_features
from asel.selectors._baselines import best_set
from asel.selectors._registry import named
from asel.selectors.literature._presolving import PresolvingLoss
from asel.task import Task

_STEPS_A_SLICE = 40


@part("asap")
class AfterPresolving(Rule):
    """The forests see the features, where they are missing, and whether each presolver solved the instance."""

    scaling: Scaling
    gappy: np.ndarray
    presolvers: int
    forests: list[TreeMeans]

    def inputs(self, raw: np.ndarray) -> np.ndarray:
        """For instances that the presolvers left."""
        unsolved = np.zeros((len(raw), self.presolvers))
        return np.hstack([self.scaling.apply(raw), np.isnan(raw[:, self.gappy]), unsolved])

    def scores(self, raw: np.ndarray) -> np.ndarray:
        inputs = self.inputs(raw)
        return -np.column_stack([forest.predict(inputs) for forest in self.forests])


def _gappy_columns(raw: np.ndarray) -> np.ndarray:
    """One for each pattern of gaps."""
    patterns, first = np.unique(np.isnan(raw), axis=1, return_index=True)
    return np.sort(first[patterns.any(axis=0)])


@named("asap")
class Asap(Selector):
    """A short presolving schedule, whose times are then optimised for the picks of a forest per algorithm.

    Args:
        presolvers: How many algorithms presolve.
        budget: The most that they take together, as a share of the cutoff.
        regularisation: The weight of the slices' squared shares of the budget, against PAR10 in cutoffs.
        trees: The trees in each forest.
    """

    takes_raw_features = True
    needs_runtimes = True

    def __init__(
        self, presolvers: int = 3, budget: float = 0.1, regularisation: float = 0.005, trees: int = 100
    ) -> None:
        self.presolvers = presolvers
        self.budget = budget
        self.regularisation = regularisation
        self.trees = trees

    def check_task(self, task: Task) -> None:
        check_features(task)
        check_integer("presolvers", self.presolvers, 1, 20)
        check_number("budget", self.budget, 1e-9, 1)
        check_number("regularisation", self.regularisation, 0)
        check_integer("trees", self.trees, 1, 100_000)

    def search_space(self, task: Task) -> dict[str, Any]:
        return {"presolvers": (1, 5), "budget": (0.01, 0.3, "log"), "regularisation": (1e-4, 0.1, "log")}

    def _optimised(self, loss: PresolvingLoss, algorithms: list[int]) -> list[tuple[int, float]]:
        """One slice after another takes its best length, until none changes."""
        whole = self.budget * loss.cutoff
        lengths = [0.0, *np.geomspace(1e-4, 1, _STEPS_A_SLICE)]

        def in_order(shares: np.ndarray) -> list[tuple[int, float]]:
            return [
                (algorithms[each], shares[each] * whole) for each in np.argsort(shares) if shares[each] > 0
            ]

        def objective(shares: np.ndarray) -> float:
            return loss(in_order(shares)) + self.regularisation * (shares**2).sum()

        shares, before = np.full(len(algorithms), 1 / len(algorithms)), np.inf
        while objective(shares) < before:
            before = objective(shares)
            for place in np.eye(len(algorithms), dtype=bool):
                others = [np.where(place, length, shares) for length in lengths]
                shares = min([shares, *(each for each in others if each.sum() <= 1)], key=objective)
        return in_order(shares)

    def fit(self, task: Task) -> Self:
        count = min(self.presolvers, len(task.algorithms))
        alone = np.where(task.censored, np.inf, task.runtimes / task.objective.limit)
        is_quick = alone <= self.budget / count
        # The most instances solved, and among equals the least time.
        chosen = best_set(np.where(is_quick, alone / len(alone), 1), count)

        rule = AfterPresolving(task.scaling, _gappy_columns(task.raw_features), count, [])
        if_unsolved = rule.inputs(task.raw_features)
        inputs = np.hstack([if_unsolved[:, :-count], is_quick[:, chosen]])
        rng, rules = np.random.default_rng(task.seed), Rules(max(1, inputs.shape[1] // 3), min_split=6)
        unseen = []
        for target in task.judged_loss.T:
            forest = bagged(
                inputs, target, group_draws(task.groups, self.trees, rng), rules, int(rng.integers(2**63))
            )
            rule.forests.append(forest.means)
            unseen.append(forest.out_of_bag(if_unsolved))

        slices = self._optimised(PresolvingLoss(task, np.argmin(unseen, axis=0)), chosen)
        self.rule_, self.presolvers_ = rule, [(task.algorithms[each], seconds) for each, seconds in slices]
        return self
