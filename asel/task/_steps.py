"""What the feature steps cost."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from asel.scenario import FeatureSteps, Problem, raise_if_used


class Charge(NamedTuple):
    """Per instance, the time that the feature steps take and whether they solve it."""

    seconds: np.ndarray
    presolved: np.ndarray


@dataclass(frozen=True, eq=False)
class StepTable:
    """`costs` and `presolves` have a row per instance, and a column for each of the scenario's steps.

    `problems` are the mistakes in the scenario's files, which matter only to a selector that chooses their step.
    """

    rules: FeatureSteps
    costs: np.ndarray
    presolves: np.ndarray
    problems: tuple[Problem, ...] = ()

    def __getitem__(self, rows: np.ndarray | slice) -> "StepTable":
        return replace(self, costs=self.costs[rows], presolves=self.presolves[rows])

    def charge(self, steps: Iterable[str]) -> Charge:
        """Once a step has solved an instance, the later ones do not run."""
        seconds = np.zeros(len(self.costs))
        presolved = np.zeros(len(self.costs), dtype=bool)
        for step in steps:
            column = self.rules.names.index(step)
            seconds += np.where(presolved, 0, self.costs[:, column])
            presolved |= self.presolves[:, column]
        return Charge(seconds, presolved)

    def checked(self, steps: Iterable[str], are_charged: bool) -> tuple[str, ...]:
        """These steps and those that they require, in the order in which they run. Refuses any with mistakes."""
        ordered = self.rules.in_order(steps)
        raise_if_used(self.problems, self.rules.parts_used(ordered, are_charged))
        return ordered

    def without_mistakes(self, are_charged: bool) -> list[str]:
        """The steps that `checked` would take."""
        faulty = {problem.part for problem in self.problems}
        sound = []
        for step in self.rules.names:
            used = self.rules.parts_used(self.rules.in_order([step]), are_charged)
            if not used & faulty:
                sound.append(step)
        return sound
