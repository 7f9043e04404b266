"""What a budget has bought so far."""

import numpy as np
from numpy.typing import ArrayLike

from asel.task import Runs, Status


class Ledger:
    """The most that attempts have shown of each run, and the CPU seconds that they all took.

    Attributes:
        limits: Instances by algorithms: the limit of the attempt that showed the most, or 0.
        seconds: What that attempt took.
        status: A `Status` for each run.
    """

    def __init__(self, instances: int, algorithms: int, cutoff: float) -> None:
        self.cutoff = cutoff
        self.spent = 0.0
        self.limits = np.zeros((instances, algorithms))
        self.seconds = np.zeros((instances, algorithms))
        self.status = np.full((instances, algorithms), Status.UNMEASURED, dtype=np.int8)

    @property
    def is_open(self) -> np.ndarray:
        """Where a further attempt could show more."""
        return (self.status == Status.CAPPED) | (self.status == Status.UNMEASURED)

    def record(
        self,
        rows: ArrayLike,
        algorithms: ArrayLike,
        limits: ArrayLike,
        seconds: ArrayLike,
        statuses: ArrayLike,
    ) -> None:
        """Add attempts, in any order. Each argument has an entry for each of them."""
        limits, seconds = np.asarray(limits, dtype=float), np.asarray(seconds, dtype=float)
        statuses = np.asarray(statuses, dtype=np.int8)
        cells = np.asarray(rows, dtype=int) * self.status.shape[1] + np.asarray(algorithms, dtype=int)
        self.spent += float(seconds.sum())

        has_ended = statuses != Status.CAPPED
        is_news = self.is_open.flat[cells] & (has_ended | (limits > self.limits.flat[cells]))
        # Of several attempts at one run, the last to be written must be the one that shows the most.
        order = np.lexsort((limits, has_ended))
        news = order[is_news[order]]
        self.limits.flat[cells[news]] = limits[news]
        self.seconds.flat[cells[news]] = seconds[news]
        self.status.flat[cells[news]] = statuses[news]

    def runs(self) -> Runs:
        values = np.select([self.is_open, self.status == Status.TIMEOUT], [np.nan, self.cutoff], self.seconds)
        return Runs(values[:, :, None], self.status[:, :, None].copy(), self.limits[:, :, None].copy())
