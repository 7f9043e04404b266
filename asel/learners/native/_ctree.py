"""Conditional inference trees (Hothorn, Hornik and Zeileis, 2006), with the defaults of R's party."""

from typing import Any, Self

import numpy as np
from scipy.special import chdtr

from asel.learners.native._common import Allowed, ProbabilisticClassifier, checked_weights, real, whole
from asel.learners.native._trees import Trees

_NO_VARIANCE = 1e-10
_SMALLEST_SHARE = 0.01


def _first_largest(values: np.ndarray) -> int:
    return int(np.argmax(values >= values.max() * (1 - 1e-12)))


class CtreeClassifier(ProbabilisticClassifier):
    """A node is split only if a permutation test finds the class to depend on a feature."""

    def __init__(
        self,
        mincriterion: float = 0.95,
        minsplit: int = 20,
        minbucket: int = 7,
        maxdepth: int = 0,
        testtype: str = "Bonferroni",
    ) -> None:
        self.mincriterion = mincriterion
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.maxdepth = maxdepth
        self.testtype = testtype

    def _allowed(self) -> dict[str, Allowed]:
        sizes = {"minsplit": whole(1), "minbucket": whole(1), "maxdepth": whole(0)}
        return {"mincriterion": real(0, 1), "testtype": ("Bonferroni", "Univariate"), **sizes}

    def _dependent_feature(self, x: np.ndarray, classes: np.ndarray) -> int | None:
        """`classes` holds each row's weight in its class's column."""
        weights, totals = classes.sum(axis=1), classes.sum(axis=0)
        total = totals.sum()
        centred = x - weights @ x / total
        spread = weights @ centred**2
        # For one numeric feature the paper's quadratic form reduces to a one-way analysis of variance.
        between = ((centred.T @ classes) ** 2 / totals).sum(axis=1)
        statistics = np.where(
            spread > _NO_VARIANCE, (total - 1) * between / np.maximum(spread, _NO_VARIANCE), 0
        )
        feature = _first_largest(statistics)
        tests = x.shape[1] if self.testtype == "Bonferroni" else 1
        return feature if chdtr(len(totals) - 1, statistics[feature]) ** tests > self.mincriterion else None

    def _threshold(self, values: np.ndarray, classes: np.ndarray) -> float | None:
        order = np.argsort(values, kind="stable")
        values, below = values[order], np.cumsum(classes[order], axis=0)
        total = below[-1].sum()
        shares, sizes = below[-1] / total, below.sum(axis=1)
        smallest = max(self.minbucket, _SMALLEST_SHARE * total)
        cuts = np.flatnonzero((np.diff(values) > 0) & (np.minimum(sizes, total - sizes)[:-1] >= smallest))
        if not len(cuts):
            return None
        size = sizes[cuts, None]
        standardised = (below[cuts] - size * shares) ** 2 / (size * (total - size) * shares * (1 - shares))
        return values[cuts[_first_largest(standardised.max(axis=1))]]

    def _split(self, x: np.ndarray, classes: np.ndarray) -> tuple[int, float] | None:
        classes = classes[:, classes.any(axis=0)]
        if classes.shape[1] < 2 or classes.sum() < self.minsplit:
            return None
        feature = self._dependent_feature(x, classes)
        threshold = None if feature is None else self._threshold(x[:, feature], classes)
        return None if feature is None or threshold is None else (feature, threshold)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        x, classes = self._training_rows(X, y)
        classes *= checked_weights(sample_weight, len(x))[:, None]
        nodes = [(np.flatnonzero(classes.any(axis=1)), 0)]
        splits, totals = [], []
        for rows, depth in nodes:
            split = None if 0 < self.maxdepth <= depth else self._split(x[rows], classes[rows])
            splits.append((*split, len(nodes)) if split else (-1, 0.0, 0))
            totals.append(classes[rows].sum(axis=0))
            if split:
                goes_left = x[rows, split[0]] <= split[1]
                nodes += [(rows[goes_left], depth + 1), (rows[~goes_left], depth + 1)]
        feature, threshold, left = np.array(splits).T
        self.trees_ = Trees(
            np.zeros(1, np.int32), feature.astype(np.int32), threshold.copy(), left.astype(np.int32)
        )
        self.values_ = np.array(totals)
        return self

    def _merit(self, x: np.ndarray) -> np.ndarray:
        return self.trees_.mean(x, self.values_)
