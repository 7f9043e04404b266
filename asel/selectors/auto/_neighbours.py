"""`auto`'s forest, which says which training instances resemble a new one, and the selector that averages their losses.

The trees split on how all algorithms differ at once. Instances that share a leaf are neighbours.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from asel.learners import Rules, grow, joined, presorted
from asel.runtime import Fixed, Neighbourhood, NeighboursLosses, Trees
from asel.selectors._base import Selector
from asel.selectors._rows import feature_ranges, next_seed
from asel.selectors.auto._constants import (
    COMPONENTS,
    GAP_BELOW_RANGE,
    GAP_BELOW_VALUE,
    MIN_SPLIT,
    MOST_ROWS,
    ONE_FEATURE_IN,
    RELIABLE_ERRORS,
    SMOOTHING,
    SPEED_FLOOR,
    SPEED_WEIGHT,
    SPLIT_FLOOR,
    TIE_MARGIN,
    TIMEOUT_FACTOR,
    TINY,
)
from asel.task import Task, varying


def pick_loss(task: Task) -> np.ndarray:
    """What picks minimise. It is gentler than PAR10."""
    if task.cutoff is None:
        return task.loss
    # `performance` counts a timeout as one cutoff already.
    in_cutoffs = task.performance / task.cutoff + (TIMEOUT_FACTOR - 1) * (1 - task.success)
    speed = np.log(np.maximum(in_cutoffs, 0) + SPEED_FLOOR)
    return in_cutoffs + SPEED_WEIGHT * speed


def _relative(values: np.ndarray) -> np.ndarray:
    """Without how hard each instance is for all algorithms."""
    return values - values.mean(axis=1, keepdims=True)


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    return centred / (np.linalg.norm(centred) or 1)


def _split_targets(task: Task) -> np.ndarray:
    """What trees split on: how algorithms differ on an instance, in loss and in speed, in a few components."""
    loss = task.with_steps(()).judged_loss
    if task.objective.is_runtime:
        gentle = np.log(loss + SPLIT_FLOOR * task.objective.penalty + TINY)
    else:
        gentle = rankdata(loss, axis=1)
    both = np.hstack([_standardised(_relative(loss)), _standardised(_relative(gentle))])
    _, directions = np.linalg.eigh(both.T @ both)
    return np.ascontiguousarray(both @ directions[:, -COMPONENTS:])


def _gap_values(raw: np.ndarray) -> np.ndarray:
    """For each feature, a value below all that it has."""
    low, high = feature_ranges(raw)
    margin = np.maximum(GAP_BELOW_RANGE * (high - low), GAP_BELOW_VALUE * np.abs(low))
    return np.nan_to_num(low - margin - TINY)


def _reliability(actual: np.ndarray, predicted: np.ndarray) -> float:
    """The slope of real on predicted deviations: near 1 if features tell something, and 0 if they cannot be shown to."""
    agreement = (actual * predicted).sum(axis=1)
    by_chance = RELIABLE_ERRORS * np.sqrt(len(agreement)) * agreement.std()
    if agreement.sum() <= by_chance:
        return 0.0
    return min(1.0, agreement.sum() / (predicted**2).sum())


class _Forest(NamedTuple):
    """`members` is nodes by training rows, with each row's share of its leaf. `out_of_bag` holds mean losses."""

    trees: Trees
    members: sparse.csr_array
    out_of_bag: np.ndarray


def _leaf_members(leaves: np.ndarray, counts: np.ndarray, node_weights: np.ndarray) -> sparse.csr_array:
    """One tree's part of `_Forest.members`. `counts` says how often it drew each row."""
    drawn = np.flatnonzero(counts)
    shares = counts[drawn] / node_weights[leaves[drawn]]
    return sparse.csr_array((shares, (leaves[drawn], drawn)), shape=(len(node_weights), len(counts)))


def _grow_forest(task: Task, x: np.ndarray, losses: np.ndarray, size: int) -> _Forest:
    """Bagged and extremely randomised trees in turn. If each sees only a part of the rows, there are half as many."""
    rng = np.random.default_rng(task.seed)
    sorted_x = presorted(x)
    targets = _split_targets(task)
    tried_features = max(1, x.shape[1] // ONE_FEATURE_IN)

    # Rows of one family, or copies of one row, are drawn together, so that out-of-bag means are honest.
    _, group = np.unique(task.groups, return_inverse=True)
    group_count = group.max() + 1
    draws = max(1, round(group_count * min(1, MOST_ROWS / len(x))))
    if draws < group_count:
        size = math.ceil(size / 2)

    trees = []
    members = []
    unseen_total = np.zeros(losses.shape)
    unseen_count = np.zeros(len(x))
    for number in range(size):
        drawn_groups = rng.integers(group_count, size=draws)
        counts = np.bincount(drawn_groups, minlength=group_count)[group].astype(float)
        rules = Rules(tried_features, min_split=MIN_SPLIT, random_cuts=number % 2 == 1)
        grown = grow(sorted_x, targets, weights=counts, counts=counts, rules=rules, seed=next_seed(rng))
        arrays = (grown.feature, grown.threshold, grown.left, grown.weight)
        trees.append(arrays)

        tree, _ = joined([arrays])
        leaves = tree.leaves(x)[0]
        own_members = _leaf_members(leaves, counts, grown.weight)
        members.append(own_members)

        is_unseen = counts == 0
        leaf_means = own_members @ losses
        unseen_total[is_unseen] += leaf_means[leaves[is_unseen]]
        unseen_count += is_unseen

    forest, _ = joined(trees)
    out_of_bag = unseen_total / np.maximum(unseen_count, 1)[:, None]
    return _Forest(forest, sparse.vstack(members, format="csr"), out_of_bag)


class Neighbours(Selector):
    """Picks the algorithm with the least loss on an instance's neighbours.

    Attributes:
        reliability_: From 0 to 1, how far the neighbours' losses are believed.
        out_of_bag_: Each training row's losses, as the trees that did not see it predict. None if no feature varies.
    """

    takes_raw_features = True
    out_of_bag_: np.ndarray | None

    def __init__(self, trees: int = 400) -> None:
        self.trees = trees

    def fit(self, task: Task) -> Self:
        raw = task.raw_features
        fill = _gap_values(raw)
        filled = np.where(np.isnan(raw), fill, raw)
        columns = np.flatnonzero(varying(filled))

        losses = _relative(pick_loss(task))
        mean = losses.mean(axis=0)
        deviations = losses - mean
        if task.tie_measure is not None:
            # Equal predictions would go to the first name. `by_mean` puts the quicker algorithm first.
            mean = mean + TIE_MARGIN * np.abs(losses).max() * np.argsort(task.by_mean)
        if not len(columns):
            self.reliability_ = 0.0
            self.out_of_bag_ = None
            self.rule_ = Fixed(-mean)
            return self

        forest = _grow_forest(task, np.ascontiguousarray(filled[:, columns]), deviations, self.trees)
        self.reliability_ = _reliability(deviations, forest.out_of_bag)
        self.out_of_bag_ = mean + self.reliability_ * forest.out_of_bag
        neighbourhood = Neighbourhood(
            fill=fill,
            columns=columns,
            forest=forest.trees,
            starts=forest.members.indptr.astype(np.int32),
            rows=forest.members.indices.astype(np.int32),
            shares=forest.members.data.astype(np.float32),
        )
        smoothed = (1 - SMOOTHING) * deviations + SMOOTHING * forest.out_of_bag
        self.rule_ = NeighboursLosses(neighbourhood, mean, deviations=self.reliability_ * smoothed)
        return self
