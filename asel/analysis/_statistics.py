"""The tests and intervals behind `asel compare` and the report."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

RESAMPLES = 9999


def _blocks(total: int, width: int) -> Iterator[int]:
    size = max(1, 2_000_000 // width)
    return (min(size, total - start) for start in range(0, total, size))


def sign_flip_p(differences: np.ndarray, seed: int = 0, resamples: int = RESAMPLES) -> np.ndarray:
    """Two-sided paired permutation tests of the mean of each column."""
    rng, count = np.random.default_rng(seed), len(differences)
    observed = np.abs(differences.sum(axis=0)) - 1e-12 * np.abs(differences).sum(axis=0)
    extreme = sum(
        (
            np.abs((2.0 * rng.integers(2, size=(size, count), dtype=np.int8) - 1) @ differences) >= observed
        ).sum(axis=0)
        for size in _blocks(resamples, max(differences.shape))
    )
    return np.asarray((1 + extreme) / (1 + resamples))


def resampled_means(values: np.ndarray, seed: int = 0, resamples: int = 2000) -> np.ndarray:
    """The means of each column under the same bootstrap samples of rows."""
    rng, count = np.random.default_rng(seed), len(values)
    return np.array(
        [
            np.bincount(rng.integers(count, size=count), minlength=count) @ values / count
            for _ in range(resamples)
        ]
    )


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def friedman_p(ranks: np.ndarray) -> float:
    """`ranks` is scenarios by models. Ties are corrected for."""
    count, models = ranks.shape
    centred = ranks - (models + 1) / 2
    if not centred.any():
        return 1.0
    return float(
        stats.chi2.sf(
            (models - 1) * count**2 * (centred.mean(axis=0) ** 2).sum() / (centred**2).sum(), models - 1
        )
    )


def rank_difference_p(differences: np.ndarray, scenarios: int, models: int) -> np.ndarray:
    """For differences between mean ranks (Demšar, JMLR 7, 2006)."""
    return 2 * stats.norm.sf(np.abs(differences) / np.sqrt(models * (models + 1) / (6 * scenarios)))
