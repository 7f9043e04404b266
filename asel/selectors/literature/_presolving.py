"""What SATzilla and ASAP share: the loss that presolvers leave to a selector's picks."""

from collections.abc import Iterable

import numpy as np

from asel.selectors._rows import solving_times
from asel.task import PAR_FACTOR, Task

# An algorithm's position, and its seconds.
Slice = tuple[int, float]


def as_presolvers(slices: Iterable[Slice], task: Task) -> list[tuple[str, float]]:
    return [(task.algorithms[algorithm], seconds) for algorithm, seconds in slices]


class PresolvingLoss:
    """Call it with slices for the mean PAR10 on the training rows, in cutoffs."""

    def __init__(self, task: Task, picks: np.ndarray) -> None:
        self.cutoff = task.objective.limit
        self.alone = solving_times(task)
        picked = (np.arange(len(picks)), picks)
        self.selected = np.where(task.success[picked] == 1, task.outcome.performance[picked], np.inf)

    def __call__(self, presolvers: Iterable[Slice]) -> float:
        ends = np.full(len(self.alone), np.inf)
        spent = 0.0
        for algorithm, seconds in presolvers:
            own = self.alone[:, algorithm]
            own_ends = np.where(own <= seconds, spent + own, np.inf)
            ends = np.minimum(ends, own_ends)
            spent += seconds
        in_cutoffs = np.minimum(ends, spent + self.selected) / self.cutoff
        return float(np.where(in_cutoffs <= 1, in_cutoffs, PAR_FACTOR).mean())
