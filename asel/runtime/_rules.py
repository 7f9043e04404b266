"""The fitted forms of the families: how learners' predictions become a score for each algorithm.

`signals` are the predictions themselves, from which a combiner learns. `sign` is 1 if they are maximised, else -1.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from asel.runtime._parts import part
from asel.runtime._rule import Rule


def pairs_of(count: int) -> np.ndarray:
    return np.column_stack(np.triu_indices(count, 1))


def summed_differences(differences: np.ndarray, count: int) -> np.ndarray:
    """Each algorithm's predicted surplus over all others. In extended precision, so that ties fall as in R."""
    sums = np.zeros((len(differences), count), dtype=np.longdouble)
    for column, (first, second) in zip(differences.T, pairs_of(count), strict=True):
        sums[:, first] += column
        sums[:, second] -= column
    return sums.astype(float)


def crossed(features: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """Every instance beside every profile, one profile after another."""
    return np.hstack([np.tile(features, (len(profiles), 1)), np.repeat(profiles, len(features), axis=0)])


def _predictions(learners: Sequence[Any], features: np.ndarray) -> np.ndarray:
    return np.column_stack([np.empty((len(features), 0)), *(each.predict(features) for each in learners)])


@part("fixed")
class Fixed(Rule):
    """The same scores for every instance, and perhaps the same schedule."""

    merits: np.ndarray
    schedule: list[Any] | None = None
    experience: Any = None

    def scores(self, features: np.ndarray) -> np.ndarray:
        return np.tile(self.merits, (len(features), 1))

    def schedules(self, features: np.ndarray, seconds_left: np.ndarray) -> list[Any] | None:
        return None if self.schedule is None else [self.schedule] * len(features)


@part("votes")
class Votes(Rule):
    """A classifier's vote among `width` labels. Without a learner, it is for the one label seen in training."""

    learner: Any
    labels: np.ndarray
    width: int
    probabilities: bool = False

    def scores(self, features: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(features), self.width))
        if self.learner is None:
            votes[:, self.labels] = 1
        elif self.probabilities:
            votes[:, self.labels] = self.learner.predict_proba(features)
        else:
            votes[np.arange(len(features)), self.learner.predict(features)] = 1
        return votes


@part("pair-votes")
class PairVotes(Rule):
    voters: list[Votes]
    width: int

    def signals(self, features: np.ndarray) -> np.ndarray:
        return np.hstack([np.empty((len(features), 0)), *(voter.scores(features) for voter in self.voters)])

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.signals(features) @ np.eye(self.width)[pairs_of(self.width).ravel()]


@part("per-algorithm")
class PerAlgorithm(Rule):
    """The learners' columns side by side, one for each algorithm."""

    learners: list[Any]
    sign: int

    def signals(self, features: np.ndarray) -> np.ndarray:
        return _predictions(self.learners, features)

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.sign * self.signals(features)


@part("pair-differences")
class PairDifferences(Rule):
    learners: list[Any]
    sign: int
    width: int

    def signals(self, features: np.ndarray) -> np.ndarray:
        return _predictions(self.learners, features)

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.sign * summed_differences(self.signals(features), self.width)


@part("by-profile")
class ByProfile(Rule):
    """One regressor, which sees an instance beside the profile of each described algorithm, or of each pair."""

    learner: Any
    sign: int
    profiles: np.ndarray
    described: np.ndarray
    in_pairs: bool

    def signals(self, features: np.ndarray) -> np.ndarray:
        return self.learner.predict(crossed(features, self.profiles)).reshape(len(self.profiles), -1).T

    def scores(self, features: np.ndarray) -> np.ndarray:
        predicted = self.signals(features)
        if self.in_pairs:
            predicted = summed_differences(predicted, int(self.described.sum()))
        scores = np.full((len(features), len(self.described)), -np.inf)
        scores[:, self.described] = self.sign * predicted
        return scores


@part("by-cluster")
class ByCluster(Rule):
    """`merits` has a row for each of `clusters`, and a last one for an instance in none of them."""

    learner: Any
    clusters: np.ndarray
    merits: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        members = self.learner.predict(features)
        known = np.isin(members, self.clusters)
        return self.merits[np.where(known, np.searchsorted(self.clusters, members), -1)]

    def signals(self, features: np.ndarray) -> np.ndarray:
        return np.eye(self.merits.shape[1])[self.scores(features).argmax(axis=1)]


@part("sum")
class Sum(Rule):
    members: list[Any]

    def scores(self, features: np.ndarray) -> np.ndarray:
        return np.sum([member.scores(features) for member in self.members], axis=0)


def signals_of(rule: Any, features: np.ndarray) -> np.ndarray:
    return getattr(rule, "signals", rule.scores)(features)


def beside_signals(
    features: np.ndarray, members: Sequence[Any], signals: Sequence[np.ndarray], expand: Any
) -> np.ndarray:
    """What a combiner sees. As in LLAMA, a classifier has columns only for the labels that it saw."""
    columns = []
    for member, own in zip(members, signals, strict=True):
        columns.append(own[:, member.labels] if isinstance(member, Votes) else own)
    predicted = np.hstack(columns)
    if expand == "differences":
        first, second = pairs_of(predicted.shape[1]).T
        return np.hstack([features, predicted, np.abs(predicted[:, first] - predicted[:, second])])
    return np.hstack([features, expand(predicted) if expand else predicted])


@part("stack")
class Stack(Rule):
    members: list[Any]
    combiner: Votes
    expand: Any = None

    def scores(self, features: np.ndarray) -> np.ndarray:
        signals = [signals_of(member, features) for member in self.members]
        return self.combiner.scores(beside_signals(features, self.members, signals, self.expand))
