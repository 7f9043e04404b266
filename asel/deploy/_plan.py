"""What `predict` and `schedule` give for an instance: a name or a list, which also knows what runs before it."""

from typing import NamedTuple

from asel.runtime import Presolvers


class Plan(NamedTuple):
    """What is the same for every instance, since it comes before any feature is known."""

    presolvers: Presolvers
    steps: tuple[str, ...]


class Pick(str):
    """An algorithm's name. With `has_other_slots`, the selector would run more than this one."""

    plan: Plan
    has_other_slots: bool


class Schedule(list[list[list[str | float | None]]]):
    """For each core, the slots [algorithm, seconds]."""

    plan: Plan
