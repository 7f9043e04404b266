"""What `mcp` is measured against: the best that one algorithm gives after the feature steps that an instance paid for."""

from collections.abc import Iterator

import numpy as np

from asel.runtime import EMPTY, Decision, Schedules
from asel.task._objective import price_picks
from asel.task._pricing import price_schedules
from asel.task._steps import Charge
from asel.task._task import Task


def _payments(task: Task, rows: np.ndarray, decision: Decision) -> Iterator[tuple[np.ndarray, Charge]]:
    """At each point where steps are paid for: the chance of getting there unsolved, and all that is paid by then."""
    step_table, schedules = task.step_table[rows], decision.what_runs
    nothing = Schedules(np.full_like(schedules.entries[:, :1, :1], EMPTY), schedules.seconds[:, :1, :1])
    yield np.ones(len(rows)), step_table.charge(())

    charge = step_table.charge(decision.steps)
    yield 1 - price_schedules(task, rows, nothing, (), decision.presolvers).success, charge

    # OASC's submissions name their steps among the slots.
    steps = schedules.entries[:, 0] - len(task.algorithms)
    for place in np.flatnonzero((steps >= 0).any(axis=0)):
        earlier = Schedules(schedules.entries[:, :, :place], schedules.seconds[:, :, :place])
        before = price_schedules(
            task, rows, earlier if place else nothing, decision.steps, decision.presolvers
        )
        cell = (np.arange(len(rows)), np.maximum(steps[:, place], 0))
        pays = (steps[:, place] >= 0) & ~charge.presolved
        charge = Charge(
            charge.seconds + pays * step_table.costs[cell],
            charge.presolved | (pays & step_table.presolves[cell]),
        )
        yield 1 - before.success, charge


def attainable(task: Task, rows: np.ndarray, decision: Decision) -> np.ndarray:
    """For each row. Over repeated runs, which may differ in how far they get, it is the mean."""
    runs, objective = task.runs[rows], task.objective
    chances, charges = zip(*_payments(task, rows, decision), strict=True)
    ends_there = np.subtract(chances, [*chances[1:], np.zeros(len(rows))])
    best = np.zeros(len(rows))
    for chance, charge in zip(ends_there, charges, strict=True):
        if chance.any():
            losses = objective.as_loss(price_picks(runs, charge, objective).performance)
            best += chance * objective.as_loss(losses.min(axis=1))
    return best
