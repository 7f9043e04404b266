"""`sunny(learn=True)`, after sunny-as2 (Liu, Amadini, Gabbrielli and Mauro, JAIR 72, 2021).

Features are added one by one, each with its best number of neighbours, while the cross-validated PAR10 falls.
For speed, the schedules that are scored take a few algorithms greedily, in place of a smallest cover.
"""

from typing import NamedTuple

import numpy as np

from asel.selectors._rows import sampled_rows
from asel.task import PAR_FACTOR, Task

_MOST_FEATURES = 5
_MOST_ROWS = 700
_MOST_ALGORITHMS = 3
_TRIED_K = (3, 5, 8, 12, 17, 23, 30)
_FOLDS = 10


class _Trial(NamedTuple):
    """The order of the fields is that of preference."""

    par10: float
    k: int
    column: int


def _greedy_shares(near_solved: np.ndarray, near_times: np.ndarray, backup: int) -> np.ndarray:
    """Instances by algorithms: the shares of the time. `near_solved` is instances by neighbours by algorithms."""
    count, k, _ = near_solved.shape
    rows = np.arange(count)
    solved_counts = near_solved.sum(axis=1)
    slots = np.zeros(near_times.shape)
    uncovered = np.ones((count, k), dtype=bool)
    for _ in range(_MOST_ALGORITHMS):
        gains = (near_solved & uncovered[:, :, None]).sum(axis=1)
        # The times add up to at most k, so they only settle ties.
        best = (gains - near_times / (k + 1)).argmax(axis=1)
        slots[rows, best] += solved_counts[rows, best] * (gains[rows, best] > 0)
        uncovered &= ~near_solved[rows, :, best]
    slots[:, backup] += uncovered.sum(axis=1)
    return slots / slots.sum(axis=1, keepdims=True)


def _quick_par10(neighbours: np.ndarray, times: np.ndarray, solved: np.ndarray, backup: int) -> float:
    """The mean PAR10 of the greedy schedules. Times are in cutoffs, and `neighbours` has a row per instance."""
    near_times = times[neighbours].sum(axis=1)
    shares = _greedy_shares(solved[neighbours], near_times, backup)

    quickest_first = np.argsort(near_times, axis=1)
    shares = np.take_along_axis(shares, quickest_first, axis=1)
    needed = np.take_along_axis(np.where(solved, times, np.inf), quickest_first, axis=1)
    starts = np.cumsum(shares, axis=1) - shares
    solves = (needed <= shares) & (shares > 0)
    ends = np.where(solves, starts + needed, PAR_FACTOR)
    return float(ends.min(axis=1).mean())


def _folds_apart(task: Task) -> np.ndarray:
    """Distances without any feature. Rows of one fold are infinitely far apart, so that none is the other's neighbour."""
    count = len(task.instances)
    distances = np.zeros((count, count))
    for split in task.inner_splits(_FOLDS):
        distances[np.ix_(split.test, split.test)] = np.inf
    return distances


def _with_feature(distances: np.ndarray, values: np.ndarray) -> np.ndarray:
    return distances + (values[:, None] - values) ** 2


def learned_columns_and_k(task: Task, points: np.ndarray, backup: int) -> tuple[list[int], int]:
    """`points` are the scaled features, among whose columns it chooses."""
    rows = sampled_rows(task, _MOST_ROWS)
    sample = task.take(rows)
    points = points[rows]
    times = sample.runtimes / sample.objective.limit
    solved = ~sample.censored

    distances = _folds_apart(sample)
    most_neighbours = int(np.isfinite(distances).sum(axis=1).min())
    sizes = sorted({min(k, most_neighbours) for k in _TRIED_K})

    chosen: list[int] = []
    best = _Trial(par10=np.inf, k=sizes[0], column=0)
    for _ in range(_MOST_FEATURES):
        trials = []
        for column in range(points.shape[1]):
            if column in chosen:
                continue
            nearest = np.argsort(_with_feature(distances, points[:, column]), axis=1, kind="stable")
            for k in sizes:
                trials.append(_Trial(_quick_par10(nearest[:, :k], times, solved, backup), k, column))
        if not trials or min(trials).par10 >= best.par10:
            break
        best = min(trials)
        chosen.append(best.column)
        distances = _with_feature(distances, points[:, best.column])
    return chosen, best.k
