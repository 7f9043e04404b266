"""SUNNY (Amadini, Gabbrielli and Mauro, 2014), and sunny-as2's learning (Liu, Amadini, Gabbrielli and Mauro, 2021)."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from asel.common import InputError, check_integer, check_switch
from asel.runtime import Rule, Slot, part
from asel.selectors._base import Selector, check_features
from asel.selectors._registry import named
from asel.task import Task

_MOST_NODES = 20_000
_LEARNED_FEATURES = 5
_LEARNED_ROWS = 700
_LEARNED_SOLVERS = 3
_LEARNED_K = (3, 5, 8, 12, 17, 23, 30)


def _greedy_cover(covers: Sequence[int], times: Sequence[float], uncovered: int) -> list[int]:
    chosen = []
    while uncovered:
        chosen.append(
            max(range(len(covers)), key=lambda each: ((covers[each] & uncovered).bit_count(), -times[each]))
        )
        uncovered &= ~covers[chosen[-1]]
    return chosen


def smallest_cover(solved: np.ndarray, times: Sequence[float]) -> list[int]:
    """The fewest columns that solve every row that any does, and among those the ones with the least time.

    Past a number of nodes that ASlib's scenarios do not reach, the best so far stands.
    """
    # Rows that few algorithms solve come first, to keep the search narrow.
    rows = sorted(
        (np.flatnonzero(row).tolist() for row in np.unique(solved[solved.any(axis=1)], axis=0)), key=len
    )
    covers = [0] * len(times)
    for bit, solvers in enumerate(rows):
        for algorithm in solvers:
            covers[algorithm] |= 1 << bit

    def cost(chosen: list[int]) -> tuple[int, float, list[int]]:
        return len(chosen), math.fsum(times[each] for each in chosen), sorted(chosen)

    everything = (1 << len(rows)) - 1
    best = cost(_greedy_cover(covers, times, everything))
    waiting: list[tuple[list[int], int]] = [([], everything)]
    for _ in range(_MOST_NODES):
        if not waiting:
            break
        chosen, uncovered = waiting.pop()
        if not uncovered:
            best = min(best, cost(chosen))
        elif len(chosen) < best[0]:
            first_uncovered = (uncovered & -uncovered).bit_length() - 1
            waiting += [([*chosen, each], uncovered & ~covers[each]) for each in rows[first_uncovered]]
    return best[2]


def _scaled(raw: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.clip((raw - low) / (high - low) * 2 - 1, -1, 1), nan=-1)


@part("sunny")
class NearestRuns(Rule):
    algorithms: tuple[str, ...]
    columns: np.ndarray
    low: np.ndarray
    high: np.ndarray
    points: np.ndarray
    runtimes: np.ndarray
    solved: np.ndarray
    k: int
    backup: int
    cutoff: float

    def _neighbours(self, raw: np.ndarray) -> Iterator[np.ndarray]:
        for point in _scaled(raw[:, self.columns], self.low, self.high):
            distances = ((self.points - point) ** 2).sum(axis=1)
            near = np.flatnonzero(distances <= np.partition(distances, self.k - 1)[self.k - 1])
            yield near[np.argsort(distances[near], kind="stable")[: self.k]]

    def scores(self, features: np.ndarray) -> np.ndarray:
        """The neighbours solved, and among equals the least time."""
        merits = self.solved - self.runtimes / (self.cutoff * (self.k + 1))
        return np.array([merits[rows].sum(axis=0) for rows in self._neighbours(features)])

    def _shares(self, rows: np.ndarray) -> list[tuple[int, float]]:
        solved, times = self.solved[rows], self.runtimes[rows].sum(axis=0).tolist()
        slots = {algorithm: int(solved[:, algorithm].sum()) for algorithm in smallest_cover(solved, times)}
        unsolved = int((~solved.any(axis=1)).sum())
        if unsolved:
            slots[self.backup] = slots.get(self.backup, 0) + unsolved
        return [(each, slots[each] / sum(slots.values())) for each in sorted(slots, key=times.__getitem__)]

    def schedules(self, features: np.ndarray, seconds_left: np.ndarray) -> list[list[Slot]]:
        budgets = np.minimum(seconds_left, self.cutoff)
        schedules: list[list[Slot]] = []
        for rows, budget in zip(self._neighbours(features), budgets, strict=True):
            schedules.append([(self.algorithms[each], share * budget) for each, share in self._shares(rows)])
        return schedules


def _quick_par10(neighbours: np.ndarray, times: np.ndarray, solved: np.ndarray, backup: int) -> float:
    """The mean PAR10, in cutoffs, of schedules that take a few algorithms greedily. `neighbours` has a row each."""
    rows = np.arange(len(neighbours))
    near_solved, near_times = solved[neighbours], times[neighbours].sum(axis=1)
    counts, slots = near_solved.sum(axis=1), np.zeros(times.shape)
    uncovered = np.ones(neighbours.shape, dtype=bool)
    for _ in range(_LEARNED_SOLVERS):
        gains = (near_solved & uncovered[:, :, None]).sum(axis=1)
        best = (gains - near_times / (neighbours.shape[1] + 1)).argmax(axis=1)
        slots[rows, best] += counts[rows, best] * (gains[rows, best] > 0)
        uncovered &= ~near_solved[rows, :, best]
    slots[:, backup] += uncovered.sum(axis=1)
    order = np.argsort(near_times, axis=1)
    shares = np.take_along_axis(slots / slots.sum(axis=1, keepdims=True), order, axis=1)
    own = np.take_along_axis(np.where(solved, times, np.inf), order, axis=1)
    ends = np.where((own <= shares) & (shares > 0), np.cumsum(shares, axis=1) - shares + own, 10)
    return float(ends.min(axis=1).mean())


def _learned(task: Task, points: np.ndarray, backup: int) -> tuple[list[int], int]:
    """Features are added one by one, each with its best k, while the cross-validated PAR10 falls."""
    rows = np.sort(np.random.default_rng(task.seed).permutation(len(points))[:_LEARNED_ROWS])
    sample, points = task.take(rows), points[rows]
    distances = np.zeros((len(rows), len(rows)))
    for split in sample.inner_splits(10):
        distances[np.ix_(split.test, split.test)] = np.inf
    sizes = sorted({min(k, int(np.isfinite(distances).sum(axis=1).min())) for k in _LEARNED_K})
    times, solved = sample.runtimes / sample.objective.limit, ~sample.censored

    def with_feature(column: int) -> np.ndarray:
        return distances + (points[:, column, None] - points[:, column]) ** 2

    chosen: list[int] = []
    best = (np.inf, sizes[0], 0)
    for _ in range(_LEARNED_FEATURES):
        before = best[0]
        for column in set(range(points.shape[1])) - set(chosen):
            nearest = np.argsort(with_feature(column), axis=1, kind="stable")
            best = min(
                best, *((_quick_par10(nearest[:, :k], times, solved, backup), k, column) for k in sizes)
            )
        if best[0] >= before:
            break
        chosen.append(best[2])
        distances, k = with_feature(best[2]), best[1]
    return chosen, k


@named("sunny")
class Sunny(Selector):
    """The algorithms that solve the nearest instances share the time.

    Args:
        k: How many neighbours. Default: the square root of the number of training instances.
        learn: Whether up to five features, and k, are chosen on the training rows, as in sunny-as2.
    """

    takes_raw_features = True
    needs_runtimes = True

    def __init__(self, k: int | None = None, learn: bool = False) -> None:
        self.k = k
        self.learn = learn

    def check_task(self, task: Task) -> None:
        check_features(task)
        check_switch("learn", self.learn)
        if self.k is not None:
            check_integer("k", self.k, 1)
        if self.k is not None and self.learn:
            raise InputError("learn=True chooses k. Leave one of them out.")

    def search_space(self, task: Task) -> dict[str, Any]:
        return {} if self.learn else {"k": (1, 80, "log")}

    def fit(self, task: Task) -> Self:
        raw, solved = task.raw_features, ~task.censored
        low, high = np.fmin.reduce(raw, axis=0), np.fmax.reduce(raw, axis=0)
        columns = np.flatnonzero(low < high)
        backup = int(np.lexsort((task.runtimes.sum(axis=0), -solved.sum(axis=0)))[0])
        k = min(self.k or round(math.sqrt(len(raw))), len(raw))
        if self.learn and len(columns):
            chosen, k = _learned(task, _scaled(raw[:, columns], low[columns], high[columns]), backup)
            columns = columns[chosen]
        low, high = low[columns], high[columns]
        points = _scaled(raw[:, columns], low, high)
        cutoff = task.objective.limit
        self.rule_ = NearestRuns(
            task.algorithms, columns, low, high, points, task.runtimes, solved, k, backup, cutoff
        )
        return self
