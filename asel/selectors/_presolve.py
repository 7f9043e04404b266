"""A presolving schedule before any selector.

Unless the user gives one, it is planned as for `auto`, against picks from a cross-validation of the training rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from asel.common import InputError
from asel.runtime import Presolvers
from asel.selectors._base import Selector, Wrapper
from asel.selectors._baselines import VirtualBest
from asel.selectors._registry import named
from asel.selectors._schedule import plan_presolvers
from asel.selectors._training import checked_presolvers, train
from asel.task import Task

_INNER_FOLDS = 5


@named("presolve")
class Presolve(Wrapper):
    """Some algorithms run briefly before any feature is computed.

    Args:
        model: A selector.
        schedule: A list of (algorithm, seconds). Without it, one is planned against the model's out-of-fold picks.
    """

    def __init__(self, model: Selector, schedule: Sequence[tuple[str, float]] | None = None) -> None:
        self.model = model
        self.schedule = schedule

    def check_task(self, task: Task) -> None:
        if task.cutoff is None or isinstance(self.model, VirtualBest):
            raise InputError("presolve needs a selector, and runtimes with a cutoff. Leave the prefix out.")
        checked_presolvers(self.schedule or (), task)

    def _planned(self, task: Task, steps: tuple[str, ...]) -> Presolvers:
        chances = np.zeros(task.loss.shape)
        for split in task.inner_splits(_INNER_FOLDS):
            policy = train(self.model, task.take(split.train))
            picks = policy.rank_rows(task, split.test)[:, 0]
            chances[split.test, picks] = 1
        presolvers, _ = plan_presolvers(task.with_steps(steps), chances)
        return presolvers

    def fit(self, task: Task) -> Self:
        policy = train(self.model, task)
        if self.schedule is None:
            presolvers = self._planned(task, policy.steps)
        else:
            presolvers = checked_presolvers(self.schedule, task)
        self.policy_ = replace(policy, presolvers=presolvers)
        return self
