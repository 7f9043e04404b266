"""Which columns hold the instances' ids, and whether the tables join on them."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations

from asel.common import InputError, Option, check_limit, listing, warn
from asel.importing._roles import INDEX_NAME
from asel.importing.tables._cells import Sheet
from asel.importing.tables._names import ID_NAMES, plain_name


def _text_columns(sheet: Sheet, others: Iterable[str | None]) -> list[str]:
    return [name for name in sheet.columns if name not in others and sheet.numeric_share(name) < 0.5]


def _best_join(
    candidates: Sequence[tuple[Sheet, str]], partners: Sequence[tuple[Sheet, str]]
) -> tuple[str, str] | None:
    """The two columns that share the most ids, if that is at least half of one table's."""

    def usualness(name: str) -> int:
        return -ID_NAMES.index(plain_name(name)) if plain_name(name) in ID_NAMES else -len(ID_NAMES)

    best, found = (1, 0), None
    known = {name: set(sheet.cells[name]) - {""} for sheet, name in partners}
    for sheet, name in candidates:
        ids = set(sheet.cells[name])
        for partner, others in known.items():
            shared = len(ids & others)
            merit = (shared, usualness(name) + usualness(partner))
            if 2 * shared >= min(len(ids), len(others)) and merit > best:
                best, found = merit, (name, partner)
    return found


def _tells_rows_apart(sheet: Sheet, column: str) -> bool:
    repetition = sheet.find(["repetition"])
    keys = sheet.cells[[column, repetition] if repetition else [column]]
    return bool(keys.duplicated().mean() < 0.25)


def _own_ids(sheet: Sheet, algorithm: str | None = None) -> str:
    """A table's ids, judged by itself. Text that repeats is a category, so a saved index comes before it."""
    indexes = [name for name in sheet.columns if INDEX_NAME.fullmatch(plain_name(name))]
    has_names = any(_tells_rows_apart(sheet, name) for name in _text_columns(sheet, []))
    if indexes and not has_names and not algorithm and not sheet.find(ID_NAMES[:-1]):
        # An index that was saved, read as a column and saved again stands right of the new row numbers.
        return indexes[-1]
    return sheet.id_column(None, [algorithm])


def joining_columns(
    runs: Sheet, features: Sheet, given: str | None, algorithm: str | None
) -> tuple[str, str]:
    """The id columns of both tables. Row numbers always join, so columns of text come first."""
    named = [sheet.find([given]) if given else None for sheet in (runs, features)]
    in_runs = [named[0]] if named[0] else _text_columns(runs, [algorithm])
    in_features = [name for name in _text_columns(features, []) if _tells_rows_apart(features, name)]
    in_features = [named[1]] if named[1] else in_features
    found = _best_join([(runs, name) for name in in_runs], [(features, name) for name in in_features])
    if found:
        return found
    shared = []
    for name in runs.columns:
        partner = features.find([name])
        if partner and not INDEX_NAME.fullmatch(plain_name(name)) and _tells_rows_apart(features, partner):
            shared.append(name)
    has_usual = runs.find(ID_NAMES[:-1]) or features.find(ID_NAMES[:-1])
    if len(shared) == 1 and not given and not has_usual:
        return shared[0], features.column(shared[0])
    return named[0] or _own_ids(runs, algorithm), named[1] or _own_ids(features)


def ids_in(sheet: Sheet, given: str | None, instances: Iterable[str]) -> str:
    """The id column of a further table, such as that of the folds."""
    known = set(instances)
    shared = {name: len(known.intersection(sheet.cells[name])) for name in _text_columns(sheet, [])}
    best = max(shared, key=shared.__getitem__, default=None)
    named = sheet.find([given]) if given else None
    return named or (best if best is not None and shared[best] else _own_ids(sheet))


def _as_number(name: str) -> str:
    """As a spreadsheet or a DataFrame leaves an id that it took for a number."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"^(\d+)\.0$", r"\1", name))


def _bare_name(name: str) -> str:
    return re.split(r"[/\\]", name)[-1].partition(".")[0]


def _refuse_respelled(id_sets: dict[str, set[str]], respell: Callable[[str], str], difference: str) -> None:
    for (source, ids), (other_source, others) in permutations(id_sets.items(), 2):
        theirs = {respell(name): name for name in sorted(others - ids)}
        alike = [name for name in sorted(ids - others) if respell(name) in theirs]
        if alike:
            raise InputError(
                f"The ids do not join: {len(alike)} differ only by {difference}, such as {alike[0]!r} in {source} and "
                f"{theirs[respell(alike[0])]!r} in {other_source}. Ids are compared as text, so write them alike."
            )


def _refuse_shifted_row_numbers(id_sets: dict[str, set[str]]) -> None:
    for (source, ids), (other_source, others) in permutations(id_sets.items(), 2):
        from_zero = set(map(str, range(len(ids))))
        if ids == from_zero and others == from_zero - {"0"} | {str(len(ids))}:
            raise InputError(
                f"The ids do not join: {source} numbers its rows from 0, and {other_source} from 1. Number them alike."
            )


def joined_ids(id_sets: dict[str, set[str]], drop_unmatched: bool) -> tuple[list[str], list[str]]:
    """The ids that all tables have, and the rest."""
    common = set.intersection(*id_sets.values())
    unmatched = "; ".join(
        f"only some tables have {listing(sorted(ids - common), 4)} of {source}"
        for source, ids in id_sets.items()
        if ids - common
    )
    if unmatched:
        _refuse_respelled(id_sets, _as_number, "leading zeros or a final .0")
        _refuse_respelled(id_sets, str.casefold, "letter case")
        _refuse_shifted_row_numbers(id_sets)
    if len(common) < 2 or (unmatched and not drop_unmatched):
        message = (
            f"The ids do not join: {unmatched or 'there are fewer than two'}. "
            f"Ids are compared as text. Correct them, or name their column with {Option('id_column')}"
        )
        if len(common) < 2:
            _refuse_respelled(id_sets, _bare_name, "a folder or an ending")
            raise InputError(f"{message}.")
        raise InputError(
            f"{message}, or keep only the {len(common)} that join with {Option('drop_unmatched', True)}."
        )
    if unmatched:
        warn(f"Left out: {unmatched}.")
    check_limit("instances", len(common), next(iter(id_sets)))
    return sorted(common), sorted(set.union(*id_sets.values()) - common)
