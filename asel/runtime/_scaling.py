"""The columns that a selector takes, and how they are imputed and scaled."""

from typing import NamedTuple

import numpy as np

from asel.runtime._parts import part


class Column(NamedTuple):
    """A numeric feature, or one level of a categorical one. The level "" stands for missing."""

    feature: str
    level: str | None = None

    def __str__(self) -> str:
        if self.level is None:
            return self.feature
        return f"{self.feature}={self.level or '?'}"


@part("scaling")
class Scaling:
    """Imputation and scaling to [-1, 1], as learned from training rows."""

    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray
    scales: bool = True

    @classmethod
    def learn(cls, raw: np.ndarray, fill: np.ndarray) -> "Scaling":
        imputed = np.where(np.isnan(raw), fill, raw)
        return cls(fill, imputed.min(axis=0), imputed.max(axis=0))

    def apply(self, raw: np.ndarray) -> np.ndarray:
        scaled = np.where(np.isnan(raw), self.fill, raw)
        if not self.scales:
            return np.ascontiguousarray(scaled)
        span = self.high - self.low
        # LLAMA's order of operations; any other rounds differently and moves a few trees' picks.
        scaled -= self.low
        scaled /= np.where(span == 0, 1, span)
        scaled *= 2
        scaled -= 1
        scaled[:, span == 0] = 0
        return np.ascontiguousarray(scaled)
