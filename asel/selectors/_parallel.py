"""The prefix `parallel`: the top of any model's ranking, on several cores."""

from dataclasses import replace
from typing import Self

from asel.common import InputError
from asel.selectors._base import Selector, Wrapper
from asel.selectors._baselines import VirtualBest, check_cores
from asel.selectors._registry import named
from asel.selectors._training import train
from asel.task import Task


@named("parallel")
class Parallel(Wrapper):
    """Each core runs one of the best-ranked algorithms, in place of any schedule that the model has.

    Args:
        model: A selector.
        cores: How many.
    """

    def __init__(self, model: Selector, cores: int = 2) -> None:
        self.model = model
        self.cores = cores

    def check_task(self, task: Task) -> None:
        check_cores(self.cores, task)
        if isinstance(self.model, VirtualBest):
            raise InputError("parallel needs a selector, and more cores would not help vbs.")

    def fit(self, task: Task) -> Self:
        self.policy_ = replace(train(self.model, task), top=self.cores)
        return self
