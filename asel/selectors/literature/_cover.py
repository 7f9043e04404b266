"""SUNNY's sub-portfolio: a smallest set cover, by a depth-first search. A set of rows is the bits of an integer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# ASlib's scenarios do not reach it.
_MOST_NODES = 20_000


class _Cover(NamedTuple):
    """The order of the fields is that of preference."""

    size: int
    time: float
    algorithms: list[int]

    @classmethod
    def of(cls, algorithms: list[int], times: Sequence[float]) -> "_Cover":
        time = math.fsum(times[algorithm] for algorithm in algorithms)
        return cls(len(algorithms), time, sorted(algorithms))


def _greedy_cover(covers: Sequence[int], times: Sequence[float], uncovered: int) -> list[int]:
    def merit(algorithm: int) -> tuple[int, float]:
        return (covers[algorithm] & uncovered).bit_count(), -times[algorithm]

    chosen = []
    while uncovered:
        best = max(range(len(covers)), key=merit)
        chosen.append(best)
        uncovered &= ~covers[best]
    return chosen


def smallest_cover(solved: np.ndarray, times: Sequence[float]) -> list[int]:
    """The fewest columns that solve every row that any does, and among those the ones with the least time.

    Past a number of nodes, the best so far stands.
    """
    distinct_rows = np.unique(solved[solved.any(axis=1)], axis=0)
    solvers_of = [np.flatnonzero(row).tolist() for row in distinct_rows]
    # Rows that few algorithms solve come first, to keep the search narrow.
    solvers_of.sort(key=len)
    covers = [0] * len(times)
    for bit, solvers in enumerate(solvers_of):
        for algorithm in solvers:
            covers[algorithm] |= 1 << bit

    all_rows = (1 << len(solvers_of)) - 1
    best = _Cover.of(_greedy_cover(covers, times, all_rows), times)
    waiting: list[tuple[list[int], int]] = [([], all_rows)]
    for _ in range(_MOST_NODES):
        if not waiting:
            break
        chosen, uncovered = waiting.pop()
        if not uncovered:
            best = min(best, _Cover.of(chosen, times))
        elif len(chosen) < best.size:
            first_uncovered = (uncovered & -uncovered).bit_length() - 1
            for algorithm in solvers_of[first_uncovered]:
                waiting.append(([*chosen, algorithm], uncovered & ~covers[algorithm]))
    return best.algorithms
