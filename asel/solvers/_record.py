"""A collection's record of its machine, commands, limits and folds."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asel.common import InputError, open_text, write_text

RECORD = "collection.json"
_FORMAT = 1


def read_collection(folder: Path) -> dict[str, Any]:
    """The record of an earlier collection in this folder, or an empty one."""
    path = folder / RECORD
    if not path.exists():
        if folder.exists() and any(not each.name.startswith(".") for each in folder.iterdir()):
            raise InputError(f"{folder} is not empty, and holds no collection. Choose a new folder.")
        return {"format": _FORMAT, "folds": {}}
    with open_text(path) as stream:
        try:
            record = json.load(stream)
            is_newer, _ = record["format"] > _FORMAT, record["folds"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} was not written by asel.") from None
    if is_newer:
        raise InputError(
            f"{path} has format {record['format']}, and this asel reads up to {_FORMAT}. Upgrade asel."
        )
    return record


def write_collection(folder: Path, record: Mapping[str, Any]) -> None:
    write_text(folder / RECORD, json.dumps(record, indent=2) + "\n")
