"""Which runs to attempt next, and for how long, within a budget of CPU time.

1. A pilot finds a limit within which some runs succeed.
2. The opening gives every algorithm that short limit on as many instances as a third of the budget pays for.
3. Each later round refits the survival model, and raises the limits of the runs that promise most for their cost:
   those of the algorithms that lead among an instance's neighbours, above all where it is still unsolved. Weak
   algorithms get no more time, which is how they are dropped. Each first gets a few longer attempts, since it may
   only be slow to start.

The planner sees features and its own attempts, and nothing else. It keeps no state beside the ledger, so it can
continue from any attempts and with any budget.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asel.budget._estimates import trusted_chance
from asel.budget._hazards import Evidence, Hazards
from asel.budget._ledger import Ledger
from asel.task import Status

# Shares of the budget.
_PILOT = 0.05
_OPENING = 1 / 3
# The pilot tries at most this many runs at each limit, until this share of them ends.
_PILOT_RUNS = 100
_ENOUGH_ENDED = 0.05
# In cutoffs. No attempt is shorter, since its start would be all that is measured.
_SHORTEST = 1e-3
# A second attempt pays again from 0, so limits grow in large steps, and one near the cutoff goes all the way.
_GROWTH = 6
_NEAR_CUTOFF = 0.5

_ROUNDS = 5
# A round ends when this much of its share is spent.
_NEARLY = 0.98
# An algorithm contends for an instance if its neighbours' chance of being solved is within about this of the best.
_CONTENDING = 0.08
# What the other algorithms still count for, and what all instances count for beside the neighbours.
_OUTSIDER = 0.02
_ALL_INSTANCES = 0.1
# The part of an algorithm's merit that is speed, which decides among those that solve alike.
_SPEED = 0.2
# On an instance that is solved, another success adds less.
_ALREADY_SOLVED = 0.3
# Promise is divided by this power of the limit. At 1, short attempts would take everything, and the instances that
# decide PAR10 would stay unknown.
_COST_POWER = 0.5
# Noise on the logarithm of the promise, so that near ties do not all go to one algorithm.
_JITTER = 0.2
# Every algorithm gets this many attempts above the usual limit, as far as this share of each round pays for them.
_SECOND_CHANCES = 5
_SECOND_CHANCES_SHARE = 0.1
# The model is slow to believe in an algorithm that failed all its short attempts. So a late success earns it further
# attempts whatever the model says, and a late failure loses more.
_EARNED, _LOST = 3, 6


class Batch(NamedTuple):
    """Attempts that can run in any order, or at once: each one's instance, algorithm and seconds."""

    rows: np.ndarray
    algorithms: np.ndarray
    limits: np.ndarray

    def part(self, which: slice | np.ndarray) -> "Batch":
        return Batch(self.rows[which], self.algorithms[which], self.limits[which])


