"""The one form of a fitted tree or forest."""

from collections.abc import Callable

import numpy as np

from asel.common import InputError
from asel.runtime._parts import part

_VALUES_AT_ONCE = 2_000_000

Walk = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _walk_one_row(
    row: np.ndarray, roots: np.ndarray, feature: np.ndarray, threshold: np.ndarray, left: np.ndarray
) -> np.ndarray:
    """With so little to do at each level, the number of numpy's calls is what counts."""
    nodes = roots.astype(np.intp)
    while True:
        features = feature.take(nodes)
        is_inner = features >= 0
        if not np.count_nonzero(is_inner):
            return nodes[:, None]
        goes_right = row.take(features) > threshold.take(nodes)
        np.putmask(nodes, is_inner, left.take(nodes) + goes_right)


def _walk_by_levels(
    x: np.ndarray, roots: np.ndarray, feature: np.ndarray, threshold: np.ndarray, left: np.ndarray
) -> np.ndarray:
    if len(x) == 1:
        return _walk_one_row(x[0], roots, feature, threshold, left)
    nodes = np.repeat(roots, len(x))
    moving = np.flatnonzero(feature[nodes] >= 0)
    while len(moving):
        at = nodes[moving]
        values = x[moving % len(x), feature[at]]
        nodes[moving] = left[at] + (values > threshold[at])
        moving = moving[feature[nodes[moving]] >= 0]
    return nodes.reshape(len(roots), len(x))


_walks: list[Walk] = [_walk_by_levels]


def use_walk(walk: Walk) -> None:
    """Training loads a compiled walk anyway. It finds the same leaves sooner."""
    _walks.append(walk)


@part("trees")
class Trees:
    """A row goes to the node `left` if its `feature` is at most `threshold`, else to the node after that.

    Leaves have the feature -1. Children come after their parents.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray

    def _is_well_formed(self) -> bool:
        count = len(self.feature)
        if not self.feature.shape == self.threshold.shape == self.left.shape == (count,):
            return False
        inner = np.flatnonzero(self.feature >= 0)
        children_follow = (self.left[inner] > inner) & (self.left[inner] < count - 1)
        roots_exist = (self.roots >= 0) & (self.roots < count)
        return bool(children_follow.all() and roots_exist.all())

    def __post_init__(self) -> None:
        # The compiled predictor trusts these arrays, and they may have come from a file.
        if not self._is_well_formed():
            raise InputError("The arrays do not form trees.")
        object.__setattr__(self, "_width", int(self.feature.max()) + 1)

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """The leaf of every row in every tree, as trees by rows."""
        if x.shape[1] < vars(self)["_width"]:
            raise InputError("The trees use more features than were given.")
        walk = _walks[-1]
        return walk(np.array(x, order="C"), self.roots, self.feature, self.threshold, self.left)

    def mean(self, x: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The mean over trees of the leaves' values."""
        block_size = max(1, _VALUES_AT_ONCE // (len(self.roots) * values[0].size))
        means = []
        for start in range(0, len(x), block_size):
            leaves = self.leaves(x[start : start + block_size])
            means.append(values[leaves].mean(axis=0))
        return np.concatenate(means)
