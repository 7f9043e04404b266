"""The one price of a decision: the overhead, presolvers, then feature steps, then a schedule on each core.

Every slot is an event that ends the instance at some time, or never, and the earliest counts. With repeated runs
each slot draws one of its own, and the mean over all draws is exact. A quality is priced in the same way, with its
loss in place of the time.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asel.runtime import EMPTY, Presolvers, Schedules
from asel.task._objective import PAR_FACTOR, Outcome
from asel.task._runs import Runs, Status
from asel.task._steps import StepTable
from asel.task._task import Task


class _Events(NamedTuple):
    """Instances by events by repetitions: when each would solve the instance, and which repetitions exist."""

    ends: np.ndarray
    present: np.ndarray


def _slot_events(runs: Runs, algorithms: np.ndarray, seconds: np.ndarray, starts: np.ndarray) -> _Events:
    """All arguments have a column per slot. One whose algorithm is `EMPTY` solves nothing."""
    instances = np.arange(len(algorithms))[:, None]
    own = runs[instances, algorithms]
    fits = own.values <= seconds[:, :, None]
    solves = own.ok & fits & (algorithms != EMPTY)[:, :, None]
    return _Events(np.where(solves, own.values + starts[:, :, None], np.inf), own.present)


def _sure_events(ends: np.ndarray, repetitions: int) -> _Events:
    """Events that are the same in every repetition."""
    shape = (*ends.shape, repetitions)
    return _Events(np.broadcast_to(ends[:, :, None], shape), np.ones(shape, dtype=bool))


def _core_events(runs: Runs, step_table: StepTable, core: Schedules, start: np.ndarray) -> list[_Events]:
    """`core` has a row of slots per instance, which begin at `start`."""
    algorithm_count = runs.values.shape[1]
    is_step = core.entries >= algorithm_count
    lengths = core.seconds
    events = []
    if is_step.any():
        instances = np.arange(len(start))[:, None]
        steps = np.where(is_step, core.entries - algorithm_count, 0)
        lengths = np.where(is_step, step_table.costs[instances, steps], lengths)
        step_ends = start[:, None] + np.cumsum(lengths, axis=1)
        presolves = is_step & step_table.presolves[instances, steps]
        events.append(_sure_events(np.where(presolves, step_ends, np.inf), runs.repetitions))

    starts = np.cumsum(np.column_stack([start, lengths[:, :-1]]), axis=1)
    algorithms = np.where(is_step, EMPTY, core.entries)
    events.append(_slot_events(runs, algorithms, core.seconds, starts))
    return events


def _all_events(
    runs: Runs,
    step_table: StepTable,
    presolvers: Sequence[tuple[int, float]],
    steps: Sequence[str],
    schedules: Schedules,
    overhead: float,
) -> list[_Events]:
    events = []
    spent = np.full(len(runs.values), overhead)
    one_slot = (len(spent), 1)
    for algorithm, seconds in presolvers:
        events.append(
            _slot_events(runs, np.full(one_slot, algorithm), np.full(one_slot, seconds), spent[:, None])
        )
        spent = spent + seconds

    charge = step_table.charge(steps)
    spent = spent + charge.seconds
    presolved_at = np.where(charge.presolved, spent, np.inf)
    events.append(_sure_events(presolved_at[:, None], runs.repetitions))

    for core in range(schedules.entries.shape[1]):
        slots = Schedules(schedules.entries[:, core], schedules.seconds[:, core])
        events += _core_events(runs, step_table, slots, spent)
    return events


def _earliest(events: Sequence[_Events], limit: float) -> tuple[np.ndarray, np.ndarray]:
    """The chance that no event ends within the limit, and the earliest end summed over the other cases."""
    present = np.concatenate([each.present for each in events], axis=1)
    ends = np.concatenate([each.ends for each in events], axis=1)
    ends = np.sort(np.where(present & (ends <= limit), ends, np.inf), axis=2)

    # Given that an event's earlier repetitions were not drawn, the next is one of those that remain.
    remaining = present.sum(axis=2, keepdims=True) - np.arange(ends.shape[2])
    hazards = np.where(np.isfinite(ends), 1 / np.maximum(remaining, 1), 0)

    # All repetitions of all events, on one line of time.
    ends = ends.reshape(len(ends), -1)
    order = np.argsort(ends, axis=1)
    ends = np.take_along_axis(ends, order, axis=1)
    hazards = np.take_along_axis(hazards.reshape(ends.shape), order, axis=1)

    unsolved = np.cumprod(np.column_stack([np.ones(len(ends)), 1 - hazards]), axis=1)
    is_first = unsolved[:, :-1] * hazards
    expected_end = (is_first * np.where(is_first > 0, ends, 0)).sum(axis=1)
    return unsolved[:, -1], expected_end


def price_schedules(
    task: Task, rows: np.ndarray, schedules: Schedules, steps: Sequence[str], presolvers: Presolvers = ()
) -> Outcome:
    """The outcome on each of these rows, which have a schedule each."""
    objective, step_table = task.objective, task.step_table[rows]
    slices = [(task.algorithms.index(name), seconds) for name, seconds in presolvers]

    def earliest(runs: Runs) -> tuple[np.ndarray, np.ndarray]:
        events = _all_events(runs, step_table, slices, steps, schedules, task.overhead)
        return _earliest(events, objective.limit)

    runs = task.runs[rows]
    runs = replace(runs, values=objective.as_loss(runs.values), measures={})
    unsolved, solved_loss = earliest(runs)
    par10 = solved_loss + unsolved * PAR_FACTOR * (objective.cutoff or np.nan)

    without_value, loss = unsolved, solved_loss
    if runs.stopped.any():
        # Such a run is no success, but its quality competes as if it were.
        without_value, loss = earliest(replace(runs, status=np.where(runs.stopped, Status.OK, runs.status)))
    performance = objective.as_loss(loss) + without_value * objective.penalty
    return Outcome(performance, 1 - unsolved, par10)
