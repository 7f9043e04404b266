"""Ways to split instances into training and test rows."""

import numpy as np

from asel.common import InputError
from asel.scenario import Split, splits_from_folds


def fold_numbers(groups: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold for each row. Groups stay whole, and go largest first to the emptiest fold."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError("Cross-validation needs at least two instances, or two groups of them.")
    order = rng.permutation(len(sizes))
    if sizes.max() == 1:
        return (order % folds + 1)[group]

    largest_first = order[np.argsort(-sizes[order], kind="stable")]
    fold_of_group = np.empty(len(sizes), dtype=int)
    fold_sizes = np.zeros(folds)
    for index in largest_first:
        emptiest = fold_sizes.argmin()
        fold_of_group[index] = emptiest + 1
        fold_sizes[emptiest] += sizes[index]
    return fold_of_group[group]


def random_folds(groups: np.ndarray, folds: int, seed: int) -> tuple[Split, ...]:
    numbers = fold_numbers(groups, folds, np.random.default_rng(seed))
    return tuple(splits_from_folds(numbers))
