"""95% intervals for a ratio of sums over independent units, such as a weighted mean or the gap closed.

PAR10 hangs on a few timeouts, and a plain bootstrap knows nothing of a timeout that the sample lacks. So each
bound is a Bayesian bootstrap's with one more unit, the least favourable to it (Gaffke's bound). For a rate of
failures that is Clopper and Pearson's interval.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asel.analysis._statistics import LEVEL, blocks

_DRAWS = 2000

Bounds = tuple[np.ndarray, np.ndarray]


class _Unit(NamedTuple):
    """The unit that is added for one bound, with a value for each column."""

    numerator: np.ndarray
    denominator: np.ndarray


def _extreme_unit(candidates: np.ndarray, denominators: np.ndarray, side: int) -> _Unit:
    """The candidate that pulls furthest to one side. The first candidates are the observed numerators."""
    estimates = candidates[0].sum(axis=0) / denominators.sum()
    numerators = side * (side * candidates).max(axis=0)
    pull = side * (numerators - estimates * denominators[:, None])
    rows = pull.argmax(axis=0)
    return _Unit(numerators[rows, np.arange(len(rows))], denominators[rows])


def _bounds(
    numerators: np.ndarray, denominators: np.ndarray, lowest: _Unit, highest: _Unit, seed: int
) -> Bounds:
    rng = np.random.default_rng(seed)
    tops, bottoms = [], []
    for size in blocks(_DRAWS, len(denominators)):
        weights = rng.standard_exponential((size, len(denominators)))
        tops.append(weights @ numerators)
        bottoms.append(weights @ denominators[:, None])
    added = rng.standard_exponential((_DRAWS, 1))

    def ratios(unit: _Unit) -> np.ndarray:
        return (np.vstack(tops) + added * unit.numerator) / (np.vstack(bottoms) + added * unit.denominator)

    # Each bound is one of the draws, so its sign is that of a numerator.
    low = np.quantile(ratios(lowest), LEVEL / 2, axis=0, method="lower")
    high = np.quantile(ratios(highest), 1 - LEVEL / 2, axis=0, method="higher")
    estimates = numerators.sum(axis=0) / denominators.sum()
    return np.minimum(low, estimates), np.maximum(high, estimates)


def ratio_intervals(
    numerators: np.ndarray, denominators: np.ndarray, alternatives: Sequence[np.ndarray], seed: int = 0
) -> Bounds:
    """The lower and upper bounds for each column of `numerators`, which has a row per unit.

    `alternatives` are other numerators that each unit could have had. The added unit may be one of those.
    """
    candidates = np.stack(np.broadcast_arrays(numerators, *alternatives))
    lowest = _extreme_unit(candidates, denominators, -1)
    highest = _extreme_unit(candidates, denominators, 1)
    return _bounds(numerators, denominators, lowest, highest, seed)


def gain_intervals(
    gains: np.ndarray, denominators: np.ndarray, alternatives: Sequence[np.ndarray], seed: int = 0
) -> Bounds:
    """As `ratio_intervals`, but the denominators have no say in which side of 0 a bound lies on.

    So a gain per instance and the same gain as a share of the gap are one interval on two scales.
    """
    candidates = np.stack(np.broadcast_arrays(gains, *alternatives))
    lowest = _Unit(candidates.min(axis=(0, 1)), _extreme_unit(candidates, denominators, -1).denominator)
    highest = _Unit(candidates.max(axis=(0, 1)), _extreme_unit(candidates, denominators, 1).denominator)
    return _bounds(gains, denominators, lowest, highest, seed)
