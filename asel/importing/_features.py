"""A user's tables of features, feature costs and folds."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from asel.common import InputError, Option, listing, warn
from asel.importing._roles import is_row_number, is_verdict
from asel.importing.tables._cells import Sheet
from asel.importing.tables._grid import TableLike
from asel.importing.tables._names import plain_name
from asel.scenario import Split, Step, respelled, splits_from_folds

COST_NAMES = ("feature_cost", "feature_costs", "feature_time", "features_time")
# These may be what the features took, or a property of the instance.
_POSSIBLE_COST = re.compile(
    r"((total|cpu|wall|wallclock|run|elapsed|extraction|computation|compute)[._]?)?(costs?|time|seconds|secs)"
    r"([._]?(s|sec|ms|\(.*\)))?|elapsed|.*feat(ure)?s?[._]?((extraction|computation|run)[._]?)?(costs?|time|seconds)"
)


def _by_instance(sheet: Sheet, ids: str, columns: dict[str, pd.Series]) -> pd.DataFrame:
    """Indexed by id. An id may come again only under another repetition."""
    repetition = sheet.find(["repetition"])
    names = sheet.names(ids)
    keys = pd.DataFrame({"id": names, "repetition": sheet.cells[repetition] if repetition else ""})
    for line in keys.index[keys.duplicated()]:
        advice = "If it was measured again, number the rows in a column called repetition."
        raise sheet.error(
            line, f"{names[line]!r} is also on line {names.index[names == names[line]][0]}. {advice}"
        )
    return pd.DataFrame(columns, sheet.cells.index).set_axis(
        pd.Index(names, dtype=object, name="instance_id")
    )


def value_columns(sheet: Sheet, ids: str) -> list[str]:
    return [
        name
        for name in sheet.columns
        if name != ids
        and plain_name(name) not in ("repetition", "fold")
        and not is_row_number(sheet, name, ids)
    ]


def _without_verdicts(sheet: Sheet, names: Sequence[str], kept: Sequence[str]) -> list[str]:
    verdicts = [name for name in names if name not in kept and is_verdict(sheet, name)]
    for name in verdicts:
        warn(
            f"{sheet.source}: {name} is a verdict, which is known only once an instance is solved, and is left out. "
            f"To keep it, give {Option('categorical', name)}."
        )
    return [name for name in names if name not in verdicts]


def _warn_of_counters(sheet: Sheet, ids: str, names: Sequence[str]) -> None:
    dropped = [name for name in sheet.columns if name not in ("", ids) and is_row_number(sheet, name, ids)]
    if dropped:
        warn(
            f"{sheet.source}: left out as row numbers: {listing(dropped)}. If one is a feature, rename it and put it last."
        )
    for name in names:
        if len(sheet.cells) > 20 and sheet.counts_rows(name):
            warn(
                f"{sheet.source}: {name} counts the rows. If it is no feature, give {Option('ignore', name)}."
            )


def _is_free_text(sheet: Sheet, name: str, column: pd.Series) -> bool:
    if column.dtype != "category":
        return False
    if column.isna().all():
        return True
    has_digit_levels = name in sheet.categorical and sheet.numeric_share(name) >= 0.5
    return not has_digit_levels and column.nunique() > max(1, len(column) / 2)


def cost_columns(sheet: Sheet, ids: str, costs: TableLike | None) -> list[str]:
    """The columns of the features' table that say what the features took."""
    if isinstance(costs, str):
        for names in ([costs], costs.split(",")):
            if all(sheet.find([name]) for name in names):
                return [sheet.column(name) for name in names]
    if costs is not None:
        return []
    if usual := sheet.find(COST_NAMES):
        return [usual]
    named = [name for name in value_columns(sheet, ids) if _POSSIBLE_COST.fullmatch(plain_name(name))]
    doubtful = [name for name in named if sheet.numeric_share(name) >= 0.5 and name not in sheet.categorical]
    if doubtful:
        option = ",".join(doubtful)
        raise InputError(
            f"{sheet.source}: is {listing(doubtful)} what the features took to compute? "
            f"If so, give {Option('costs', option)}. "
            f"If it is a feature, rename it; if neither, give {Option('ignore', option)}."
        )
    return []


