"""What tells the runs on one instance apart: the algorithm, and the repetition."""

from dataclasses import replace

from asel.common import InputError, Option, listing
from asel.importing._statuses import kind_of_mark
from asel.importing.tables._cells import Sheet

REPETITION_NAMES = ("repetition", "rep", "repeat", "seed", "run")
ALGORITHM_NAMES = ("algorithm", "solver", "algo", "algorithm_name", "solver_name")
# Some tools mean the algorithm by these, and others something about the instance.
_POSSIBLE_NAMES = (
    *("method", "framework", "tool", "planner", "prover", "system", "learner", "model"),
    *("configuration", "config"),
)


def _varies(sheet: Sheet, column: str, keys: list[str]) -> bool:
    return bool((sheet.cells.groupby(keys)[column].nunique() > 1).any())


def _is_key(sheet: Sheet, columns: list[str]) -> bool:
    return not sheet.cells.duplicated(columns).any()


def with_folds_as_repetitions(sheet: Sheet, ids: str) -> Sheet:
    """Where an instance has every fold, the folds are parts of its own data, and each is one more measurement."""
    fold = sheet.find(["fold"])
    if fold is None or fold == ids:
        return sheet
    folds = sheet.cells[fold]
    if not 1 < folds.nunique() == folds.groupby(sheet.cells[ids]).nunique().max():
        return sheet
    repetition = sheet.find(REPETITION_NAMES)
    if repetition:
        folds = folds + " " + sheet.cells[repetition]
    rest = sheet.without(filter(None, [fold, repetition]))
    return replace(rest, cells=rest.cells.assign(repetition=folds))


def _unnamed_algorithm_column(sheet: Sheet, ids: str, keys: list[str]) -> list[str]:
    """A column of text that has one row for each of its few values on most instances."""
    most_runs = sheet.cells.groupby(keys).size().median()
    found = []
    for name in sheet.columns:
        if name in keys or kind_of_mark(name) or sheet.numeric_share(name) >= 0.5:
            continue
        if 1 < most_runs <= sheet.cells[name].nunique() <= 2 * most_runs and _is_key(sheet, [*keys, name]):
            found.append(name)
    if len(found) > 1:
        raise InputError(
            f"{sheet.source}: which of {listing(found)} is the algorithm? Name it with {Option('algorithm_column')}."
        )
    return found


def find_algorithm_columns(sheet: Sheet, ids: str) -> list[str]:
    """Those that together name a run's algorithm, as a solver and its configuration do. A wide table has none."""
    named = [sheet.find([name]) for name in (*ALGORITHM_NAMES, *_POSSIBLE_NAMES)]
    varying = [name for name in named if name and name != ids and _varies(sheet, name, [ids])]
    repetition = sheet.find(REPETITION_NAMES)
    keys = [ids, repetition] if repetition else [ids]
    usual = sheet.find(ALGORITHM_NAMES)
    if _is_key(sheet, keys):
        # In a wide table with repetitions, an algorithm may itself be called model.
        varying = [name for name in varying if name == usual or sheet.numeric_share(name) < 0.5]
    if not varying:
        return _unnamed_algorithm_column(sheet, ids, keys) or ([usual] if usual else [])
    # A seed may differ in every run, so it cannot show that two rows are the same algorithm's.
    if repetition == sheet.find(["seed"]):
        keys = [ids]
    for name in varying:
        if not any(_varies(sheet, other, [*keys, name]) for other in varying if other != name):
            return [name]
    return varying
