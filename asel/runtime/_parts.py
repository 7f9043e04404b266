"""The pieces of which a saved selector is made. Their names, and those of their fields, are the file format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

T = TypeVar("T")

PARTS: dict[str, type] = {}
# A user's part is stored as MODULE:NAME, so that it clashes with no other and a reader knows where it is defined.
MODULE_MARK = ":"


def is_asels(defined: type) -> bool:
    return defined.__module__.startswith("asel.")


@dataclass_transform(frozen_default=True, eq_default=False)
def part(name: str) -> Callable[[type[T]], type[T]]:
    """Make a class a frozen dataclass, which a saved selector can hold as data.

    Args:
        name: What files call it. The fields may be plain values, arrays, parts, and lists and dicts of them.
    """

    def register(plain_class: type[T]) -> type[T]:
        made = dataclass(frozen=True, eq=False)(plain_class)
        # No other process could find a class that is defined in a script or in a function.
        can_be_imported = made.__module__ != "__main__" and "<locals>" not in made.__qualname__
        if is_asels(made):
            PARTS[name] = made
        elif can_be_imported:
            PARTS[made.__module__ + MODULE_MARK + name] = made
        return made

    return register
