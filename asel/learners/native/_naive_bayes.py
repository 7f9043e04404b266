"""Gaussian naive Bayes, as R's e1071 has it."""

from typing import Any, Self

import numpy as np

from asel.learners.native._common import Allowed, ProbabilisticClassifier, real


class NaiveBayesClassifier(ProbabilisticClassifier):
    """A deviation or a density of at most `eps` becomes `threshold`.

    A class with one row has no deviation, and is never predicted. `laplace` smooths only factors, so it
    changes nothing here.
    """

    def __init__(self, laplace: float = 0, threshold: float = 0.001, eps: float = 0) -> None:
        self.laplace = laplace
        self.threshold = threshold
        self.eps = eps

    def _allowed(self) -> dict[str, Allowed]:
        return {"laplace": real(0), "threshold": real(1e-300), "eps": real(0)}

    def fit(self, X: Any, y: Any) -> Self:
        x, indicators = self._training_rows(X, y)
        groups = [x[column > 0] for column in indicators.T]
        self.counts_ = indicators.sum(axis=0)
        # About the first row, so that a constant feature's deviation is exactly 0.
        self.means_ = np.array([rows[0] + (rows - rows[0]).mean(axis=0) for rows in groups])
        self.deviations_ = np.array([(rows - rows[0]).std(axis=0, ddof=len(rows) > 1) for rows in groups])
        return self

    def _merit(self, x: np.ndarray) -> np.ndarray:
        logs = np.tile(np.log(self.counts_), (len(x), 1))
        deviations = np.where(self.deviations_ <= self.eps, self.threshold, self.deviations_)
        for label, (mean, deviation) in enumerate(zip(self.means_, deviations, strict=True)):
            # Densities, not their logarithms: R replaces one that underflows.
            with np.errstate(over="ignore", under="ignore"):
                density = np.exp(-0.5 * ((x - mean) / deviation) ** 2) / np.sqrt(2 * np.pi) / deviation
            logs[:, label] += np.log(np.where(density <= self.eps, self.threshold, density)).sum(axis=1)
        if (self.counts_ > 1).any():
            logs[:, self.counts_ == 1] = -np.inf
        return np.exp(logs - logs.max(axis=1, keepdims=True))
