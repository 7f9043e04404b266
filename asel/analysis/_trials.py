"""Pricing decisions with as few attempts as they need, on real solvers or on a recorded table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from asel.budget import Batch, Ledger, Recorded
from asel.common import InputError, Option, Settings, listing
from asel.runtime import EMPTY, Decision
from asel.scenario import Scenario
from asel.task import Runs, Status, Task, task_of

# An algorithm's position, and its seconds.
_Slot = tuple[int, float]
# Two records of one run may differ by this share, since a file may round its numbers.
_ROUNDING = 1e-3


class Trial(Protocol):
    """Where runs come from."""

    def fresh_scenario(self) -> Scenario:
        """The instances that training does not see, with their features."""

    def known(self, task: Task) -> Runs:
        """What is known so far of the task's runs."""

    def attempt(self, task: Task, batch: Batch) -> float:
        """Makes attempts at the task's runs, and returns their CPU seconds."""


class Decided(NamedTuple):
    """A decision, and the rows that it is for."""

    rows: np.ndarray
    decision: Decision


class Effort(NamedTuple):
    attempts: int
    seconds: float


def _seconds_to_success(task: Task) -> np.ndarray:
    """Infinite where a run is not known to succeed within the cutoff."""
    runs = task.runs
    return np.where(runs.ok & (runs.values <= task.objective.limit), runs.values, np.inf)


def _refuse_contradictions(whole: Task, given: Task) -> None:
    """What is known of a run must hold in the table that stands in for the solvers."""
    given = given.take(np.flatnonzero(pd.Index(given.instances).isin(whole.instances)))
    rows = pd.Index(whole.instances).get_indexer(given.instances)
    columns = pd.Index(whole.algorithms).get_indexer(given.algorithms)
    theirs, ours = _seconds_to_success(whole)[np.ix_(rows, columns)], _seconds_to_success(given)
    runs = given.runs
    is_measured = ~runs.unknown & (runs.status != Status.ABSENT)
    differs = is_measured & ~np.isclose(ours, theirs, rtol=_ROUNDING)
    ends_before_limit = runs.unknown & (theirs < (1 - _ROUNDING) * runs.limits)
    wrong = np.argwhere((differs | ends_before_limit).any(axis=2))
    if len(wrong):
        row, column = wrong[0]
        raise InputError(
            f"{whole.name} cannot stand in for the solvers of {given.name}: they disagree on {len(wrong):,} of "
            f"the known runs, such as that of {given.algorithms[column]} on {given.instances[row]}."
        )


class ReplayedTrial:
    """The complete scenario `whole` stands in for the solvers. What `scenario` holds is known from the start."""

    def __init__(self, whole: Scenario, scenario: Scenario, patterns: Sequence[str]) -> None:
        if whole.cutoff != scenario.cutoff:
            raise InputError(
                f"{scenario.name} has the cutoff {scenario.cutoff}, and {whole.name} {whole.cutoff}."
            )
        self._whole = replace(whole.subset(algorithms=scenario.algorithms), measures=scenario.measures)
        self._patterns = patterns
        task = task_of(self._whole, Settings(repeated_runs="mean"))
        self._recorded, self._instances = Recorded(task), pd.Index(task.instances)
        self._ledger = Ledger(len(task.instances), len(task.algorithms), task.objective.limit)

        given = task_of(scenario, Settings(repeated_runs="mean"))
        absent = sorted(set(given.instances) - set(task.instances))
        if absent and not patterns:
            raise InputError(f"{whole.name} lacks the instances {listing(absent, 3)} of {scenario.name}.")
        _refuse_contradictions(task, given)
        if not patterns:
            rows, algorithms = np.nonzero(given.limits > 0)
            self.attempt(given, Batch(rows, algorithms, given.limits[rows, algorithms]))

    def fresh_scenario(self) -> Scenario:
        fresh = []
        for pattern in self._patterns:
            matches = [name for name in self._whole.instances if fnmatchcase(name, pattern)]
            if not matches:
                raise InputError(f"{Option('instances', pattern)} matches no instance of {self._whole.name}.")
            fresh += matches
        return self._whole.subset(instances=fresh)

    def known(self, task: Task) -> Runs:
        # A training instance that `whole` lacks gets the row -1, which no decision looks at.
        return self._ledger.runs()[self._instances.get_indexer(task.instances)]

    def attempt(self, task: Task, batch: Batch) -> float:
        batch = batch._replace(rows=self._instances.get_indexer(task.instances)[batch.rows])
        seconds, statuses = self._recorded.attempt(batch)
        self._ledger.record(*batch, seconds, statuses)
        return float(seconds.sum())


def _first_unknown(task: Task, row: int, slots: Iterable[_Slot]) -> _Slot | None:
    """The attempt that one core's slots need next, if any. Feature steps stand among them as `EMPTY`."""
    runs, cutoff = task.runs, task.objective.limit
    start = 0.0
    for algorithm, seconds in slots:
        if start > cutoff:
            break
        if algorithm != EMPTY:
            run, limit = (row, algorithm, 0), min(seconds, cutoff)
            if runs.unknown[run] and runs.limits[run] < limit:
                return algorithm, limit
            if runs.ok[run] and runs.values[run] <= seconds:
                break
        start += seconds
    return None


def _needed(task: Task, decided: Decided) -> Iterator[tuple[int, int, float]]:
    """The next attempts, each as its row, algorithm and limit."""
    decision = decided.decision
    presolvers = [(task.algorithms.index(name), seconds) for name, seconds in decision.presolvers]
    charge = task.step_table[decided.rows].charge(decision.steps)
    schedules = decision.what_runs
    for place, row in enumerate(decided.rows):
        # Nothing follows a step that solves the instance.
        steps = (EMPTY, np.inf if charge.presolved[place] else charge.seconds[place])
        for entries, seconds in zip(schedules.entries[place], schedules.seconds[place], strict=True):
            slot = _first_unknown(task, row, [*presolvers, steps, *zip(entries, seconds, strict=True)])
            if slot is not None:
                yield row, *slot


def measured_for(task: Task, decisions: Sequence[Decided], trial: Trial) -> tuple[Task, Effort]:
    """The task with all that is needed to price the decisions, and what that took."""
    attempts, seconds = 0, 0.0
    while True:
        task = replace(task, runs=trial.known(task))
        # Where two decisions want the same run, the longer attempt serves both.
        limits = np.zeros(task.limits.shape)
        for decided in decisions:
            for row, algorithm, limit in _needed(task, decided):
                limits[row, algorithm] = max(limits[row, algorithm], limit)
        rows, algorithms = np.nonzero(limits)
        if not len(rows):
            return task, Effort(attempts, seconds)
        attempts += len(rows)
        seconds += trial.attempt(task, Batch(rows, algorithms, limits[rows, algorithms]))