def read_features(sheet: Sheet, ids: str, names: Sequence[str], categorical: Sequence[str]) -> pd.DataFrame:
    categories = [sheet.column(name) for name in categorical]
    _warn_of_counters(sheet, ids, names)
    columns = {}
    for name in _without_verdicts(sheet, names, categories):
        column = sheet.typed(name, name in categories or name in sheet.categorical)
        if name not in categories and _is_free_text(sheet, name, column):
            warn(
                f"{sheet.source}: {name} is free text, and is left out. To keep it, give {Option('categorical', name)}."
            )
            continue
        columns[name] = column
        if column.dtype == float and _POSSIBLE_COST.fullmatch(plain_name(name)):
            warn(f"{sheet.source}: {name} is taken for a feature, since other columns are the costs.")
        if column.dtype == float and np.isinf(column).any():
            warn(
                f"{sheet.source}, line {column.index[np.isinf(column)][0]}: {name} is infinite, and is read as missing."
            )
            columns[name] = column.mask(np.isinf(column))
    if not columns:
        raise InputError(f"{sheet.source} has no feature beside the ids.")
    return _by_instance(sheet, ids, columns)


def read_costs(
    sheet: Sheet, ids: str, names: Sequence[str], features: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, Step]]:
    """A cost column is a step. It provides the feature of its name, or those whose names begin with it."""
    columns = {name: sheet.numbers(name) for name in names}
    for name, column in columns.items():
        for line in column.index[(column < 0) | np.isinf(column)]:
            raise sheet.error(line, f"the cost {name} must be a finite time, and not negative.")
    costs, spelling = _by_instance(sheet, ids, columns), respelled(features, names)

    def step_of(feature: str) -> str | None:
        prefixes = [
            name for name in names if re.match(rf"{re.escape(name)}([\W_]|$)", spelling.get(feature, feature))
        ]
        return max(prefixes, key=len, default=None)

    steps = {name: Step(tuple(each for each in features if step_of(each) == name)) for name in names}
    if all(map(step_of, features)) and all(step.provides for step in steps.values()):
        return costs, steps
    if len(names) > 1:
        warn(
            f"{sheet.source}: the cost columns do not match the features by name, so they are summed into one step."
        )
    return costs.sum(axis=1, min_count=1).to_frame("all"), {"all": Step(tuple(features))}


def read_folds(sheet: Sheet, ids: str, instances: Sequence[str], repeated: bool) -> tuple[Split, ...]:
    """`repeated` says whether the table's repetitions are those of the cross-validation."""
    repetition = sheet.find(["repetition"]) if repeated else None
    table = pd.DataFrame({"id": sheet.names(ids), "fold": sheet.numbers(sheet.column("fold"))})
    table = table.assign(repetition=sheet.cells[repetition] if repetition else "").drop_duplicates()
    for line in table.index[(table["fold"] % 1 != 0) | table.duplicated(["id", "repetition"])]:
        advice = "If the folds number repeated runs, call their column repetition."
        raise sheet.error(line, f"each instance needs one fold, as a whole number. {advice}")
    splits = []
    for number, (_, rows) in enumerate(table.groupby("repetition", sort=False), 1):
        folds = rows.set_index("id")["fold"].reindex(instances)
        if folds.isna().any() or folds.nunique() < 2:
            cause = (
                f"no fold for {listing(folds.index[folds.isna()])}" if folds.isna().any() else "only one fold"
            )
            raise InputError(f"{sheet.source} has {cause}.")
        # ASlib numbers folds from 1.
        splits += splits_from_folds(folds.rank(method="dense").to_numpy(), number)
    return tuple(splits)
