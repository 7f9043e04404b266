"""What every fitted model must be able to answer."""

import inspect
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from asel.runtime._parts import part
from asel.runtime._schedules import GivenSchedule


class Scorer(Protocol):
    def scores(self, features: np.ndarray) -> np.ndarray: ...


class Rule(Protocol):
    """The fitted form of a selector. Inherit from it, and write `scores`; `schedules` is optional."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        """A row per instance and a column per algorithm. The highest score is the best single choice.

        Args:
            features: A row per instance.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method scores(self, features)")

    def schedules(self, features: np.ndarray, seconds_left: np.ndarray) -> Sequence[GivenSchedule] | None:
        """For each instance, a list of (algorithm, seconds), or one such list per core. None runs the picks.

        Args:
            features: A row per instance.
            seconds_left: The time that each instance has after its presolvers and features.
        """
        return None


@part("adapted")
class Adapted(Rule):
    """A user's object as a rule. Its `schedules`, if that is to be asked, may leave out `seconds_left`."""

    methods: Scorer
    has_schedules: bool

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.methods.scores(features)

    def schedules(self, features: np.ndarray, seconds_left: np.ndarray) -> Sequence[GivenSchedule] | None:
        if not self.has_schedules:
            return None
        ask = self.methods.schedules  # type: ignore[attr-defined]
        if "seconds_left" in inspect.signature(ask).parameters:
            return ask(features, seconds_left=seconds_left)
        return ask(features)


def as_rule(scorer: Scorer) -> Rule:
    """Any object with `scores` as a rule."""
    if Rule in type(scorer).__mro__:
        return scorer  # type: ignore[return-value]
    return Adapted(scorer, hasattr(scorer, "schedules"))
