"""Columns among the features that would tell a selector how the runs went."""

import re

import pandas as pd

from asel.common import InputError, Option, listing, warn
from asel.importing._roles import marks_by_algorithm
from asel.importing._rules import RunRules
from asel.importing.tables._cells import Sheet
from asel.importing.tables._names import plain_name

_SUMMARY_OF_RUNS = re.compile(r"(vbs|sbs|virtual_best|oracle|best|winner|fastest)([._].*)?")


def _looks_like_runs(sheet: Sheet, column: str, rules: RunRules) -> bool:
    if _SUMMARY_OF_RUNS.fullmatch(plain_name(column)):
        return True
    values = sheet.parsed(column)
    return bool(values.max() == rules.limit and (values.dropna() % 1 != 0).any())


def without_runs(features: Sheet, ids: str, rules: RunRules) -> Sheet:
    """Where one table holds both, the features are what is left beside the algorithms that the user named."""
    if not rules.algorithms or not all(features.find([name]) for name in rules.algorithms):
        return features
    algorithms = [features.column(name) for name in rules.algorithms]
    marks = marks_by_algorithm(features, [name for name in features.columns if name != ids])
    of_runs = list(algorithms)
    for name in algorithms:
        of_runs += marks.get(name, [])
    rest = [name for name in marks if name not in of_runs]
    prefixes = tuple(f"{plain_name(name)}_" for name in algorithms)
    doubtful = []
    for name in rest:
        if marks[name] or plain_name(name).startswith(prefixes) or _looks_like_runs(features, name, rules):
            doubtful += [name, *marks[name]]
    if doubtful:
        raise InputError(
            f"{features.source}: {listing(doubtful)} may be results of runs, which would give the answer away. "
            f"Leave them out with {Option('ignore', ','.join(doubtful))}, or keep the features in a table of their own."
        )
    warn(
        f"{features.source}: the columns beside the algorithms are taken for features: {listing(rest)}. "
        f"Leave out any that holds results with {Option('ignore')}."
    )
    return features.without(of_runs)


def check_for_leaks(features: pd.DataFrame, algorithms: set[str], source: str) -> None:
    def names_algorithms(column: pd.Series) -> bool:
        return column.dtype == "category" and column.nunique() > 1 and set(column.dropna()) <= algorithms

    if leaks := [name for name, column in features.items() if name in algorithms or names_algorithms(column)]:
        raise InputError(
            f"{source}: {listing(leaks)} would give the answer away, being named after an algorithm or naming one. "
            f"Leave it out with {Option('ignore')}. If one table holds both runs and features, "
            f"name the algorithms' columns with {Option('algorithms', takes='A,B')}."
        )
