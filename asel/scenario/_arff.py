"""ARFF as ASlib's files really use it. The header is parsed here and the data by pandas."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from asel._files import open_text
from asel._limits import check_limit
from asel.scenario._problems import ALWAYS, FatalProblem, Part, Problems

KEYS = ("instance_id", "repetition", "algorithm", "runstatus", "fold")
_IDS = {"instance_id": "instances", "algorithm": "algorithms"}
_MISSING = ["?", "", "NaN", "nan", "NA"]
_CELLS_PER_CHUNK = 1_000_000
# Cells reach pandas between control characters, so that it has no quoting to get wrong.
_CELL_END, _ROW_END = "\x1f", "\x1e"

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_QUOTED_CELL = re.compile(rf"\s*+({_QUOTED})\s*+(?:(,)|%|$)")
_NEEDS_CARE = re.compile(r"""['"%\s\x00]""")
_CONTROL = re.compile(r"[\x00\x1e\x1f]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class Attribute:
    name: str
    line: int
    numeric: bool
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Arff:
    """A file's attributes, and its rows indexed by line number."""

    path: Path
    attributes: dict[str, Attribute]
    rows: pd.DataFrame


def _unquote(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return re.sub(r"\\([\\'\"%ntr])", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _split(line: str, width: int) -> list[str]:
    """The cells of a line. A `%` starts a comment only from the last cell on, since ids can hold one."""
    cells: list[str] = []
    position, more = 0, True
    while more:
        if quoted := _QUOTED_CELL.match(line, position):
            cells.append(_unquote(quoted[1]))
            position, more = quoted.end(), bool(quoted[2])
            continue
        end = line.find(",", position)
        cell, more = (line[position:], False) if end < 0 else (line[position:end], True)
        if cell.lstrip().startswith(("'", '"')):
            raise ValueError("a quote is not closed, or text follows it.")
        if "%" in cell and len(cells) >= width - 1:
            cell, more = cell.partition("%")[0], False
        cells.append(cell.strip())
        position = end + 1
    return cells


def _attribute(path: Path, number: int, line: str) -> Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match or not match[2]:
        raise FatalProblem(path, number, "expected `@ATTRIBUTE name type`.")
    name, kind = _unquote(match[1]), match[2]
    name = name.lower() if name.lower() in KEYS else name
    if name in ("repetition", "fold"):
        return Attribute(name, number, numeric=True)
    if kind.startswith("{") and "}" in kind:
        try:
            levels = _split(kind[1 : kind.rindex("}")], len(kind) + 1)
        except ValueError as error:
            raise FatalProblem(path, number, str(error)) from None
        return Attribute(name, number, numeric=False, levels=tuple(levels))
    word = re.split(r"[\s%,]", kind)[0].lower()
    if word not in ("numeric", "real", "integer", "string", "date"):
        raise FatalProblem(path, number, f"the type {kind!r} is not NUMERIC, STRING or a list in braces.")
    return Attribute(name, number, word not in ("string", "date") and name not in _IDS)


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for number, line in lines:
        lowered = line[:10].lower()
        if lowered.startswith("@data") and attributes:
            return attributes
        if lowered.startswith("@attribute"):
            attribute = _attribute(path, number, line)
            if attribute.name in attributes:
                raise FatalProblem(path, number, f"the attribute {attribute.name!r} is declared twice.")
            attributes[attribute.name] = attribute
            check_limit("features", len(attributes) - 2, path)
        elif not lowered.startswith("@relation"):
            raise FatalProblem(path, number, f"expected @ATTRIBUTE or @DATA, found {line[:40]!r}.")
    raise FatalProblem(path, None, "there is no @DATA line." if attributes else "the file is empty.")


def _row(line: str, width: int) -> str:
    if not _NEEDS_CARE.search(line) and line.count(",") == width - 1:
        return line.replace(",", _CELL_END)
    if _CONTROL.search(line):
        raise ValueError("the line holds a control character.")
    if line.startswith("{") and line.endswith("}"):
        raise ValueError("sparse ARFF rows are not part of the ASlib format.")
    cells = _split(line if "," in line else line.replace("\t", ","), width)
    while len(cells) > width and not cells[-1]:
        cells.pop()
    if len(cells) != width:
        hint = " ARFF separates values with commas." if ";" in line else ""
        raise ValueError(f"{len(cells)} values, but the header declares {width}.{hint}")
    return _CELL_END.join(cells)


def _parse(rows: dict[int, str], attributes: dict[str, Attribute], number_type: type) -> pd.DataFrame:
    table = pd.read_csv(
        io.BytesIO(_ROW_END.join(rows.values()).encode()),
        sep=_CELL_END,
        lineterminator=_ROW_END,
        quoting=csv.QUOTE_NONE,
        names=list(attributes),
        dtype={name: number_type if a.numeric else object for name, a in attributes.items()},
        na_values={name: _MISSING if a.numeric else ["?", ""] for name, a in attributes.items()},
        keep_default_na=False,
        skip_blank_lines=False,
    )
    return table.set_axis(np.fromiter(rows, dtype=np.int64))


def _table(
    path: Path,
    rows: dict[int, str],
    attributes: dict[str, Attribute],
    problems: Problems,
    part_of: Callable[[str], Part],
) -> pd.DataFrame:
    # pandas would read a column of True and False as numbers.
    if not any("rue" in row or "RUE" in row or "alse" in row or "ALSE" in row for row in rows.values()):
        try:
            return _parse(rows, attributes, float)
        except ValueError:
            pass
    table = _parse(rows, attributes, object)
    for name in [name for name, attribute in attributes.items() if attribute.numeric]:
        texts = table[name]
        bad = pd.to_numeric(texts, errors="coerce").isna() & texts.notna()
        cases = ((line, f"{name} is {text!r}, which is not a number.") for line, text in texts[bad].items())
        problems.add_each(path, cases, part_of(name))
        table[name] = texts.mask(bad).astype(float)
    return table


def _refuse_oversized(path: Path, attributes: dict[str, Attribute]) -> None:
    """Count rows and ids without parsing, so that a refusal is quick. The reader counts the ids again, exactly."""
    names, count = list(attributes), 0
    ids: dict[str, set[bytes]] = {name: set() for name in _IDS if name in attributes}
    # In a table of runs every id occurs many times, so a sample finds nearly all.
    stride = 23 if len(ids) > 1 else 1
    with path.open("rb") as stream:
        while block := stream.readlines(4_000_000):
            lines = [line for line in block if line[0] not in b"@%\r\n"]
            count += len(lines)
            check_limit("rows", count, path)
            check_limit("feature values", count * (len(names) - 2), path)
            for name, seen in ids.items():
                place = names.index(name)
                heads = (line.split(b",", place + 1) for line in lines[::stride])
                # A quoted comma would shift the cells.
                whole = (head for head in heads if len(head) > place and _are_whole(head[:place]))
                seen.update(head[place].strip(b"'\" \t\r\n") for head in whole)
                check_limit(_IDS[name], len(seen), path)


def _are_whole(cells: list[bytes]) -> bool:
    return not any(cell.count(b"'") % 2 or cell.count(b'"') % 2 for cell in cells)


def read_arff(
    path: Path, problems: Problems, part: Part = ALWAYS, part_of: Callable[[str], Part] | None = None
) -> Arff:
    """Read a file. Bad rows are left out and bad cells emptied, and each is added to `problems`."""
    chunks: list[pd.DataFrame] = []
    bad_rows: list[tuple[int | None, str]] = []
    seen: dict[str, dict[str, str]] = {}

    def part_of_column(name: str) -> Part:
        return part if part_of is None or name in KEYS else part_of(name)

    with open_text(path) as stream:
        stripped = ((number, line.strip()) for number, line in enumerate(stream, 1))
        lines = ((number, line) for number, line in stripped if line.strip(",") and line[0] != "%")
        attributes = _header(path, lines)
        _refuse_oversized(path, attributes)
        while batch := list(islice(lines, max(1, _CELLS_PER_CHUNK // len(attributes)))):
            rows = {}
            for number, line in batch:
                try:
                    rows[number] = _row(line, len(attributes))
                except ValueError as error:
                    bad_rows.append((number, str(error)))
            if len(bad_rows) > 1000 or (bad_rows and not rows):
                raise FatalProblem(path, *bad_rows[0])
            if not any(rows.values()):
                continue
            chunk = _table(path, rows, attributes, problems, part_of_column)
            for name in _IDS.keys() & attributes.keys():
                # One string object per id keeps long files small in memory.
                known = seen.setdefault(name, {})
                ids = [known.setdefault(text, text) for text in chunk[name]]
                chunk[name] = pd.Series(ids, index=chunk.index, dtype=object)
                check_limit(_IDS[name], len(known), path)
            chunks.append(chunk)
    problems.add_each(path, bad_rows, part)
    if not chunks:
        raise FatalProblem(path, None, "there are no rows after @DATA.")
    return Arff(path, attributes, pd.concat(chunks))
