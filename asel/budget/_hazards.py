"""How likely each unknown run is to succeed within a given time. Times are in cutoffs.

This is a survival model with gamma frailties. Each algorithm has a hazard: the rate at which its runs succeed, on a
logarithmic scale of time. Each run multiplies that by a factor, which is the ratio of observed to expected successes
of the algorithm on neighbouring instances, and then of similar algorithms on the instance itself. A capped run
counts for as long as it ran, and an unmeasured one not at all, so neither is taken for a timeout.
"""

from typing import NamedTuple, Self

import numpy as np

from asel.budget._neighbours import Neighbours
from asel.task import Runs

# The hazard is constant within each of these bands of time. The first ends where a tenth of the successes have.
_BANDS = 14
_FIRST_BAND_QUANTILE = 0.1
_FIRST_BAND_RANGE = (1e-6, 0.01)
# A band without evidence keeps the hazard of the band before it, which counts as this many successes.
_FIRST_HAZARD = 0.1
_CARRIED_SUCCESSES = 3
# An algorithm's lead in one band fades by a factor of e over this distance in log time.
_MEMORY = 1.5
# Each ratio of observed to expected successes is drawn toward 1 by this much evidence.
_NEIGHBOURS_PRIOR = 0.1
_INSTANCE_PRIOR = 1.0
_ALGORITHM_PRIOR = 1.0
# The other runs on an instance count together as at most this many independent ones.
_MOST_WITNESSES = 3
# The hazards and the runs' own frailties depend on each other, and are fitted in turn.
_REFITS = 4


class Evidence(NamedTuple):
    """Instances by algorithms: how long each run is known to have gone on, and whether it then succeeded."""

    times: np.ndarray
    solved: np.ndarray

    @classmethod
    def of(cls, runs: Runs, cutoff: float) -> Self:
        """For runs without repetitions. One that failed would not have succeeded by the cutoff."""
        solved = runs.ok & (runs.values <= cutoff)
        seconds = np.select([solved, runs.unknown, runs.present], [runs.values, runs.limits, cutoff], 0)
        return cls(seconds[:, :, 0] / cutoff, solved[:, :, 0])


class _TimeScale:
    """Turns a time into a place among the bands, from 0 to their number."""

    def __init__(self, evidence: Evidence) -> None:
        successes = evidence.times[evidence.solved]
        first = np.quantile(successes, _FIRST_BAND_QUANTILE) if successes.size else 1
        self.first = float(np.clip(first, *_FIRST_BAND_RANGE))
        self.band_width = -np.log(self.first) / (_BANDS - 1)

    def place(self, times: np.ndarray | float) -> np.ndarray:
        in_first = np.divide(times, self.first)
        beyond = 1 + np.log(np.maximum(in_first, 1)) / self.band_width
        return np.minimum(np.where(in_first > 1, beyond, in_first), _BANDS)


