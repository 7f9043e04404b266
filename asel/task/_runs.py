"""Recorded runs, and what they cost once features and presolvers are paid for (steps 5 to 8)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

PAR_FACTOR = 10


@dataclass(frozen=True, eq=False)
class Runs:
    """Arrays of instances by algorithms by repetitions. `ok` runs have that status and a value."""

    values: np.ndarray
    ok: np.ndarray
    present: np.ndarray

    def __getitem__(self, index: np.ndarray | tuple[object, ...]) -> "Runs":
        return Runs(self.values[index], self.ok[index], self.present[index])  # type: ignore[index]

    def mean(self, per_run: np.ndarray) -> np.ndarray:
        return np.where(self.present, per_run, 0).sum(axis=-1) / self.present.sum(axis=-1)


class Outcome(NamedTuple):
    """Means over repeated runs. `par10` is NaN unless the measure is a runtime with a cutoff."""

    performance: np.ndarray
    success: np.ndarray
    par10: np.ndarray


class Charge(NamedTuple):
    """Per instance, the time that the feature steps take and whether they solve it."""

    seconds: np.ndarray
    presolved: np.ndarray


def failure_penalty(values: np.ndarray, maximize: bool, cutoff: float | None) -> float:
    if cutoff is not None:
        return cutoff
    recorded = values[~np.isnan(values)]
    if not recorded.size:
        return 0.0
    if maximize:
        return float(recorded.min())
    return float(recorded.max() * (10 if recorded.max() > 0 else 1))


def price(
    runs: Runs,
    charge: Charge,
    cutoff: float | None,
    penalty: float,
    schedule: Sequence[tuple[int, float]] = (),
) -> Outcome:
    """The outcome of picking each algorithm on each instance, after the schedule and the feature steps."""
    limit = np.inf if cutoff is None else cutoff
    spent = 0.0
    # With repeated runs a presolver solves an instance with some chance, and the mean is exact.
    unsolved = np.ones((len(runs.values), 1))
    early_time = np.zeros_like(unsolved)
    for algorithm, seconds in schedule:
        own = runs[:, [algorithm]]
        solves = own.ok & (own.values <= seconds) & (spent + own.values <= limit)
        early_time += unsolved * own.mean(np.where(solves, spent + own.values, 0))
        unsolved = unsolved * own.mean(~solves)
        spent += seconds

    presolved = charge.presolved[:, None, None]
    total = np.where(presolved, 0, runs.values) + (spent + charge.seconds)[:, None, None]
    succeeds = (presolved | runs.ok) & (total <= limit)

    def overall(on_failure: float) -> np.ndarray:
        return early_time + unsolved * runs.mean(np.where(succeeds, total, on_failure))

    par10 = np.full(runs.values.shape[:2], np.nan) if cutoff is None else overall(PAR_FACTOR * cutoff)
    return Outcome(overall(penalty), 1 - unsolved + unsolved * runs.mean(succeeds), par10)
