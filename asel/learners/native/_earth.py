"""Multivariate adaptive regression splines, with the parameters and the pruning of R's earth."""

from typing import Any, Self

import numpy as np
from scipy.linalg import lapack

from asel.learners.native._common import Allowed, Regressor, real, whole
from asel.learners.native._mars import Factor, Limits, forward_pass, gcv


def _backward_pass(columns: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, list[list[int]]]:
    """For each size, the least squared error found and the terms that give it.

    Terms are dropped one by one. As in Miller's "Subset Selection in Regression", every leading part of
    the terms that remain is a candidate too.
    """
    size = columns.shape[1]
    triangle: Any = np.linalg.qr(np.column_stack([columns, y]), mode="r")
    triangle = np.vstack([triangle, np.zeros((size + 1 - len(triangle), size + 1))])
    kept = list(range(size))
    errors, subsets = np.full(size, np.inf), [kept] * size
    while True:
        leading = np.cumsum(triangle[::-1, -1] ** 2)[-2::-1]
        for last in np.flatnonzero(leading < errors[: len(kept)] * (1 - 1e-10)):
            errors[last], subsets[last] = leading[last], kept[: last + 1]
        if len(kept) == 1:
            return errors, subsets
        inverse = lapack.dtrtri(triangle[:-1, :-1])[0]
        harm = (inverse @ triangle[:-1, -1]) ** 2 / np.einsum("ij,ij->i", inverse, inverse)
        dropped = 1 + int(harm[1:].argmin())
        kept = kept[:dropped] + kept[dropped + 1 :]
        triangle = np.linalg.qr(np.delete(triangle, dropped, axis=1), mode="r")


class EarthRegressor(Regressor):
    """With `degree` above 1 it follows the paper, and departs from earth's shortcuts."""

    def __init__(
        self,
        degree: int = 1,
        penalty: float | None = None,
        nk: int | None = None,
        thresh: float = 0.001,
        minspan: int = 0,
        endspan: int = 0,
        fast_k: int = 20,
        pmethod: str = "backward",
        nprune: int | None = None,
    ) -> None:
        self.degree = degree
        self.penalty = penalty
        self.nk = nk
        self.thresh = thresh
        self.minspan = minspan
        self.endspan = endspan
        self.fast_k = fast_k
        self.pmethod = pmethod
        self.nprune = nprune

    def _allowed(self) -> dict[str, Allowed]:
        return {
            "degree": whole(1, 10),
            "penalty": (*real(0), -1, None),
            "nk": (*whole(1, 1000), None),
            "thresh": real(0, 1),
            **dict.fromkeys(("minspan", "endspan", "fast_k"), whole(0)),
            "pmethod": ("backward", "none"),
            "nprune": (*whole(1), None),
        }

    def fit(self, X: Any, y: Any) -> Self:
        x, target = self._training_rows(X, y)
        penalty = (3 if self.degree > 1 else 2) if self.penalty is None else self.penalty
        nk = self.nk or min(200, max(20, 2 * x.shape[1])) + 1
        limits = Limits(self.degree, nk, self.thresh, self.minspan, self.endspan, self.fast_k, penalty)
        terms, columns = forward_pass(x, target, limits)
        errors, subsets = _backward_pass(columns, target)
        errors = errors[: self.nprune]
        scores = gcv(errors, np.arange(1, len(errors) + 1), len(x), penalty)
        chosen = subsets[int(scores.argmin()) if self.pmethod == "backward" else len(errors) - 1]
        self.coef_ = np.linalg.lstsq(columns[:, chosen], target)[0]
        # A row per factor: its term, feature, direction and knot.
        factors = [(index, *factor) for index, term in enumerate(chosen) for factor in terms[term]]
        self.factors_ = np.array(factors, dtype=float).reshape(-1, 4)
        return self

    def predict(self, X: Any) -> np.ndarray:
        x = self._new_rows(X)
        columns = np.ones((len(x), len(self.coef_)))
        for term, feature, direction, knot in self.factors_:
            columns[:, int(term)] *= Factor(int(feature), int(direction), knot).of(x)
        return columns @ self.coef_
