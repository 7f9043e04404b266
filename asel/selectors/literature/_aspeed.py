"""aspeed (Hoos, Kaminski, Lindauer and Schaub, TPLP 15, 2015).

Every instance gets the same schedule: the slices that solve the most training instances within the cutoff. The
paper finds them by answer set programming, and this by a mixed integer program. They are then trimmed, given the
spare time, and put in order greedily.
"""

from typing import Self

import numpy as np

from asel.common import check_integer
from asel.runtime import Fixed, Slot
from asel.selectors._base import Selector
from asel.selectors._baselines import check_cores
from asel.selectors._registry import named
from asel.selectors._rows import solving_times
from asel.selectors.literature._aspeed_program import NO_SLICE, best_slices
from asel.task import Task

# Runs may be recorded as taking no time.
_LEAST_TIME = 1e-300


def _trimmed(slices: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Longest first, each slice is cut to what only it solves."""
    slices = slices.copy()
    for place in np.argsort(-slices, axis=None, kind="stable"):
        core, algorithm = divmod(int(place), slices.shape[1])
        length = slices[core, algorithm]
        slices[core, algorithm] = NO_SLICE
        solved_by_others = (times <= slices.max(axis=0)).any(axis=1)
        own = times[~solved_by_others, algorithm]
        slices[core, algorithm] = own[own <= length].max(initial=NO_SLICE)
    return slices


def _aligned(slices: dict[int, float], times: np.ndarray) -> list[int]:
    """Next comes the algorithm that solves the most remaining rows for the time that it takes on them."""

    def rate(algorithm: int) -> float:
        own = times[:, algorithm]
        solved = (own <= slices[algorithm]).sum()
        spent = np.minimum(own, slices[algorithm]).sum()
        return solved / (spent + _LEAST_TIME)

    order = []
    waiting = list(slices)
    while waiting:
        best = max(waiting, key=rate)
        waiting.remove(best)
        order.append(best)
        times = times[times[:, best] > slices[best]]
    return order


def _slices_by_core(slices: np.ndarray, merits: np.ndarray, cutoff: float) -> list[dict[int, float]]:
    """A core without a slice runs the best algorithm that has none, or failing that the best of all."""
    best_first = np.argsort(-merits, kind="stable").tolist()
    unused = (algorithm for algorithm in best_first if slices[:, algorithm].max() == NO_SLICE)
    cores = []
    for lengths in slices.tolist():
        own = {algorithm: length for algorithm, length in enumerate(lengths) if length != NO_SLICE}
        if not own:
            own = {next(unused, best_first[0]): cutoff}
        cores.append(own)
    return cores


def _slots(slices: dict[int, float], times: np.ndarray, task: Task) -> list[Slot]:
    """One core's. Time that is left over is shared out, and the last slot runs until the cutoff."""
    spare = max(0, task.objective.limit - sum(slices.values())) / len(slices)
    longer = {algorithm: length + spare for algorithm, length in slices.items()}
    *timed, last = _aligned(longer, times)
    slots: list[Slot] = [(task.algorithms[algorithm], longer[algorithm]) for algorithm in timed]
    return [*slots, (task.algorithms[last], None)]


@named("aspeed")
class Aspeed(Selector):
    """The one schedule for all instances that solves the most. It computes no features.

    Args:
        cores: How many cores share the algorithms.
        candidates: The most slices considered for each algorithm.
        nodes: The most nodes that the search visits. The best schedule so far then stands.
    """

    needs_runtimes = True

    def __init__(self, cores: int = 1, candidates: int = 20, nodes: int = 50) -> None:
        self.cores = cores
        self.candidates = candidates
        self.nodes = nodes

    def check_task(self, task: Task) -> None:
        check_cores(self.cores, task)
        check_integer("candidates", self.candidates, 1)
        check_integer("nodes", self.nodes, 1)

    def search_space(self, task: Task) -> dict[str, object]:
        return {"candidates": (4, 60, "log")}

    def fit(self, task: Task) -> Self:
        cutoff = task.objective.limit
        times = solving_times(task)
        slices = best_slices(
            times, cutoff, cores=self.cores, most_candidates=self.candidates, nodes=self.nodes
        )
        merits = -task.with_steps(()).judged_loss.mean(axis=0)
        cores = _slices_by_core(_trimmed(slices, times), merits, cutoff)
        self.steps_ = ()
        self.rule_ = Fixed(merits, schedule=[_slots(own, times, task) for own in cores])
        return self
