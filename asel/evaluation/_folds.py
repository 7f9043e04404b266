"""One unit of work: train a model on a fold's training rows and decide for its test rows."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from asel.selectors._base import Model
from asel.task._task import Presolvers, Task


@dataclass(frozen=True, eq=False)
class Decision:
    """What a model does with one fold's test rows. `ranking` has the pick in its first column."""

    ranking: np.ndarray
    steps: tuple[str, ...] = ()
    presolvers: Presolvers = ()
    seconds: float = 0.0


@lru_cache(maxsize=1)
def training_task(task: Task, split: int, seed: int) -> Task:
    """Kept, so that the models that follow on the same fold share its scaled features."""
    return replace(task._take(task._splits[split].train), seed=seed)


def decide(task: Task, model: Model, split: int, seed: int) -> Decision:
    start = time.perf_counter()
    policy = model._train(training_task(task, split, seed))
    ranking = policy.rank_rows(task, task._splits[split].test)
    return Decision(ranking, policy.steps, policy.presolvers, time.perf_counter() - start)
