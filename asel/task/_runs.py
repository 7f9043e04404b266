"""Recorded runs, and what they cost once features are paid for (steps 5 to 8)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asel.task._steps import Charge

PAR_FACTOR = 10


@dataclass(frozen=True, eq=False)
class Runs:
    """Arrays of instances by algorithms by repetitions. `ok` runs have that status and a value.

    `kept` marks the runs that were stopped with a quality in hand, if there are any. They fail, but keep their value.
    """

    values: np.ndarray
    ok: np.ndarray
    present: np.ndarray
    kept: np.ndarray | None = None

    def __getitem__(self, index: np.ndarray | tuple[object, ...]) -> "Runs":
        arrays = (self.values, self.ok, self.present, self.kept)
        return Runs(*(None if each is None else each[index] for each in arrays))  # type: ignore[index, arg-type]

    @property
    def counts(self) -> np.ndarray:
        """Where the recorded value is the run's performance."""
        return self.ok if self.kept is None else self.ok | self.kept

    def mean(self, per_run: np.ndarray) -> np.ndarray:
        return np.where(self.present, per_run, 0).sum(axis=-1) / self.present.sum(axis=-1)


class Outcome(NamedTuple):
    """Means over repeated runs. `par10` is NaN unless the measure is a runtime with a cutoff."""

    performance: np.ndarray
    success: np.ndarray
    par10: np.ndarray


@dataclass(frozen=True)
class Objective:
    """What is measured, and what a failed run counts as."""

    maximize: bool
    is_runtime: bool
    cutoff: float | None
    penalty: float

    @property
    def limit(self) -> float:
        return np.inf if self.cutoff is None else self.cutoff

    def as_loss(self, performance: np.ndarray) -> np.ndarray:
        return -performance if self.maximize else performance

    def judged(self, outcome: Outcome) -> np.ndarray:
        """The loss by which selectors are compared: PAR10 where there is one."""
        return self.as_loss(outcome.performance) if self.cutoff is None else outcome.par10


def failure_penalty(values: np.ndarray, maximize: bool, cutoff: float | None) -> float:
    if cutoff is not None:
        return cutoff
    recorded = values[~np.isnan(values)]
    if not recorded.size:
        return 0.0
    if maximize:
        return float(recorded.min())
    return float(recorded.max() * (10 if recorded.max() > 0 else 1))


def price_picks(runs: Runs, charge: Charge, objective: Objective) -> Outcome:
    """The outcome of picking each algorithm on each instance, after the feature steps."""
    presolved = charge.presolved[:, None, None]
    total = np.where(presolved, 0, runs.values) + charge.seconds[:, None, None]
    succeeds = (presolved | runs.ok) & (total <= objective.limit)
    has_value = succeeds if runs.kept is None else runs.counts
    par10 = runs.mean(np.where(succeeds, total, PAR_FACTOR * objective.limit))
    return Outcome(
        performance=runs.mean(np.where(has_value, total, objective.penalty)),
        success=runs.mean(succeeds),
        par10=par10 if objective.cutoff else np.full_like(par10, np.nan),
    )
