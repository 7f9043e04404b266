"""Tables that mark their parameters with a prefix: those of Ray Tune, MLflow and AMLTK, or your own."""

import re

from asel.common import InputError, Option, listing
from asel.importance.trials._trials import Choices, Trials, marked_trials
from asel.importing import Sheet
from asel.study import ESTIMATED_LOSS

_PARAMETER_PREFIXES = ("params_", "params.", "config/", "config:")
# MLflow's metrics.NAME, AMLTK's "metric:NAME [bounds] (direction)", and Optuna's value_NAME or values_NAME.
_METRIC = re.compile(r"(?:metrics\.|metric:|values?_)(.+?)(?: \[.*\])?(?: \(m..imize\))?", re.IGNORECASE)
_LOSS_NAMES = ("loss", "value", "objective", "par10", "cost")


def _metrics(sheet: Sheet) -> dict[str, str]:
    """The columns that are marked as results, by the name that the user gave them."""
    matches = filter(None, map(_METRIC.fullmatch, sheet.columns))
    return {match[1]: match[0] for match in matches}


def marked_loss(sheet: Sheet, name: str) -> str:
    """The column that the user means, who may leave out what the tool adds to its name."""
    return sheet.find([name]) or _metrics(sheet).get(name) or sheet.column(name)


def usual_loss(sheet: Sheet) -> str:
    """The column with a usual name for a loss."""
    loss = sheet.find(_LOSS_NAMES)
    if loss is None and sheet.find([ESTIMATED_LOSS]):
        raise InputError(
            f"The losses in {sheet.source} are estimates, and importances need the outcome of every run."
        )
    if loss is None:
        raise InputError(
            f"{sheet.source} has no column called loss. Name one of {listing(sheet.columns, 30)} with {Option('loss')}."
        )
    return loss


def _loss(sheet: Sheet, choices: Choices) -> str:
    if choices.loss:
        return marked_loss(sheet, choices.loss)
    metrics = list(_metrics(sheet).values())
    if not metrics or sheet.find(_LOSS_NAMES):
        return usual_loss(sheet)
    if len(metrics) > 1:
        raise InputError(
            f"{sheet.source} has several metrics. Name one of {listing(metrics, 30)} with {Option('loss')}."
        )
    return metrics[0]


def from_sheet(sheet: Sheet, choices: Choices) -> Trials | None:
    for prefix in _PARAMETER_PREFIXES:
        if any(name.lower().startswith(prefix) for name in sheet.columns):
            return marked_trials(sheet, prefix, _loss(sheet, choices), choices)
    return None
