"""asel.json: what a saved selector is, and how it is stored."""

from dataclasses import dataclass, field
from enum import StrEnum

from asel.runtime import Json

FORMAT = 3

# The features that each step gives.
Provides = dict[str, list[str]]


class Storage(StrEnum):
    # The fitted state, as parts and arrays.
    ARRAYS = "arrays"
    # The unfitted selector and its training rows.
    REFIT = "refit"
    PICKLE = "pickle"


@dataclass(frozen=True)
class Seal:
    """A file names the user's classes and does not hold them. This shows whether they have changed since.

    Attributes:
        modules: A hash of each of the user's modules.
        rows: The features of some training rows.
        picks: The selector's picks for those.
        schedules: What runs on those, as slots for each core. Earlier files have none.
    """

    modules: dict[str, str]
    rows: list[list[float]]
    picks: list[int]
    schedules: list[Json] | None = None


@dataclass(frozen=True)
class Manifest:
    """`origin` is for people: the scenario, model, settings, versions and date. `content` names the arrays."""

    storage: Storage
    origin: dict[str, Json]
    content: Json
    provides: Provides = field(default_factory=dict)
    seal: Seal | None = None
    format: int = FORMAT

    @classmethod
    def from_json(cls, stored: dict[str, Json]) -> "Manifest":
        seal = Seal(**stored["seal"]) if stored.get("seal") else None
        storage = Storage(stored["storage"])
        return cls(
            storage, stored["origin"], stored["content"], stored.get("provides", {}), seal, stored["format"]
        )
