"""The planner on a recorded table, whose runs stand in for the solvers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asel.budget._ledger import Ledger
from asel.budget._planner import Batch, plan
from asel.common import Budget, InputError
from asel.task import Status, Task


class Spending(NamedTuple):
    """The CPU seconds that a replay took, and what the whole table had cost."""

    seconds: float
    whole_table: float


def check_replayable(task: Task) -> None:
    if task.cutoff is None:
        raise InputError(f"A budget buys runtimes with a cutoff, which {task.name} does not have.")
    if task.runs.repetitions > 1:
        raise InputError(
            f"{task.name} has repeated runs, so a replay would not know which of them an attempt shows."
        )
    if task.is_partial:
        raise InputError(f"{task.name} has capped or unmeasured runs, so it cannot stand in for the solvers.")


class Recorded:
    """A complete table that answers attempts."""

    def __init__(self, task: Task) -> None:
        check_replayable(task)
        self._cutoff = task.objective.limit
        values, status = task.runs.values[:, :, 0], task.runs.status[:, :, 0]
        timed_out = (status == Status.TIMEOUT) | (values > self._cutoff)
        self._status = np.where(timed_out, Status.TIMEOUT, status)
        self._seconds = np.where(timed_out | np.isnan(values), self._cutoff, values)

    @property
    def cost(self) -> float:
        return float(self._seconds.sum())

    def attempt(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """What each attempt costs, and its status."""
        cells = (batch.rows, batch.algorithms)
        has_ended = self._seconds[cells] <= batch.limits
        return np.minimum(self._seconds[cells], batch.limits), np.where(
            has_ended, self._status[cells], Status.CAPPED
        )


def replayed(task: Task, budget: Budget) -> tuple[Task, Spending]:
    """The partial task that the budget would have bought."""
    recorded = Recorded(task)
    ledger = Ledger(len(task.instances), len(task.algorithms), task.objective.limit)
    for batch in plan(ledger, task.raw_features, budget.in_seconds(recorded.cost), task.seed):
        ledger.record(*batch, *recorded.attempt(batch))
    return replace(task, runs=ledger.runs()), Spending(ledger.spent, recorded.cost)
