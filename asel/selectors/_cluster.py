"""The family `cluster`: each cluster of instances gets the algorithm that does best in it."""

from typing import Self

import numpy as np
from sklearn.base import clone

from asel.common import FitError, InputError, check_choice, check_integer
from asel.learners import Learner, cluster_count, seeded, with_cluster_count
from asel.runtime import ByCluster
from asel.selectors._base import LearnerSelector
from asel.selectors._registry import named
from asel.task import Task, column_means, follows_llama


@named("cluster")
class Cluster(LearnerSelector):
    """Each cluster gets the algorithm that does best in it.

    Args:
        learner: A clusterer that can predict.
        best_by: "performance", "count" or "successes".
        clusters: How many. None means one per algorithm, and False leaves the choice to the learner.
    """

    kind = "clusterer"

    def __init__(self, learner: Learner, best_by: str = "performance", clusters: int | None = None) -> None:
        super().__init__(learner)
        self.best_by = best_by
        self.clusters = clusters

    def check_task(self, task: Task) -> None:
        super().check_task(task)
        check_choice("best_by", self.best_by, ("performance", "count", "successes"))
        if self.clusters is not None and self.clusters is not False:
            check_integer("clusters", self.clusters, 1)
            asked = with_cluster_count(clone(self.learner), self.clusters)
            if cluster_count(asked) != self.clusters:
                raise InputError(
                    f"clusters={self.clusters} cannot be set: the learner has no such option, or has its own value."
                )

    def fit(self, task: Task) -> Self:
        learner = seeded(self.learner, task.seed)
        if self.clusters or (self.clusters is None and not follows_llama(task)):
            learner = with_cluster_count(learner, self.clusters or len(task.algorithms))
        learner = learner.fit(task.features)
        members = learner.predict(task.features)
        merit = self._merit(task)
        # A negative number means no cluster.
        clusters = np.unique(members[members >= 0])
        if not len(clusters):
            raise FitError("the clusterer put no training instance in any cluster")
        # The last row serves an instance in no cluster, or in one that has no training rows.
        groups = [members == cluster for cluster in clusters] + [np.ones(len(members), dtype=bool)]
        tally = (lambda rows: rows.sum(axis=0)) if self.best_by == "count" else column_means
        self.rule_ = ByCluster(learner, clusters, np.array([tally(merit[group]) for group in groups]))
        return self

    def _merit(self, task: Task) -> np.ndarray:
        if self.best_by == "count":
            return ((task.loss == task.loss.min(axis=1, keepdims=True)) & (task.success > 0)).astype(float)
        return task.success if self.best_by == "successes" else -task.loss
