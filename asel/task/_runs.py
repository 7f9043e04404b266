"""What is known of each run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

# Rows, or rows and algorithms, as numpy takes them.
Index = np.ndarray | tuple[np.ndarray, np.ndarray]


class Status(IntEnum):
    """How a run ended."""

    # No run: it fills the place of a repetition that only other runs have.
    ABSENT = 0
    OK = 1
    FAILED = 2
    # Stopped at the cutoff with a quality in hand. It is no success, but its value counts.
    STOPPED = 3
    # Stopped at the cutoff with nothing.
    TIMEOUT = 4
    # Stopped at a limit below the cutoff. All that is known is that it takes longer.
    CAPPED = 5
    UNMEASURED = 6


@dataclass(frozen=True, eq=False)
class Runs:
    """Arrays of instances by algorithms by repetitions.

    Attributes:
        values: The measure as recorded, with NaN where there is none.
        status: A `Status` for each run.
        limits: The seconds that each run was allowed, and 0 for one that was never made.
        measures: What else was recorded of each run, by the name of the measure.
    """

    values: np.ndarray
    status: np.ndarray
    limits: np.ndarray
    measures: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def under_one_limit(cls, values: np.ndarray, status: np.ndarray, limit: float | None) -> "Runs":
        """Runs that were all allowed the same time, or any time if `limit` is None."""
        return cls(values, status.astype(np.int8), np.broadcast_to(limit or np.inf, values.shape))

    def __getitem__(self, index: Index) -> "Runs":
        measures = {name: values[index] for name, values in self.measures.items()}
        return Runs(self.values[index], self.status[index], self.limits[index], measures)

    @cached_property
    def ok(self) -> np.ndarray:
        """Where a run has the status ok and a value."""
        return self.status == Status.OK

    @cached_property
    def present(self) -> np.ndarray:
        """Where there is such a repetition."""
        return self.status != Status.ABSENT

    @cached_property
    def stopped(self) -> np.ndarray:
        """Where a run was stopped with a quality in hand."""
        return self.status == Status.STOPPED

    @cached_property
    def unknown(self) -> np.ndarray:
        """Where a run is capped or unmeasured."""
        return (self.status == Status.CAPPED) | (self.status == Status.UNMEASURED)

    def seconds_to_result(self, measure: str | None) -> np.ndarray:
        """Instances by algorithms: the mean of another measure, a runtime, or 0 throughout if there is no such one."""
        if measure is None or measure not in self.measures:
            return np.zeros(self.values.shape[:2])
        seconds = self.measures[measure]
        counts = (self.ok | self.stopped) & np.isfinite(seconds)
        # A run without a result or a time is slower than all others, however soon it crashed.
        slowest = 2 * seconds[counts].max(initial=0)
        return self.mean(np.where(counts, seconds, slowest))

    def at_best(self) -> "Runs":
        """The runtimes if every unknown run succeeds as soon as it can."""
        just_over_limit = np.where(self.limits > 0, np.nextafter(self.limits, np.inf), 0)
        values = np.where(self.unknown, just_over_limit, self.values)
        return replace(self, values=values, status=np.where(self.unknown, Status.OK, self.status))

    def at_worst(self) -> "Runs":
        """The runs if every unknown one fails."""
        return replace(self, status=np.where(self.unknown, Status.TIMEOUT, self.status))

    @property
    def repetitions(self) -> int:
        return self.values.shape[2]

    def mean(self, per_run: np.ndarray) -> np.ndarray:
        """Instances by algorithms: the mean of a number per run over the repetitions that there are."""
        total = np.where(self.present, per_run, 0).sum(axis=-1)
        return total / self.present.sum(axis=-1)
