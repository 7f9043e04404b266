"""Ways to split instances into training and test rows."""

import numpy as np

from asel.errors import InputError
from asel.scenario._scenario import Split, splits_from_folds


def random_folds(count: int, folds: int, seed: int) -> tuple[Split, ...]:
    if count < 2:
        raise InputError("Cross-validation needs at least two instances.")
    return tuple(splits_from_folds(np.random.default_rng(seed).permutation(count) % folds + 1))
