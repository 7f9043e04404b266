"""collection.json: a collection's folds, and the machine, commands and limits that it was measured with."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from asel.common import InputError, check_format, open_text, write_text

RECORD = "collection.json"
# Since format 2, the log has each run's limit, and capped runs. Since format 3, it names each run's transcript.
_FORMAT = 3


@dataclass(frozen=True)
class Collection:
    """`folds` has each instance's fold, and `overhead` the scenario's. The rest is for people to read.

    `seconds` is there after a call with a budget. It has that budget, what the folder's attempts and features
    took, and how long the call planned.
    """

    folds: dict[str, int] = field(default_factory=dict)
    machine: dict[str, object] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    portfolio: dict[str, object] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    overhead: float | None = None


def read_collection(folder: Path) -> Collection:
    """The record of an earlier collection in this folder, or an empty one."""
    path = folder / RECORD
    if not path.exists():
        if folder.exists() and any(not each.name.startswith(".") for each in folder.iterdir()):
            raise InputError(f"{folder} is not empty, and holds no collection. Choose a new folder.")
        return Collection()
    with open_text(path) as stream:
        try:
            stored = dict(json.load(stream))
            version = int(stored.pop("format"))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} was not written by asel.") from None
    check_format(path, version, _FORMAT)
    if "folds" not in stored or not stored.keys() <= asdict(Collection()).keys():
        raise InputError(f"{path} was not written by asel.")
    return Collection(**stored)


def write_collection(folder: Path, collection: Collection) -> None:
    write_text(folder / RECORD, json.dumps({"format": _FORMAT, **asdict(collection)}, indent=2) + "\n")
