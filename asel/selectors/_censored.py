"""Censored runtimes, imputed by Schmee and Hahn's iteration (Technometrics 21, 1979)."""

from typing import Self

import numpy as np
from scipy.special import erfcx

from asel.common import InputError, check_integer
from asel.learners import Learner, kind_of, python_learner, seeded
from asel.selectors._base import Selector, Wrapper
from asel.selectors._baselines import Baseline
from asel.selectors._registry import named
from asel.selectors._training import train
from asel.task import PAR_FACTOR, Task

_SETTLED = 1e-3


def schmee_hahn(
    learner: Learner,
    features: np.ndarray,
    values: np.ndarray,
    censored: np.ndarray,
    ceiling: float,
    iterations: int,
) -> np.ndarray:
    """Refit, and move each censored value to the mean of the fitted normal above its bound, until it settles."""
    imputed = values.copy()
    for _ in range(iterations if censored.any() and not censored.all() else 0):
        mean = learner.fit(features, imputed).predict(features)
        deviation = max(np.sqrt(np.mean((imputed - mean) ** 2)), 1e-9)
        bound = (values - mean)[censored] / deviation
        expected = mean[censored] + deviation * np.sqrt(2 / np.pi) / erfcx(bound / np.sqrt(2))
        previous, imputed[censored] = imputed[censored], np.clip(expected, values[censored], ceiling)
        if np.abs(imputed[censored] - previous).max() < _SETTLED:
            break
    return imputed


@named("censored")
class Censored(Wrapper):
    """The model learns from estimates of how long failed runs would have taken, up to ten times the cutoff.

    Args:
        model: A selector.
        regressor: What makes the estimates. Default: least squares.
        iterations: How often it is refitted at most.
    """

    def __init__(self, model: Selector, regressor: Learner = None, iterations: int = 50) -> None:
        self.model = model
        self.regressor = regressor
        self.iterations = iterations

    def check_task(self, task: Task) -> None:
        check_integer("iterations", self.iterations, 1, 10_000)
        if task.cutoff is None or isinstance(self.model, Baseline):
            raise InputError("censored needs a learner, and runtimes with a cutoff. Leave the prefix out.")
        if self.regressor is not None and kind_of(self.regressor) != "regressor":
            raise InputError("censored needs a regressor, such as 'py.regr.lm'.")

    def fit(self, task: Task) -> Self:
        assert task.cutoff
        regressor = python_learner("regr.lm", {}) if self.regressor is None else self.regressor
        logs, ceiling = (
            np.log(np.maximum(task.performance, 1e-6 * task.cutoff)),
            np.log(PAR_FACTOR * task.cutoff),
        )
        imputed = [
            schmee_hahn(
                seeded(regressor, task.seed, index), task.features, values, failed, ceiling, self.iterations
            )
            for index, (values, failed) in enumerate(zip(logs.T, task.success.T == 0, strict=True))
        ]
        # An algorithm that never succeeds gives nothing to extrapolate from, and must not look best for it.
        estimates = np.exp(np.where(task.success.any(axis=0), np.column_stack(imputed), ceiling))
        self.policy_ = train(self.model, task.with_estimates(estimates))
        return self
