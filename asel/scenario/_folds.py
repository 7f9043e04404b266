"""The one maker of folds."""

import numpy as np

from asel.common import InputError
from asel.scenario._data import Split, splits_from_folds


def to_emptiest_folds(sizes: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """A fold, from 1, for each group of these sizes in turn. `filled` has the rows that each fold has already."""
    filled = filled.copy()
    folds = np.empty(len(sizes), dtype=int)
    for index, size in enumerate(sizes):
        emptiest = filled.argmin()
        folds[index] = emptiest + 1
        filled[emptiest] += size
    return folds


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
    fold_of_group[largest_first] = to_emptiest_folds(sizes[largest_first], np.zeros(folds))
    return fold_of_group[group]


def random_folds(groups: np.ndarray, folds: int, seed: int) -> tuple[Split, ...]:
    numbers = fold_numbers(groups, folds, np.random.default_rng(seed))
    return tuple(splits_from_folds(numbers))
