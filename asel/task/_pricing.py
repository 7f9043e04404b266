"""The one price of a decision: presolvers, then feature steps, then a schedule on each core.

Every slot is an event that ends the instance at some time, or never, and the earliest counts. With repeated runs
each slot draws one of its own, and the mean over all draws is exact.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asel.runtime import EMPTY, Presolvers, Schedules
from asel.task._runs import PAR_FACTOR, Outcome, Runs
from asel.task._steps import StepTable
from asel.task._task import Task


class _Events(NamedTuple):
    """Instances by events by repetitions: when each would solve the instance, and which repetitions exist."""

    ends: np.ndarray
    present: np.ndarray


def _slot_events(runs: Runs, algorithms: np.ndarray, seconds: np.ndarray, starts: np.ndarray) -> _Events:
    """All arguments have a column per slot. One whose algorithm is `EMPTY` solves nothing."""
    own = runs[np.arange(len(algorithms))[:, None], algorithms]
    solves = own.ok & (own.values <= seconds[:, :, None]) & (algorithms != EMPTY)[:, :, None]
    return _Events(np.where(solves, own.values + starts[:, :, None], np.inf), own.present)


def _sure_events(ends: np.ndarray, repetitions: int) -> _Events:
    shape = (*ends.shape, repetitions)
    return _Events(np.broadcast_to(ends[:, :, None], shape), np.ones(shape, dtype=bool))


def _core_events(runs: Runs, step_table: StepTable, core: Schedules, start: np.ndarray) -> list[_Events]:
    """`core` has a row of slots per instance, which begin at `start`."""
    count = runs.values.shape[1]
    is_step = core.entries >= count
    lengths, events = core.seconds, []
    if is_step.any():
        place = (np.arange(len(start))[:, None], np.where(is_step, core.entries - count, 0))
        lengths = np.where(is_step, step_table.costs[place], lengths)
        step_ends = start[:, None] + np.cumsum(lengths, axis=1)
        presolves = is_step & step_table.presolves[place]
        events.append(_sure_events(np.where(presolves, step_ends, np.inf), runs.values.shape[2]))
    starts = np.cumsum(np.column_stack([start, lengths[:, :-1]]), axis=1)
    return [*events, _slot_events(runs, np.where(is_step, EMPTY, core.entries), core.seconds, starts)]


def _earliest(events: Sequence[_Events], limit: float) -> tuple[np.ndarray, np.ndarray]:
    """The chance that no event ends within the limit, and the earliest end summed over the other cases."""
    present = np.concatenate([each.present for each in events], axis=1)
    ends = np.concatenate([each.ends for each in events], axis=1)
    ends = np.sort(np.where(present & (ends <= limit), ends, np.inf), axis=2)
    # Given that an event's earlier repetitions were not drawn, the next is one of those that remain.
    remaining = present.sum(axis=2, keepdims=True) - np.arange(ends.shape[2])
    hazards = np.where(np.isfinite(ends), 1 / np.maximum(remaining, 1), 0).reshape(len(ends), -1)
    ends = ends.reshape(len(ends), -1)
    order = np.argsort(ends, axis=1)
    ends, hazards = np.take_along_axis(ends, order, axis=1), np.take_along_axis(hazards, order, axis=1)
    unsolved = np.cumprod(np.column_stack([np.ones(len(ends)), 1 - hazards]), axis=1)
    chances = unsolved[:, :-1] * hazards
    return unsolved[:, -1], (chances * np.where(chances > 0, ends, 0)).sum(axis=1)


def price_schedules(
    task: Task, rows: np.ndarray, schedules: Schedules, steps: Sequence[str], presolvers: Presolvers = ()
) -> Outcome:
    """The outcome on each of these rows, which have a schedule each."""
    runs = task.runs[rows]
    outcome = _price(task, runs, rows, schedules, steps, presolvers)
    if runs.kept is None:
        return outcome
    with_kept = _price(task, replace(runs, ok=runs.counts), rows, schedules, steps, presolvers)
    return outcome._replace(performance=with_kept.performance)


def _price(
    task: Task,
    runs: Runs,
    rows: np.ndarray,
    schedules: Schedules,
    steps: Sequence[str],
    presolvers: Presolvers,
) -> Outcome:
    objective, step_table = task.objective, task.step_table[rows]
    runs = replace(runs, values=objective.as_loss(runs.values))
    events, spent = [], np.zeros(len(rows))
    for name, seconds in presolvers:
        algorithm = np.full((len(rows), 1), task.algorithms.index(name))
        events.append(_slot_events(runs, algorithm, np.full(algorithm.shape, seconds), spent[:, None]))
        spent = spent + seconds
    charge = step_table.charge(steps)
    spent = spent + charge.seconds
    events.append(_sure_events(np.where(charge.presolved, spent, np.inf)[:, None], runs.values.shape[2]))
    for core in range(schedules.entries.shape[1]):
        slots = Schedules(schedules.entries[:, core], schedules.seconds[:, core])
        events += _core_events(runs, step_table, slots, spent)

    unsolved, solved_loss = _earliest(events, objective.limit)
    return Outcome(
        performance=objective.as_loss(solved_loss) + unsolved * objective.penalty,
        success=1 - unsolved,
        par10=solved_loss + unsolved * PAR_FACTOR * (objective.cutoff or np.nan),
    )
