"""Choosing a presolving schedule to go before a selector. Times are in units of the cutoff.

The method is asel's own. From an empty schedule, it adds the slice that lowers PAR10 most for its time, or lengthens
one, while the gain is sure. Shorter slices run first. The selector's picks on the training rows must be out of sample.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from asel.runtime import Presolvers
from asel.selectors._rows import sampled_rows
from asel.task import PAR_FACTOR, Task

# The most that presolvers take together, and the lengths that a slice can have.
_BUDGET = 0.3
_SLICES = np.geomspace(1e-5, _BUDGET, 16)
_MOST_ROUNDS = 16
_MOST_ROWS = 4000
# Runtimes are blurred by this much on a log scale, so that no slice is cut to fit one instance.
_BLUR = 0.3
# Runs in the last half of the cutoff count as spread evenly over it, since too few end near it to tell.
_LATE = 0.5
# A slice must gain this many standard errors, and this share of the loss.
_ERRORS = 0.5
_LEAST_GAIN = 1e-3
# Slices compete by gain per time, with this much added to each so that the tiniest do not always win.
_OVERHEAD = 0.02
# These keep a logarithm's argument and a divisor from being 0, and rounding from breaking the budget.
_SHORTEST_RUN = 1e-12
_SLACK = 1e-9

# For each algorithm that presolves, the position of its length in `_SLICES`.
_Sizes = dict[int, int]


class _Presolved(NamedTuple):
    """For each instance, the chance that it is left and the expected time if it is not. `spent` is the whole length."""

    left: np.ndarray
    solved_time: np.ndarray
    spent: float


def _shortest_first(sizes: _Sizes) -> list[int]:
    return sorted(sizes, key=lambda algorithm: (sizes[algorithm], algorithm))


class _Planner:
    """`chances` holds, per training instance, how likely the selector is to pick each algorithm unseen."""

    def __init__(self, task: Task, chances: np.ndarray) -> None:
        assert task.cutoff
        rows = sampled_rows(task, _MOST_ROWS)
        self.chances = chances[rows]

        runs = task.runs[rows]
        in_time = runs.ok & (runs.values <= task.cutoff)
        times = np.where(in_time, runs.values / task.cutoff, np.inf)
        self.alone = np.minimum(times.min(axis=2), 1)
        # Sizes by instances by algorithms: the chance that a slice solves.
        log_times = np.log(np.maximum(times, _SHORTEST_RUN))
        self.solves = np.array([runs.mean(expit((np.log(length) - log_times) / _BLUR)) for length in _SLICES])

        outcome = task.take(rows).outcome
        self.success = outcome.success
        # The mean over the repetitions that succeed. Each of the others added one cutoff to the performance.
        solved_time = outcome.performance / task.cutoff - 1 + self.success
        self.picked_time = solved_time / np.maximum(self.success, _SLACK)

    def selector_loss(self, spent: float) -> np.ndarray:
        """Each instance's PAR10 if the selector starts after `spent`."""
        is_late = self.picked_time > 1 - _LATE
        in_time = np.where(is_late, 1 - spent / _LATE, 1) * self.success
        par10 = in_time * (self.picked_time + spent) + (1 - in_time) * PAR_FACTOR
        return (self.chances * par10).sum(axis=1)

    def run(self, sizes: _Sizes) -> _Presolved:
        left = np.ones(len(self.alone))
        solved_time = np.zeros(len(self.alone))
        spent = 0.0
        for algorithm in _shortest_first(sizes):
            size = sizes[algorithm]
            solves = self.solves[size, :, algorithm]
            ends = spent + np.minimum(self.alone[:, algorithm], _SLICES[size])
            solved_time += left * solves * ends
            left = left * (1 - solves)
            spent = spent + _SLICES[size]
        return _Presolved(left, solved_time, spent)

    def losses(self, sizes: _Sizes) -> np.ndarray:
        presolved = self.run(sizes)
        return presolved.solved_time + presolved.left * self.selector_loss(presolved.spent)

    def _loss_with_slice(self, size: int, spent: float, already: np.ndarray) -> np.ndarray:
        """Instances by algorithms. `already` is the chance that an algorithm's present slice solves."""
        length = _SLICES[size]
        # Given that the present slice has failed.
        solves = np.clip((self.solves[size] - already) / np.maximum(1 - already, _SLACK), 0, 1)
        ends = spent + np.minimum(self.alone, length)
        otherwise = self.selector_loss(spent + length)[:, None]
        return solves * ends + (1 - solves) * otherwise

    def best_addition(self, sizes: _Sizes) -> tuple[int, int] | None:
        """An algorithm and a size: a new slice, or a longer one for an algorithm that has one."""
        left, _, spent = self.run(sizes)
        now = self.selector_loss(spent)
        least_gain = _LEAST_GAIN * np.mean(left * now)
        already = np.zeros(self.alone.shape)
        for algorithm, size in sizes.items():
            already[:, algorithm] = self.solves[size, :, algorithm]

        merit = np.zeros((len(_SLICES), already.shape[1]))
        fits = spent + _SLICES <= _BUDGET * (1 + _SLACK)
        for size in np.flatnonzero(fits).tolist():
            gains = left[:, None] * (now[:, None] - self._loss_with_slice(size, spent, already))
            sure = gains.mean(axis=0) - _ERRORS * gains.std(axis=0) / np.sqrt(len(gains))
            merit[size] = np.where(sure > least_gain, sure, 0) / (_SLICES[size] + _OVERHEAD)
        # A slice can only grow.
        for algorithm, size in sizes.items():
            merit[: size + 1, algorithm] = 0

        if not merit.max() > 0:
            return None
        best_size, best_algorithm = np.unravel_index(merit.argmax(), merit.shape)
        return int(best_algorithm), int(best_size)


def plan_presolvers(task: Task, chances: np.ndarray) -> tuple[Presolvers, np.ndarray]:
    """Add slices greedily, by gain per time.

    Args:
        task: The training rows, with the steps that the selector pays for.
        chances: Instances by algorithms: how likely the selector is to pick each, had it not seen the instance.

    Returns:
        The presolvers, shortest first, and the loss per instance that they are expected to leave, in cutoffs.
    """
    assert task.cutoff
    planner = _Planner(task, chances)
    sizes: _Sizes = {}
    for _ in range(_MOST_ROUNDS):
        addition = planner.best_addition(sizes)
        if addition is None:
            break
        algorithm, size = addition
        sizes[algorithm] = size

    presolvers = []
    for algorithm in _shortest_first(sizes):
        seconds = _SLICES[sizes[algorithm]] * task.cutoff
        presolvers.append((task.algorithms[algorithm], float(f"{seconds:.3g}")))
    return tuple(presolvers), planner.losses(sizes)
