"""Views of the training rows that several selectors share."""

import numpy as np

from asel.task import Task


def sampled_rows(task: Task, most: int) -> np.ndarray:
    """The positions of all rows, or of a seeded sample of `most`, in their order."""
    shuffled = np.random.default_rng(task.seed).permutation(len(task.instances))
    return np.sort(shuffled[:most])


def solving_times(task: Task) -> np.ndarray:
    """Each run's seconds without feature costs, and infinity where it failed."""
    return np.where(task.censored, np.inf, task.runtimes)


def feature_ranges(raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value of each column, gaps aside."""
    return np.fmin.reduce(raw, axis=0), np.fmax.reduce(raw, axis=0)


def next_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