def _pooled_hazards(successes: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    """By band, over all algorithms."""
    hazards = np.empty(_BANDS)
    last = _FIRST_HAZARD
    for band in range(_BANDS):
        last = (successes[band] + _CARRIED_SUCCESSES) / (exposures[band] + _CARRIED_SUCCESSES / last)
        hazards[band] = last
    return hazards


def _cumulative_hazards(
    places: np.ndarray, solved: np.ndarray, factors: np.ndarray, band_width: float
) -> np.ndarray:
    """Algorithms by the ends of the bands."""
    ending_band = np.clip(np.ceil(places) - 1, 0, _BANDS - 1)
    successes = np.column_stack([(solved & (ending_band == band)).sum(axis=0) for band in range(_BANDS)])
    exposures = np.column_stack(
        [(factors * np.clip(places - band, 0, 1)).sum(axis=0) for band in range(_BANDS)]
    )
    pooled = _pooled_hazards(successes.sum(axis=0), exposures.sum(axis=0))

    distances = np.abs(np.arange(_BANDS)[:, None] - np.arange(_BANDS)) * band_width
    nearness = np.exp(-distances / _MEMORY)
    expected = exposures * pooled
    leads = (successes @ nearness + _ALGORITHM_PRIOR) / (expected @ nearness + _ALGORITHM_PRIOR)
    # Beyond what was seen, an algorithm keeps the lead that it had last.
    last_seen = np.flatnonzero(expected.sum(axis=0) > 1).max(initial=0)
    leads[:, last_seen:] = leads[:, [last_seen]]
    return np.pad(np.cumsum(pooled * leads, axis=1), ((0, 0), (1, 0)))


def _at(cumulative: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The cumulative hazard at places whose last axis is the algorithms."""
    band = np.minimum(places.astype(int), _BANDS - 1)
    algorithms = np.arange(len(cumulative))
    start, end = cumulative[algorithms, band], cumulative[algorithms, band + 1]
    return start + (places - band) * (end - start)


def _deviances(solved: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """How much sooner or later than usual each run ended, on a scale without long tails."""
    surplus = solved - expected
    squares = -2 * (surplus + solved * np.log(np.maximum(expected, 1e-9)))
    return np.sign(surplus) * np.sqrt(np.maximum(squares, 0))


def _witness_weights(solved: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Algorithms by algorithms: how much one's run on an instance says about another's."""
    residuals = (solved - expected) / np.sqrt(expected + 0.5)
    residuals -= residuals.mean(axis=0)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1e-9)
    weights = np.maximum(residuals.T @ residuals, 0)
    np.fill_diagonal(weights, 0)
    return weights / np.maximum(weights.sum(axis=0) / _MOST_WITNESSES, 1)


def _run_factors(solved: np.ndarray, expected: np.ndarray, neighbours: Neighbours) -> np.ndarray:
    near_solved, near_expected = neighbours.mean(solved), neighbours.mean(expected)
    ease = (near_solved.sum(axis=1) + _NEIGHBOURS_PRIOR) / (near_expected.sum(axis=1) + _NEIGHBOURS_PRIOR)
    by_neighbours = (near_solved + _NEIGHBOURS_PRIOR) / (near_expected + _NEIGHBOURS_PRIOR / ease[:, None])

    expected = expected * by_neighbours
    witnesses = _witness_weights(solved, expected)
    by_instance = (solved @ witnesses + _INSTANCE_PRIOR) / (expected @ witnesses + _INSTANCE_PRIOR)
    return by_neighbours * by_instance


class Hazards:
    """The fitted model.

    Args:
        evidence: What is known of the runs.
        features: As measured, with a row per instance.
    """

    def __init__(self, evidence: Evidence, features: np.ndarray, rng: np.random.Generator) -> None:
        self.scale = _TimeScale(evidence)
        solved = evidence.solved
        places = self.scale.place(evidence.times)
        # A success at once has still been exposed for a while.
        exposed = np.where(solved, np.maximum(places, 0.5), places)

        cumulative = _cumulative_hazards(exposed, solved, np.ones(solved.shape), self.scale.band_width)
        expected = _at(cumulative, exposed)
        self.neighbours = Neighbours(features, _deviances(solved, expected), exposed.max(axis=1) > 0, rng)
        self._factors = _run_factors(solved.astype(float), expected, self.neighbours)

        for _ in range(_REFITS):
            frailties = (1 + solved) / (1 + self._factors * _at(cumulative, exposed))
            cumulative = _cumulative_hazards(
                exposed, solved, self._factors * frailties, self.scale.band_width
            )
        self._cumulative = cumulative
        self._survived = self._factors * _at(cumulative, places)

    def chance(self, times: np.ndarray | float) -> np.ndarray:
        """Instances by algorithms: that a run succeeds within `times`, given how long it has gone on in vain."""
        hazard = self._factors * _at(self._cumulative, self.scale.place(times))
        return np.maximum(1 - (1 + self._survived) / (1 + hazard), 0)
