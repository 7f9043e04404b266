"""Selectors and learners as a user would write them, and ways to try one."""

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

import asel
from asel.selectors import train
from tests.scenarios import task_of, write_scenario


class Plain(asel.Selector):
    def __init__(self, k=1):
        self.k = k

    def fit(self, task):
        self.means_ = task.loss.mean(axis=0)
        return self

    def scores(self, features):
        return np.tile(-self.k * self.means_, (len(features), 1))


class Planned(asel.Selector):
    takes_raw_features = True

    def __init__(self, slots=(("a", 10), ("b", None)), extra=None):
        self.slots = slots
        self.extra = extra

    def fit(self, task):
        self.steps_ = ["s1"]
        self.presolvers_ = [("b", 0.5)]
        self.width_ = len(task.algorithms)
        return self

    def _train(self):
        raise AssertionError("This is the user's own helper.")

    def scores(self, features):
        assert features.shape[1] == 1 and not (features < 0).any()
        return np.zeros((len(features), self.width_))

    def schedules(self, features):
        return [self.slots] * (len(features) + (self.extra or 0))


class Lowest(asel.Selector):
    def fit(self, task):
        self.mean_ = task.loss.mean(axis=0)
        return self

    def scores(self, features):
        return np.tile(-self.mean_, (len(features), 1))


class ByThreshold(ClusterMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def predict(self, X):
        return np.digitize(X[:, 0], [0, 2])


def task_with(tmp_path, rows, **options):
    runs = {f"i{n}": dict(zip("abc", row, strict=False)) for n, row in enumerate(rows)}
    return task_of(write_scenario(tmp_path / "s", runs, {f"i{n}": [n] for n in range(len(rows))}), **options)


def picked(selector, task, values):
    return "".join(
        task.algorithms[row[0]] for row in train(selector, task).rank(np.array(values, dtype=float)[:, None])
    )
