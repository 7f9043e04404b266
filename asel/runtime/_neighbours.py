"""A forest that says which training instances resemble a new one."""

from typing import Any

import numpy as np

from asel.runtime._parts import part
from asel.runtime._rule import Rule
from asel.runtime._trees import Trees

_ROWS_AT_ONCE = 50


@part("neighbourhood")
class Neighbourhood:
    """The forest splits on `columns`, whose gaps become `fill`.

    A node's training rows and their shares lie between its entry in `starts` and the next.
    """

    fill: np.ndarray
    columns: np.ndarray
    forest: Trees
    starts: np.ndarray
    rows: np.ndarray
    shares: np.ndarray

    def filled(self, raw: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(raw), self.fill, raw)[:, self.columns]

    def members(self, raw: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One instance after another: its neighbours' rows, their weights, and where each instance begins."""
        leaves = self.forest.leaves(self.filled(raw)).T.ravel()
        sizes = self.starts[leaves + 1] - self.starts[leaves]
        offsets = np.cumsum(sizes) - sizes
        places = np.repeat(self.starts[leaves] - offsets, sizes) + np.arange(sizes.sum())
        trees = len(self.forest.roots)
        return self.rows[places], self.shares[places].astype(float) / trees, offsets[::trees]

    def mean(self, raw: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each instance, the weighted mean of its neighbours' rows in `values`."""
        means = []
        for start in range(0, len(raw), _ROWS_AT_ONCE):
            rows, weights, offsets = self.members(raw[start : start + _ROWS_AT_ONCE])
            for own in map(slice, offsets, [*offsets[1:], len(rows)]):
                means.append(weights[own] @ values[rows[own]])
        return np.array(means)


@part("neighbours-losses")
class NeighboursLosses(Rule):
    """The overall mean loss of each algorithm, and each training row's deviation from it."""

    neighbourhood: Neighbourhood
    mean: np.ndarray
    deviations: np.ndarray
    experience: Any = None

    def scores(self, features: np.ndarray) -> np.ndarray:
        return -(self.mean + self.neighbourhood.mean(features, self.deviations))
