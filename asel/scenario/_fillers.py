"""The value that stands in a file for a failed run's quality where none was recorded.

ASlib's format allows no gap there. A timeout's recorded quality counts, though, and the worst one sets the
penalty, so a filler must be a gap again once it is read.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from asel.scenario._data import Measure
from asel.scenario._partial import is_unknown

FILLERS = "no_value_recorded"
# Folders of earlier versions have the worst value as their filler, and do not say so.
FIRST_FORMAT_TO_NAME_FILLERS = 3


def _qualities(runs: pd.DataFrame, measures: Iterable[Measure]) -> list[Measure]:
    return [measure for measure in measures if not measure.is_runtime and measure.name in runs]


def _has_failed(runs: pd.DataFrame) -> pd.Series:
    return (runs["runstatus"] != "ok") & ~is_unknown(runs)


def _worst(values: pd.Series, measure: Measure) -> float:
    return float(values.min() if measure.maximize else values.max())


def choose_fillers(runs: pd.DataFrame, measures: Iterable[Measure]) -> dict[str, float]:
    """For each quality with gaps, the worst value, or a little worse if a failed run recorded that one."""
    has_failed = _has_failed(runs)
    fillers = {}
    for measure in _qualities(runs, measures):
        values = runs[measure.name]
        worst = _worst(values, measure)
        if np.isnan(worst) or values[has_failed].notna().all():
            continue
        if (values[has_failed] == worst).any():
            worst = float(np.nextafter(worst, -np.inf if measure.maximize else np.inf))
        fillers[measure.name] = worst
    return fillers


def with_fillers(runs: pd.DataFrame, fillers: Mapping[str, float]) -> pd.DataFrame:
    has_failed = _has_failed(runs)
    runs = runs.copy()
    for name, filler in fillers.items():
        runs[name] = runs[name].mask(has_failed & runs[name].isna(), filler)
    return runs


def without_fillers(runs: pd.DataFrame, fillers: Mapping[str, float]) -> pd.DataFrame:
    has_failed = _has_failed(runs)
    runs = runs.copy()
    for name in fillers.keys() & set(runs.columns):
        runs[name] = runs[name].mask(has_failed & (runs[name] == fillers[name]))
    return runs


def without_unnamed_fillers(runs: pd.DataFrame, measures: Iterable[Measure]) -> pd.DataFrame:
    """For an earlier version's folder: timeouts that may hold a filler become other failures, and get the penalty."""
    is_doubtful = pd.Series(False, runs.index)
    for measure in _qualities(runs, measures):
        values = runs[measure.name]
        is_worst = values == _worst(values, measure)
        # A filler repeats a recorded value, and leaves no gap.
        if is_worst.sum() > 1 and values.notna().all():
            is_doubtful |= is_worst & (runs["runstatus"] == "timeout")
    if not is_doubtful.any():
        return runs
    statuses = runs["runstatus"].astype(object).mask(is_doubtful, "other")
    return runs.assign(runstatus=statuses.astype("category"))
