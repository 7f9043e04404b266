"""aspeed (Hoos, Kaminski, Lindauer and Schaub, 2015), as a mixed integer program."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from asel.common import FitError, check_integer
from asel.runtime import Fixed, Slot
from asel.selectors._base import Selector
from asel.selectors._baselines import check_cores
from asel.selectors._registry import named
from asel.task import Task


def _candidate_slices(times: np.ndarray, most: int) -> np.ndarray:
    """An algorithm's runtimes. Of too many, the longest in each of `most` bands, which are narrow where they are short."""
    distinct = np.unique(times[np.isfinite(times)])
    if len(distinct) <= most:
        return distinct
    bands = np.ceil(np.cbrt(distinct / distinct[-1]) * most)
    return distinct[np.append(np.diff(bands) > 0, True)]


def best_slices(times: np.ndarray, cutoff: float, cores: int, candidates: int, nodes: int) -> np.ndarray:
    """Cores by algorithms: the slices that solve the most rows, and -1 for none. A failed run's time is infinite.

    A variable says that on some core an algorithm runs for at least one of its candidate slices.
    """
    lengths = [_candidate_slices(column, candidates) for column in times.T]
    owner = np.repeat(np.arange(len(lengths)), list(map(len, lengths)))
    starts, size = np.searchsorted(owner, np.arange(len(lengths))), len(owner)
    slices = np.full((cores, len(lengths)), -1.0)
    if not size:
        return slices
    enough = np.column_stack(
        [np.searchsorted(own, column) for own, column in zip(lengths, times.T, strict=True)]
    )
    patterns, weights = np.unique(
        np.where(np.isfinite(times), starts + enough, -1), axis=0, return_counts=True
    )
    row, algorithm = np.nonzero(patterns >= 0)
    solves = sparse.csr_array((np.ones(len(row)), (row, patterns[row, algorithm])), (len(patterns), size))
    each = sparse.eye_array(size, format="csr")
    longer = np.flatnonzero(owner[1:] == owner[:-1]) + 1
    added = np.concatenate([np.diff(own, prepend=0) for own in lengths]) / cutoff
    per_core = sparse.eye_array(cores)
    constraints = sparse.block_array(
        [
            [sparse.kron(per_core, added[None, :]), None],
            [sparse.kron(per_core, each[longer] - each[longer - 1]), None],
            [-sparse.hstack([solves] * cores), sparse.eye_array(len(patterns))],
        ]
    )
    found = milp(
        np.concatenate([np.zeros(cores * size), -weights]),
        integrality=np.arange(constraints.shape[1]) < cores * size,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(constraints.tocsr(), ub=np.arange(constraints.shape[0]) < cores),
        options={"node_limit": nodes, "mip_rel_gap": 0.5 / len(times)},
    )
    if found.x is None:
        raise FitError(f"no schedule was found within {nodes} nodes: {found.message}")
    for core, variable in np.argwhere(found.x[: cores * size].reshape(cores, size) > 0.5):
        slices[core, owner[variable]] = lengths[owner[variable]][variable - starts[owner[variable]]]
    return slices


def _trimmed(slices: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Longest first, each slice is cut to what only it solves."""
    slices = slices.copy()
    for place in np.argsort(-slices, axis=None, kind="stable"):
        core, algorithm = divmod(int(place), slices.shape[1])
        length, slices[core, algorithm] = slices[core, algorithm], -1
        by_others = (times <= slices.max(axis=0)).any(axis=1)
        own = times[~by_others, algorithm]
        slices[core, algorithm] = own[own <= length].max(initial=-1)
    return slices


def _aligned(slices: dict[int, float], times: np.ndarray) -> list[int]:
    """Next comes the algorithm that solves the most remaining rows for the time that it takes on them."""

    def rate(algorithm: int) -> float:
        own = times[:, algorithm]
        return (own <= slices[algorithm]).sum() / (np.minimum(own, slices[algorithm]).sum() + 1e-300)

    order: list[int] = []
    while len(order) < len(slices):
        order.append(max((each for each in slices if each not in order), key=rate))
        times = times[times[:, order[-1]] > slices[order[-1]]]
    return order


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

    def search_space(self, task: Task) -> dict[str, Any]:
        return {"candidates": (4, 60, "log")}

    def fit(self, task: Task) -> Self:
        self.steps_, cutoff = (), task.objective.limit
        times = np.where(task.censored, np.inf, task.runtimes)
        slices = _trimmed(best_slices(times, cutoff, self.cores, self.candidates, self.nodes), times)
        merits = -task.with_steps(()).judged_loss.mean(axis=0)
        unused = [each for each in np.argsort(-merits, kind="stable").tolist() if slices[:, each].max() < 0]
        schedule = []
        for core in slices:
            own = {algorithm: length for algorithm, length in enumerate(core.tolist()) if length >= 0}
            own = own or {unused.pop(0) if unused else int(merits.argmax()): cutoff}
            # Time that is left over is shared out.
            spare = max(0, cutoff - sum(own.values())) / len(own)
            own = {algorithm: length + spare for algorithm, length in own.items()}
            *timed, last = _aligned(own, times)
            slots: list[Slot] = [(task.algorithms[each], own[each]) for each in timed]
            schedule.append([*slots, (task.algorithms[last], None)])
        self.rule_ = Fixed(merits, schedule)
        return self
