"""What runs on each instance: for each core, a list of slots. A pick is the simplest schedule."""

import json
import math
from collections.abc import Collection, Sequence
from numbers import Real
from typing import Any, TypeGuard

import numpy as np

from asel.common import check_limit, unknown
from asel.runtime._parts import part

# An algorithm and its seconds, or None for "until the cutoff".
Slot = tuple[str, float | None]
# One core's slots, or a list of them for each core.
GivenSchedule = Sequence[Slot] | Sequence[Sequence[Slot]]
# A list of slots for each core.
CoreSlots = list[list[Slot]]
Presolvers = tuple[tuple[str, float], ...]
EMPTY = -1


class ScheduleError(ValueError):
    """A schedule cannot be run. `row` says which instance has it."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def _is_list(value: object) -> TypeGuard[Sequence[object]]:
    return isinstance(value, list | tuple | np.ndarray)


def checked_slot(slot: object, algorithms: Collection[str]) -> tuple[str, float]:
    """A slot's algorithm and seconds, which are infinite where it runs until the cutoff."""
    if not _is_list(slot) or len(slot) != 2 or not isinstance(slot[0], str):
        raise ScheduleError(f"a slot is (algorithm, seconds), such as ('a', 5) or ('a', None); got {slot!r}")
    name, seconds = slot
    if name not in algorithms:
        raise ScheduleError(str(unknown("algorithm", str(name), algorithms)))
    if seconds is None:
        return str(name), np.inf
    if not isinstance(seconds, Real) or isinstance(seconds, bool) or not float(seconds) >= 0:
        raise ScheduleError(f"the time of {name} must be 0 or more seconds, or None; got {seconds!r}")
    return str(name), float(seconds)


def _looks_like_slot(entry: Sequence[object], steps: Sequence[str]) -> bool:
    """As against a core's list of slots. Either half will do, so that a faulty slot is reported as a slot."""
    starts_with_algorithm = len(entry) > 0 and isinstance(entry[0], str) and entry[0] not in steps
    return starts_with_algorithm or (len(entry) == 2 and isinstance(entry[1], Real | None))


def _cores_of(schedule: object, steps: Sequence[str]) -> Sequence[Sequence[object]]:
    """One core's slots may stand without a list around them."""
    if _is_list(schedule):
        entries = [entry for entry in schedule if _is_list(entry)]
        if len(entries) == len(schedule):
            is_one_core = any(_looks_like_slot(entry, steps) for entry in entries)
            return [entries] if is_one_core else entries
    raise ScheduleError(f"a schedule is a list of slots, such as [('a', 5), ('b', None)]; got {schedule!r}")


def pick_as_json(algorithm: str) -> str:
    return json.dumps([[[algorithm, None]]], ensure_ascii=False)


@part("schedules")
class Schedules:
    """Arrays of instances by cores by slots. Unused places have the entry `EMPTY`.

    An entry is an algorithm's position. Only in OASC's submissions, it can be a feature step: its position after
    the algorithms.
    """

    entries: np.ndarray
    seconds: np.ndarray

    @classmethod
    def of_picks(cls, picks: np.ndarray) -> "Schedules":
        """`picks` has a column per core."""
        return cls(picks[:, :, None], np.full((*picks.shape, 1), np.inf))

    @classmethod
    def of_lists(
        cls, schedules: Sequence[object], algorithms: Sequence[str], steps: Sequence[str] = ()
    ) -> "Schedules":
        """From a schedule per instance. Only where `steps` are given may a slot be the name of one."""
        positions = {name: position for position, name in enumerate(algorithms)}

        def encoded(slot: object) -> tuple[int, float]:
            if isinstance(slot, str) and slot in steps:
                return len(algorithms) + steps.index(slot), 0.0
            name, seconds = checked_slot(slot, positions)
            return positions[name], seconds

        places: list[tuple[int, int, int]] = []
        slots: list[tuple[int, float]] = []
        for row, schedule in enumerate(schedules):
            try:
                for core, its_slots in enumerate(_cores_of(schedule, steps)):
                    places += [(row, core, turn) for turn in range(len(its_slots))]
                    slots += map(encoded, its_slots)
            except ScheduleError as error:
                raise ScheduleError(str(error), row) from None

        rows, cores, turns = np.array(places, dtype=int).reshape(-1, 3).T
        shape = (len(schedules), cores.max(initial=0) + 1, turns.max(initial=0) + 1)
        check_limit("slots", math.prod(shape), "The schedules")
        slot_table = np.reshape(slots, (-1, 2))
        entries = np.full(shape, EMPTY, np.int16)
        entries[rows, cores, turns] = slot_table[:, 0]
        seconds = np.zeros(shape)
        seconds[rows, cores, turns] = slot_table[:, 1]
        return cls(entries, seconds)

    @property
    def has_times(self) -> np.ndarray:
        """For each instance, whether a core does more than to run one algorithm to its end."""
        is_timed = (self.entries != EMPTY) & np.isfinite(self.seconds)
        is_later_slot = self.entries[:, :, 1:] != EMPTY
        return np.logical_or(is_timed.any(axis=(1, 2)), is_later_slot.any(axis=(1, 2)))

    @property
    def has_unreachable_slots(self) -> bool:
        """Whether a slot follows one that runs until the cutoff."""
        never_ends = np.isinf(self.seconds[:, :, :-1])
        is_followed = self.entries[:, :, 1:] != EMPTY
        return bool((never_ends & is_followed).any())

    def check_times(self, is_runtime: bool) -> None:
        if not is_runtime and self.has_times.any():
            message = "a quality has no times, so a core runs one algorithm, with None for its seconds"
            raise ScheduleError(message, int(self.has_times.argmax()))

    def longest(self, algorithms: int) -> np.ndarray:
        """For each instance, the algorithm with the longest slot."""
        entries = self.entries.reshape(len(self.entries), -1)
        is_algorithm = (entries != EMPTY) & (entries < algorithms)
        lengths = np.where(is_algorithm, self.seconds.reshape(entries.shape), -1)
        place = lengths.argmax(axis=1)
        return np.where(is_algorithm, entries, 0)[np.arange(len(entries)), place]

    def as_lists(self, algorithms: Sequence[str], steps: Sequence[str] = ()) -> list[list[list[Any]]]:
        """For each instance and core, the slots by name."""

        def named(entry: int, seconds: float) -> list[str | float | None] | str:
            if entry >= len(algorithms):
                return steps[entry - len(algorithms)]
            return [algorithms[entry], seconds if seconds < np.inf else None]

        schedules = []
        for own_entries, own_seconds in zip(self.entries.tolist(), self.seconds.tolist(), strict=True):
            cores = []
            for core_entries, core_seconds in zip(own_entries, own_seconds, strict=True):
                slots = zip(core_entries, core_seconds, strict=True)
                used = [named(entry, seconds) for entry, seconds in slots if entry != EMPTY]
                if used:
                    cores.append(used)
            schedules.append(cores or [[]])
        return schedules
