"""A forest that says which training instances resemble a new one: those that share its leaves."""

from typing import NamedTuple

import numpy as np

from asel.runtime._last_row import remembers_last_row
from asel.runtime._parts import part
from asel.runtime._trees import Trees

_ROWS_AT_ONCE = 50


class Members(NamedTuple):
    """One instance after another: its neighbours' rows and weights. `offsets` says where each instance begins."""

    rows: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray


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

    @remembers_last_row
    def members(self, raw: np.ndarray) -> Members:
        """A training row comes once for each tree in which it shares the leaf."""
        trees = len(self.forest.roots)
        leaves = self.forest.leaves(self.filled(raw)).T.ravel()
        sizes = self.starts[leaves + 1] - self.starts[leaves]
        leaf_offsets = np.cumsum(sizes) - sizes
        # The ranges of all those leaves, joined.
        places = np.repeat(self.starts[leaves] - leaf_offsets, sizes) + np.arange(sizes.sum())
        weights = self.shares[places].astype(float) / trees
        return Members(self.rows[places], weights, leaf_offsets[::trees])

    def mean(self, raw: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each instance, the weighted mean of its neighbours' rows in `values`."""
        means = []
        for start in range(0, len(raw), _ROWS_AT_ONCE):
            rows, weights, offsets = self.members(raw[start : start + _ROWS_AT_ONCE])
            ends = [*offsets[1:], len(rows)]
            for begin, end in zip(offsets, ends, strict=True):
                means.append(weights[begin:end] @ values.take(rows[begin:end], axis=0))
        return np.array(means)
