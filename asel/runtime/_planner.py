"""Schedules for instances that are known only as weights on the training rows. Times are in cutoffs.

A training runtime t is blurred: within s seconds it fails with the chance 1 / (1 + (s / t) ** (1 / blur)).
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from asel.runtime._constants import FAILURE_WEIGHT, LEAST_REST, SHORT_SLOT, SLOT_SHARES, Caution
from asel.runtime._schedules import CoreSlots, Slot

# These keep the chances defined for a run that never ends, and for one that takes no time.
_NEVER = 1e6
_LEAST_HARDNESS = 1e-30
_DECIMALS_COMPARED = 10


def _first_largest(values: np.ndarray) -> np.ndarray:
    """Rounded, so that the instances that are planned together cannot decide a tie."""
    return values.reshape(len(values), -1).round(_DECIMALS_COMPARED).argmax(axis=1)


class Failures:
    """The chance that a run fails in a given time, after the presolvers have. `presolved` has each algorithm's slice."""

    # Without it, every run that has a time does end.
    _ends_at_all: np.ndarray | None = None

    def __init__(
        self, times: np.ndarray, presolved: np.ndarray, blur: float, chances: np.ndarray | None = None
    ) -> None:
        """With `chances`, a run takes its time only that often, and otherwise never ends."""
        self._power = 1 / blur
        self._hardness = np.minimum(times, _NEVER).T ** self._power + _LEAST_HARDNESS
        presolving_effort = presolved[:, None] ** self._power
        self._before = self._hardness / (self._hardness + presolving_effort)
        if chances is not None:
            self._ends_at_all = chances.T
            self._before = 1 - self._ends_at_all + self._ends_at_all * self._before
        self.left_by_presolvers = self._before.prod(axis=0)

    def of(self, algorithms: np.ndarray | slice, seconds: np.ndarray | float) -> np.ndarray:
        """A row for each of these algorithms, with its own time or with one for all.

        A matrix of times gives such rows for each of its own.
        """
        hardness = self._hardness[algorithms]
        effort = np.maximum(np.asarray(seconds)[..., None], 0) ** self._power
        fails = hardness / (hardness + effort)
        if self._ends_at_all is not None:
            ends = self._ends_at_all[algorithms]
            fails = 1 - ends + ends * fails
        # An algorithm that has failed as a presolver is the likelier to fail again.
        return np.minimum(1, fails / self._before[algorithms])

    def of_all(self, seconds: float) -> np.ndarray:
        """Algorithms by training rows."""
        return self.of(slice(None), seconds)

    @cached_property
    def _in_slots(self) -> dict[float, np.ndarray]:
        return {}

    def in_slots(self, budget: float) -> np.ndarray:
        """The lengths that a slot can have, by algorithms by training rows. Every plan needs them."""
        if budget not in self._in_slots:
            self._in_slots[budget] = np.array([self.of_all(length) for length in SLOT_SHARES * budget])
        return self._in_slots[budget]


def failures_of(
    means: np.ndarray, solved: np.ndarray, presolved: np.ndarray, blur: float, has_estimates: bool
) -> Failures:
    """From each run's mean time, in which a failure counts as 1, and how often it succeeds."""
    if not has_estimates:
        return Failures(np.where(solved == 1, means, np.inf), presolved, blur)
    if_solved = np.maximum(means - (1 - solved), 0) / np.maximum(solved, _LEAST_HARDNESS)
    return Failures(np.where(solved > 0, if_solved, np.inf), presolved, blur, chances=solved)


