"""What every fitted model must be able to answer."""

import inspect
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from asel.common import FitError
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


def _takes_time_second(schedules: Callable[..., object]) -> bool:
    """Whether the parameter after the features is for the time that is left. Refuses where that is unclear."""
    parameters = list(inspect.signature(schedules).parameters.values())
    positional = [each for each in parameters if each.kind not in (each.KEYWORD_ONLY, each.VAR_KEYWORD)]
    unclear = [each for each in positional[:2] if each.kind == each.VAR_POSITIONAL]
    if not unclear:
        if len(positional) < 2:
            return False
        second = positional[1]
        if second.name == "seconds_left" or second.default is None or second.default is second.empty:
            return True
        if isinstance(second.default, bool | str):
            return False
        unclear = [second]
    raise FitError(
        f"it is unclear whether `{unclear[0]}` of schedules takes the time that is left. "
        "Write schedules(self, features, seconds_left), and put any options of your own after a *"
    )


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
        named = inspect.signature(ask).parameters.get("seconds_left")
        if named and named.kind != named.POSITIONAL_ONLY:
            return ask(features, seconds_left=seconds_left)
        if _takes_time_second(ask):
            return ask(features, seconds_left)
        return ask(features)


def as_rule(scorer: Scorer) -> Rule:
    """Any object with `scores` as a rule."""
    if Rule in type(scorer).__mro__:
        return scorer  # type: ignore[return-value]
    return Adapted(scorer, hasattr(scorer, "schedules"))