@dataclass(frozen=True)
class _Planner:
    ledger: Ledger
    features: np.ndarray
    budget: float
    overshoot: float
    rng: np.random.Generator

    def _rounded(self, limits: np.ndarray | float) -> np.ndarray:
        return np.where(limits > _NEAR_CUTOFF * self.ledger.cutoff, self.ledger.cutoff, limits)

    def _affordable(self, wanted: Batch, until: float) -> Iterator[Batch]:
        """The wanted attempts in their order, until that much is spent. Even at its limits, a batch fits."""
        while self.ledger.spent < _NEARLY * until:
            # The slack keeps rounding in a sum of attempts from passing the budget.
            left = self.budget * (1 - 1e-12) - self.ledger.spent
            fits = wanted.limits + self.overshoot <= left
            if not fits.all():
                wanted = wanted.part(fits)
            if not len(wanted.limits):
                return
            worst_cases = np.cumsum(wanted.limits + self.overshoot)
            count = max(
                1, int(np.searchsorted(worst_cases, min(left, until - self.ledger.spent), side="right"))
            )
            yield wanted.part(slice(count))
            wanted = wanted.part(slice(count, None))

    def _at_one_limit(self, cells: np.ndarray, limit: float) -> Batch:
        """Those of the runs at these flat positions for which the limit is worth a further attempt."""
        is_worth_it = self.ledger.is_open.flat[cells] & (self.ledger.limits.flat[cells] <= limit / 2)
        rows, algorithms = np.divmod(cells[is_worth_it], self.ledger.status.shape[1])
        return Batch(rows, algorithms, np.full(len(rows), limit))

    def opening(self, shortest: float) -> Iterator[Batch]:
        ledger = self.ledger
        height, width = ledger.status.shape
        row_by_row = (self.rng.permutation(height)[:, None] * width + self.rng.permutation(width)).ravel()
        if self.budget - ledger.spent >= ledger.is_open.sum() * (ledger.cutoff + self.overshoot):
            yield from self._affordable(self._at_one_limit(row_by_row, ledger.cutoff), np.inf)
            return

        limit = float(self._rounded(max(_OPENING * self.budget / row_by_row.size, shortest)))
        sample = self.rng.permutation(row_by_row.size)[:_PILOT_RUNS]
        while limit < ledger.cutoff:
            yield from self._affordable(self._at_one_limit(sample, limit), _PILOT * self.budget)
            has_ended = ~ledger.is_open.flat[sample]
            was_tried = has_ended | (ledger.limits.flat[sample] > limit / 2)
            ended_in_time = has_ended & (ledger.seconds.flat[sample] <= limit)
            if ended_in_time.sum() >= _ENOUGH_ENDED * was_tried.sum():
                break
            limit = float(self._rounded(_GROWTH * limit))
        yield from self._affordable(self._at_one_limit(row_by_row, limit), _OPENING * self.budget)

    def _contending(self, hazards: Hazards, evidence: Evidence, usual_limit: float) -> np.ndarray:
        """Instances by algorithms: near 1 for an algorithm that a selector might choose there."""
        is_open, is_capped = self.ledger.is_open, self.ledger.status == Status.CAPPED

        def solves_within(time: float) -> np.ndarray:
            known = evidence.solved & (evidence.times <= time)
            return np.where(is_open, trusted_chance(hazards, is_capped, time), known)

        merit = (1 - _SPEED) * solves_within(1.0) + _SPEED * solves_within(usual_limit)
        nearby = (1 - _ALL_INSTANCES) * hazards.neighbours.mean(merit) + _ALL_INSTANCES * merit.mean(axis=0)
        behind = nearby.max(axis=1, keepdims=True) - nearby
        return np.exp(-behind / _CONTENDING) + _OUTSIDER

    def _with_second_chances_first(self, wanted: Batch, usual_limit: float) -> Batch:
        ledger = self.ledger
        ran_long = ledger.limits > 2 * usual_limit
        is_solved = ledger.status == Status.OK
        late_successes = (ran_long & is_solved & (ledger.seconds > usual_limit)).sum(axis=0)
        earned = _EARNED * late_successes - _LOST * (ran_long & ~is_solved).sum(axis=0)

        # Each attempt's place among those of its algorithm.
        turns = np.empty(len(wanted.limits), dtype=int)
        for algorithm in range(len(earned)):
            own = np.flatnonzero(wanted.algorithms == algorithm)
            turns[own] = np.arange(len(own))
        is_first = turns < earned[wanted.algorithms]

        turns += ran_long.sum(axis=0)[wanted.algorithms]
        owed = np.flatnonzero(turns < _SECOND_CHANCES)
        owed = owed[np.argsort(turns[owed], kind="stable")]
        allowance = _SECOND_CHANCES_SHARE * self.budget * (1 - _OPENING) / _ROUNDS
        # The last one may pass the allowance, or a small budget would give no second chance at all.
        is_first[owed[np.cumsum(wanted.limits[owed]) - wanted.limits[owed] < allowance]] = True
        return wanted.part(np.argsort(~is_first, kind="stable"))

    def _most_promising(self, shortest: float) -> Batch:
        """A further attempt at every open run, the best first."""
        ledger = self.ledger
        evidence = Evidence.of(ledger.runs(), ledger.cutoff)
        hazards = Hazards(evidence, self.features, self.rng)
        tried = ledger.limits[ledger.limits > 0]
        usual_limit = float(np.median(tried)) if tried.size else shortest
        raised = _GROWTH * np.where(ledger.limits > 0, ledger.limits, usual_limit)
        limits = self._rounded(np.maximum(raised, shortest))

        promise = self._contending(hazards, evidence, usual_limit / ledger.cutoff)
        promise *= hazards.chance(limits / ledger.cutoff)
        promise[evidence.solved.any(axis=1)] *= _ALREADY_SOLVED
        promise *= np.exp(_JITTER * self.rng.normal(size=promise.shape)) / limits**_COST_POWER

        cells = np.flatnonzero(ledger.is_open)
        cells = cells[np.argsort(-promise.flat[cells], kind="stable")]
        rows, algorithms = np.divmod(cells, promise.shape[1])
        return self._with_second_chances_first(Batch(rows, algorithms, limits.flat[cells]), usual_limit)

    def rounds(self, shortest: float) -> Iterator[Batch]:
        for share in np.linspace(_OPENING, 1, _ROUNDS + 1)[1:]:
            until = share * self.budget
            # With a large budget, a round can try every open run and still have time left.
            while self.ledger.is_open.any() and self.ledger.spent < _NEARLY * until:
                has_attempted = False
                for batch in self._affordable(self._most_promising(shortest), until):
                    has_attempted = True
                    yield batch
                if not has_attempted:
                    return


def plan(
    ledger: Ledger,
    features: np.ndarray,
    budget: float,
    seed: int,
    overshoot: float = 0.0,
    shortest: float = 0.0,
) -> Iterator[Batch]:
    """The attempts to make. Record each batch in the ledger before you take the next.

    Args:
        ledger: What is known, and what that cost.
        features: As measured, with a row per instance.
        budget: The CPU seconds that the ledger may come to.
        seed: Of the order in which instances are tried.
        overshoot: How far an attempt can run past its limit before it is stopped.
        shortest: The least limit that is worth an attempt.
    """
    planner = _Planner(ledger, features, budget, overshoot, np.random.default_rng(seed))
    shortest = max(shortest, _SHORTEST * ledger.cutoff)
    yield from planner.opening(shortest)
    yield from planner.rounds(shortest)


def progress(ledger: Ledger, algorithms: Sequence[str]) -> str:
    """What is known so far, in a line."""
    solved = ledger.status == Status.OK
    text = f"{solved.any(axis=1).sum()} of {len(solved)} instances solved, {(~ledger.is_open).mean():.0%} of runs known"
    if not solved.any():
        return text
    leader = int(solved.sum(axis=0).argmax())
    return f"{text}; {algorithms[leader]} has solved the most, {solved[:, leader].sum()}"
