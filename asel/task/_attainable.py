"""What `mcp` is measured against: the best that one algorithm gives after the feature steps that an instance paid for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asel.runtime import EMPTY, Decision, Schedules
from asel.task._objective import price_picks
from asel.task._pricing import price_schedules
from asel.task._steps import Charge, StepTable
from asel.task._task import Task


class _Payment(NamedTuple):
    """A point where steps are paid for: the chance of getting there unsolved, and all that is paid by then."""

    chance: np.ndarray
    charge: Charge


def _with_step(charge: Charge, step_table: StepTable, steps: np.ndarray) -> Charge:
    """After one more step on each instance, which is negative where there is none."""
    cells = (np.arange(len(steps)), np.maximum(steps, 0))
    pays = (steps >= 0) & ~charge.presolved
    seconds = charge.seconds + pays * step_table.costs[cells]
    presolved = charge.presolved | (pays & step_table.presolves[cells])
    return Charge(seconds, presolved)


def _payments(task: Task, rows: np.ndarray, decision: Decision) -> Iterator[_Payment]:
    step_table = task.step_table[rows]
    schedules = decision.what_runs
    yield _Payment(np.ones(len(rows)), step_table.charge(()))

    nothing = Schedules(np.full_like(schedules.entries[:, :1, :1], EMPTY), schedules.seconds[:, :1, :1])
    presolving = price_schedules(task, rows, nothing, steps=(), presolvers=decision.presolvers)
    charge = step_table.charge(decision.steps)
    yield _Payment(1 - presolving.success, charge)

    # OASC's submissions name their steps among the slots.
    steps = schedules.entries[:, 0] - len(task.algorithms)
    for place in np.flatnonzero((steps >= 0).any(axis=0)):
        earlier = nothing
        if place:
            earlier = Schedules(schedules.entries[:, :, :place], schedules.seconds[:, :, :place])
        before = price_schedules(task, rows, earlier, steps=decision.steps, presolvers=decision.presolvers)
        charge = _with_step(charge, step_table, steps[:, place])
        yield _Payment(1 - before.success, charge)


def attainable(task: Task, rows: np.ndarray, decision: Decision) -> np.ndarray:
    """For each row. Over repeated runs, which may differ in how far they get, it is the mean."""
    runs = task.runs[rows]
    objective = task.objective
    payments = list(_payments(task, rows, decision))
    chances_of_next = [payment.chance for payment in payments[1:]]
    chances_of_next.append(np.zeros(len(rows)))

    best = np.zeros(len(rows))
    for payment, chance_of_next in zip(payments, chances_of_next, strict=True):
        ends_here = payment.chance - chance_of_next
        if ends_here.any():
            losses = objective.as_loss(price_picks(runs, payment.charge, objective).performance)
            best += ends_here * objective.as_loss(losses.min(axis=1))
    return best