def _best_complement(
    weights: np.ndarray, losses: np.ndarray, fails: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """For each instance, the algorithm that does best beside `others`, which has a column for each other core."""
    reached = losses[others].min(axis=1)
    costs = np.column_stack([(weights * np.minimum(reached, own)).sum(axis=1) for own in losses])
    left_by_others = weights * fails[others].prod(axis=1)
    costs += FAILURE_WEIGHT * left_by_others @ fails.T
    np.put_along_axis(costs, others, np.inf, axis=1)
    return _first_largest(-costs)


def covering(
    weights: np.ndarray, losses: np.ndarray, fails: np.ndarray, first: np.ndarray, cores: int
) -> np.ndarray:
    """An algorithm for each instance and core. Each in turn becomes the one that best covers the others' failures.

    `losses` and `fails` are algorithms by training rows.
    """
    chosen = np.repeat(first[:, None], cores, axis=1)
    if cores == 1:
        return chosen
    # The further cores are filled, and then every core is chosen once more.
    for core in [*range(1, cores), *range(cores)]:
        others = np.delete(chosen, core, axis=1)
        chosen[:, core] = _best_complement(weights, losses, fails, others)
    return chosen


def _sure_gain(now: np.ndarray, shortened: np.ndarray, fails: np.ndarray, errors: float) -> np.ndarray:
    """Lengths by instances by algorithms: how much a slot raises the chance of solving, less some standard errors.

    Args:
        now: Instances by training rows: the weight that the plan leaves unsolved.
        shortened: The same for each length, once the main algorithm has given up the slot's time.
        fails: Lengths by training rows by algorithms: the chance of failing in the slot.
        errors: How many standard errors.
    """
    gain = now.sum(axis=1, keepdims=True) - shortened @ fails
    if errors:
        # The sum of (now - shortened * fails) ** 2 over the training rows, multiplied out.
        squares = (now**2).sum(axis=1, keepdims=True) - 2 * (now * shortened) @ fails
        squares += shortened**2 @ fails**2
        gain -= errors * np.sqrt(np.maximum(squares, 0))
    return gain


class _Turn(NamedTuple):
    length: float
    algorithm: int


class Plans:
    """Each core runs its main algorithm for `rest`, and gives slots to others while those gain enough."""

    def __init__(
        self, weights: np.ndarray, mains: np.ndarray, failures: Failures, width: int, budget: float
    ) -> None:
        self._mains = mains
        self._failures = failures
        self._budget = budget
        self._lengths = SLOT_SHARES * budget
        self._slot_fails = failures.in_slots(budget)

        # The weight of each training row that the slots so far leave unsolved.
        self._left = weights.copy()
        self._rest = np.full(mains.shape, budget)
        self._slots_by_row_and_core: dict[tuple[int, int], list[_Turn]] = {}
        self._is_used = np.zeros((len(mains), width), dtype=bool)
        np.put_along_axis(self._is_used, mains, True, axis=1)

    def _gains(self, rows: np.ndarray, caution: Caution) -> np.ndarray:
        """Instances by cores by lengths by algorithms."""
        mains = self._mains[rows].T
        rest = self._rest[rows].T
        left = self._left[rows]
        is_unused = ~self._is_used[rows]
        cores = range(len(mains))
        main_fails = np.array([self._failures.of(mains[core], rest[core]) for core in cores])
        now = left * main_fails.prod(axis=0)

        gains = np.empty((len(rows), len(cores), len(self._lengths), is_unused.shape[1]))
        for core in cores:
            left_by_others = left * np.delete(main_fails, core, axis=0).prod(axis=0)
            shorter_rests = rest[core] - self._lengths[:, None]
            shortened = left_by_others * self._failures.of(mains[core], shorter_rests)
            gain = _sure_gain(now, shortened, self._slot_fails.swapaxes(1, 2), caution.errors)
            fits = shorter_rests > LEAST_REST * self._budget
            gains[:, core] = np.where(fits[..., None] & is_unused, gain, 0).swapaxes(0, 1)
        return gains

    def _add(self, rows: np.ndarray, cores: np.ndarray, places: np.ndarray, algorithms: np.ndarray) -> None:
        """One slot for each row. `places` are positions among the lengths."""
        lengths = self._lengths[places]
        self._is_used[rows, algorithms] = True
        self._rest[rows, cores] -= lengths
        self._left[rows] *= self._slot_fails[places, algorithms]
        for row, core, length, algorithm in zip(rows, cores, lengths, algorithms, strict=True):
            slots = self._slots_by_row_and_core.setdefault((int(row), int(core)), [])
            slots.append(_Turn(float(length), int(algorithm)))

    def add_slots(self, caution: Caution, most: int) -> None:
        """Each instance gets its best slot again and again, until that gains too little."""
        rows = np.arange(len(self._mains))
        for _ in range(most):
            gains = self._gains(rows, caution)
            best = _first_largest(gains)
            best_gains = gains.reshape(len(rows), -1)[np.arange(len(rows)), best]
            pays = best_gains > caution.least_gain
            rows = rows[pays]
            if not len(rows):
                break
            cores, places, algorithms = np.unravel_index(best[pays], gains.shape[1:])
            self._add(rows, cores, places, algorithms)

    def _core(self, row: int, core: int, names: Sequence[str], cutoff: float) -> list[Slot]:
        """Short slots go before the main algorithm, and long ones after it. The last runs until the cutoff."""
        turns = sorted(self._slots_by_row_and_core.get((row, core), []))
        short_count = sum(turn.length < SHORT_SLOT for turn in turns)
        main = _Turn(float(self._rest[row, core]), int(self._mains[row, core]))
        turns.insert(short_count, main)

        slots: list[Slot] = []
        for turn in turns[:-1]:
            seconds = float(f"{turn.length * cutoff:.4g}")
            slots.append((names[turn.algorithm], seconds))
        slots.append((names[turns[-1].algorithm], None))
        return slots

    def schedules(self, names: Sequence[str], cutoff: float) -> list[CoreSlots]:
        count, cores = self._mains.shape
        schedules = []
        for row in range(count):
            schedules.append([self._core(row, core, names, cutoff) for core in range(cores)])
        return schedules
