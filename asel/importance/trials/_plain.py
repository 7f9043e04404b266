"""A table that does not mark its parameters, such as one of your own or an export from Weights & Biases."""

import re

import numpy as np
import pandas as pd
from scipy import stats

from asel.common import InputError, Option, listing, warn
from asel.importance.trials._direction import HIGHER_IS_BETTER, LOWER_IS_BETTER, is_maximized, words_of
from asel.importance.trials._marked import usual_loss
from asel.importance.trials._trials import Choices, Conditions, Trials, states_in
from asel.importing import Sheet, plain_name

_BOOKKEEPING = re.compile(
    r"|(.*_)?(id|uuid|index|timestamp|date|datetime)|number|trial|trial_number|run|seed|state|status|duration|time"
    r"|(datetime|user_attrs|system_attrs|unnamed:)_.*|(start|end)_?time|.*ed_at|error|repetition|fold|_.*"
)
_WANDB_OWN = {
    "name",
    "notes",
    "user",
    "tags",
    "created",
    "runtime",
    "sweep",
    "group",
    "job_type",
    "hostname",
    "updated",
}
_DATE = r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}.*"
_RESULT_WORDS = HIGHER_IS_BETTER | LOWER_IS_BETTER
_CLOCK_WORDS = {"time", "elapsed", "clock", "wallclock", "seconds", "start", "started", "end", "finished"}
# Kolmogorov and Smirnov's distance, times the root of the sample's size, at the level of 1%.
_UNEVEN = 1.63
# As in loss_weight or min_score.
_SETTING_WORDS = {
    "weight",
    "min",
    "max",
    "threshold",
    "scale",
    "coef",
    "factor",
    "type",
    "fn",
    "function",
    "lambda",
}


def _is_wandb(sheet: Sheet) -> bool:
    names = set(map(plain_name, sheet.columns))
    return (
        {"name", "created"} <= names
        or {"name", "sweep"} <= names
        or bool({"_wandb", "_runtime", "_step"} & names)
    )


def _is_bookkeeping(sheet: Sheet, column: str) -> bool:
    cells = sheet.cells[column]
    if _BOOKKEEPING.fullmatch(plain_name(column)) or cells.str.fullmatch(_DATE).all():
        return True
    if _is_wandb(sheet) and plain_name(column) in _WANDB_OWN:
        return True
    if sheet.numeric_share(column) < 0.5:
        return cells.nunique() > 0.9 * len(cells)
    is_clock = _is_sorted(sheet.parsed(column)) and bool(words_of(column) & _CLOCK_WORDS)
    return sheet.counts_rows(column) or is_clock


def _is_sorted(values: pd.Series) -> bool:
    return values.is_unique and (values.is_monotonic_increasing or values.is_monotonic_decreasing)


def _has_many_values(values: pd.Series) -> bool:
    return values.nunique() > min(12, len(values) / 2)


def _follows(values: pd.Series, losses: pd.Series) -> bool:
    return abs(values.corr(losses, method="spearman")) > 0.8


def _is_evenly_drawn(values: pd.Series) -> bool:
    """On a linear or a log scale, as a random search's values are and measurements seldom are."""
    values = values[np.isfinite(values)]
    scales = [values, np.log(values)] if values.min() > 0 else [values]
    distance = min(stats.kstest(each, "uniform", (each.min(), np.ptp(each))).statistic for each in scales)
    return bool(distance <= _UNEVEN / np.sqrt(len(values)) + 1 / values.nunique())


def _is_result(sheet: Sheet, column: str, loss: str) -> bool:
    """A parameter can be called loss, but then it has a few values only. One called rank does not follow the loss."""
    words, values = words_of(column), sheet.parsed(column)
    if not _has_many_values(values) or words & _SETTING_WORDS:
        return False
    return bool(words & _RESULT_WORDS) or ("rank" in words and _follows(values, sheet.parsed(loss)))


def _possible_results(sheet: Sheet, columns: list[str], loss: str) -> list[str]:
    losses, place = sheet.parsed(loss), sheet.columns.index
    has_columns_before = any(place(name) < place(loss) for name in columns)
    suspects = []
    for name in columns:
        values = sheet.parsed(name)
        if values.nunique() <= 2:
            continue
        is_named_so = bool(words_of(name) & (_RESULT_WORDS | {"val", "test", "train", "time", "best"}))
        is_placed_so = has_columns_before and place(name) > place(loss)
        if _follows(values, losses) or is_named_so or is_placed_so or _is_wandb(sheet):
            suspects.append(name)
    return suspects


def _check_parameters(sheet: Sheet, columns: list[str], loss: str) -> None:
    """A result or a clock among the parameters would take their share, and a parameter left out would get none."""
    suspects = _possible_results(sheet, columns, loss)
    unclear = []
    for name in columns:
        values = sheet.parsed(name)
        looks_measured = name in suspects and _has_many_values(values) and not _is_evenly_drawn(values)
        if looks_measured or _is_sorted(values):
            unclear.append(name)
    if unclear:
        raise InputError(
            f"{sheet.source} does not say whether these were set or measured: {listing(unclear, 50)}. "
            f"Name the parameters among {listing(columns, 50)} with {Option('parameters', takes='A,B')}."
        )
    if suspects:
        warn(
            f"Ranked as parameters, though the table does not rule out that they are results: {listing(suspects, 50)}. "
            f"{Option('parameters', takes='A,B')} chooses the columns."
        )


def _parameter_columns(sheet: Sheet, loss: str, conditions: Conditions) -> list[str]:
    others = [name for name in sheet.columns if name not in (loss, *conditions.columns)]
    results = [name for name in others if _is_result(sheet, name, loss)]
    bookkeeping = [name for name in others if name not in results and _is_bookkeeping(sheet, name)]
    for what, names in (("ids, times or bookkeeping", bookkeeping), ("other results of a trial", results)):
        if names:
            shown = listing((name or "the unnamed column" for name in names), 50)
            warn(f"Left out as {what}: {shown}. {Option('parameters', takes='A,B')} chooses the columns.")
    columns = [name for name in others if name not in (*results, *bookkeeping)]
    if not columns:
        raise InputError(
            f"No column of {sheet.source} looks like a parameter. Name them with {Option('parameters', takes='A,B')}."
        )
    _check_parameters(sheet, columns, loss)
    return columns


def from_sheet(sheet: Sheet, choices: Choices) -> Trials:
    loss = sheet.column(choices.loss) if choices.loss else usual_loss(sheet)
    maximize = is_maximized(sheet.source, loss, choices.maximize)
    conditions = Conditions.of(sheet, loss, choices)
    columns = list(map(sheet.column, choices.parameters)) or _parameter_columns(sheet, loss, conditions)
    categorical, states = list(map(sheet.column, choices.categorical)), states_in(sheet, loss)
    trials = Trials(
        pd.DataFrame({name: _values(sheet, name, name in categorical) for name in columns}),
        sheet.numbers(loss, states.notna()).rename(loss),
        maximize,
        log=list(map(sheet.column, choices.log)),
        states=states,
    )
    return conditions.applied(sheet, trials)


def _values(sheet: Sheet, column: str, is_categorical: bool) -> pd.Series:
    """None is a value of its own, as in max_depth=None, where an empty cell is an inactive parameter."""
    return sheet.typed(column, is_categorical or bool((sheet.words(column) == "none").any()))
