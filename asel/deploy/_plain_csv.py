"""An ordinary CSV file of features, read without pandas. Anything else is left to the reader of all tables."""

import csv
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from asel.common import check_limit
from asel.importing import ID_NAMES, SUMMARY_NAMES, plain_name
from asel.runtime import Encoder

_LARGEST = 20_000_000
_NAME = re.compile(r"[\w./]([\w./+:=@#~()\[\] -]*[\w.)\]+-])?", re.ASCII)
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", re.ASCII)
_GAPS = ("", "?", "NA", "NaN", "nan")


def _rows(path: Path) -> list[list[str]]:
    if path.suffix.lower() != ".csv" or not path.is_file() or path.stat().st_size > _LARGEST:
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            return [row for row in csv.reader(stream) if row]
    except (OSError, UnicodeError, csv.Error):
        return []


def _id_position(header: Sequence[str]) -> int | None:
    """-1 if no column is named as ids are, and None if the header is not an ordinary one."""
    if (
        len(set(header)) < len(header)
        or not all(map(_NAME.fullmatch, header[1:]))
        or any(map(_NUMBER.fullmatch, header))
    ):
        return None
    positions = [position for position, name in enumerate(header) if plain_name(name) in ID_NAMES]
    if len(positions) > 1 or (header[0] and not _NAME.fullmatch(header[0])):
        return None
    return positions[0] if positions else -1


def read_plain_csv(path: Path, encoder: Encoder) -> tuple[list[str], np.ndarray] | None:
    """The ids and the features, if the file has one header, one column of ids or none, and plain numbers."""
    header, *rows = _rows(path) or [[]]
    needed = encoder.features
    position = _id_position(header) if len(header) > 1 else None
    if position is None or not rows or any(map(encoder.is_categorical, needed)):
        return None
    if not set(needed) <= set(header) or any(len(row) != len(header) for row in rows):
        return None
    if position < 0:
        ids = [str(number + 1) for number in range(len(rows))] if len(needed) == len(header) else []
    else:
        ids = [row.pop(position) for row in rows]
        header.pop(position)
    if (
        not ids
        or not all(map(_NAME.fullmatch, ids))
        or ids[-1].lower() in SUMMARY_NAMES
        or not set(needed) <= set(header)
    ):
        return None
    if not all(cell in _GAPS or _NUMBER.fullmatch(cell) for cell in chain(*rows)):
        return None
    check_limit("rows of features", len(rows), path)
    cells = np.array(rows, dtype=object)
    return ids, encoder.encode({name: cells[:, header.index(name)] for name in needed}, len(rows))
