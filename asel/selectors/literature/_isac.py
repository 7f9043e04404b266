"""ISAC (Kadioglu, Malitsky, Sellmann and Tierney, 2010), with G-means (Hamerly and Elkan, 2003)."""

from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import log_ndtr

from asel.common import check_integer, check_number
from asel.runtime import ByCluster, part
from asel.selectors._base import Selector, check_features
from asel.selectors._registry import named
from asel.task import Task

# Anderson and Darling's statistic at the level 0.0001.
_CRITICAL = 1.8692
_ITERATIONS = 100


def _nearest(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distances = cdist(points, centres)
    return distances.argmin(axis=1), distances.min(axis=1)


def _looks_normal(values: np.ndarray) -> bool:
    count = len(values)
    standard = np.sort((values - values.mean()) / values.std(ddof=1))
    tails = log_ndtr(standard) + log_ndtr(-standard[::-1])
    statistic = -count - np.mean((2 * np.arange(count) + 1) * tails)
    return bool(statistic * (1 + 4 / count - 25 / count**2) < _CRITICAL)


def _halves(points: np.ndarray) -> np.ndarray | None:
    """Each point's side under 2-means, unless they look normal along the line between the two centres."""
    centred = points - points.mean(axis=0)
    side = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(_ITERATIONS):
        if side.all() or not side.any():
            return None
        centres = np.array([points[~side].mean(axis=0), points[side].mean(axis=0)])
        side, before = _nearest(points, centres)[0] == 1, side
        if (side == before).all():
            break
    return None if _looks_normal(points @ (centres[1] - centres[0])) else side


def g_means(points: np.ndarray, min_size: int) -> np.ndarray:
    """The centres. The smallest cluster is shared out among the others until all have `min_size` points."""
    waiting, found = [points], []
    while waiting:
        cluster = waiting.pop()
        side = _halves(cluster) if len(cluster) > min_size else None
        if side is None:
            found.append(cluster.mean(axis=0))
        else:
            waiting += [cluster[side], cluster[~side]]
    centres = np.array(found)
    members = _nearest(points, centres)[0]
    while len(centres) > 1:
        sizes = np.bincount(members, minlength=len(centres))
        if sizes.min() >= min_size:
            break
        smallest = sizes.argmin()
        centres, is_moved = np.delete(centres, smallest, axis=0), members == smallest
        members -= members > smallest
        members[is_moved] = _nearest(points[is_moved], centres)[0]
    return centres


@part("isac")
class NearestCentre:
    """It predicts -1 for an instance beyond the radius of its nearest centre."""

    centres: np.ndarray
    radii: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        members, distances = _nearest(features, self.centres)
        return np.where(distances <= self.radii[members], members, -1)


@named("isac")
class Isac(Selector):
    """Each cluster gets its best algorithm, and an instance far from all the single best.

    Args:
        min_size: The fewest training instances in a cluster.
        deviations: An instance is far if its distance exceeds the cluster's mean by this many standard deviations.
    """

    def __init__(self, min_size: int = 10, deviations: float = 2.0) -> None:
        self.min_size = min_size
        self.deviations = deviations

    def check_task(self, task: Task) -> None:
        check_features(task)
        check_integer("min_size", self.min_size, 1)
        check_number("deviations", self.deviations, 0)

    def search_space(self, task: Task) -> dict[str, Any]:
        return {"min_size": (3, 100, "log"), "deviations": (1.0, 10.0, "log")}

    def fit(self, task: Task) -> Self:
        centres = g_means(task.features, self.min_size)
        members, distances = _nearest(task.features, centres)
        radii, merits = [], []
        for cluster in range(len(centres)):
            own = members == cluster
            # The slack keeps a copy of a cluster's only point inside, whatever the rounding.
            radii.append(distances[own].mean() + self.deviations * distances[own].std() + 1e-9)
            merits.append(-task.judged_loss[own].mean(axis=0))
        merits.append(-task.judged_loss.mean(axis=0))
        self.rule_ = ByCluster(
            NearestCentre(centres, np.array(radii)), np.arange(len(centres)), np.array(merits)
        )
        return self
