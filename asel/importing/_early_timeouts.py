"""Timeouts that never had the whole cutoff, and so may be successes within it."""

import numpy as np
import pandas as pd

from asel.common import Option
from asel.importing._rules import RunRules
from asel.importing.tables._cells import Sheet
from asel.scenario import CAPPED, LIMIT

# Their unit may differ from that of the runtimes, so they are not read as `limit`.
_LIMIT_NAMES = ("time_limit", "timelimit", "cpu_limit", "max_time", "captime", "cutoff", "cutoff_time")
# A limit on the wall clock stops a run at a somewhat lower CPU time.
_NEARLY_WHOLE = 0.9
# A run that hung until the wall clock stopped it has next to no CPU time.
_IDLE_SECONDS = 0.1
# Fewer early timeouts may be accidents, unless no run took longer.
_FEWEST_EARLY = 3
# Runs that one limit stopped end within this factor of each other.
_PILE_WIDTH = 1.02
_FEWEST_IN_PILE = 4
_PILE_SHARE = 1 / 3


def _pile(times: pd.Series) -> pd.Series:
    """Those that crowd at one time, if enough do."""
    ordered = np.sort(times.to_numpy())
    sizes = np.searchsorted(ordered, ordered * _PILE_WIDTH, side="right") - np.arange(len(ordered))
    start = ordered[sizes.argmax()]
    is_enough = sizes.max() >= max(_FEWEST_IN_PILE, _PILE_SHARE * len(times))
    return times[times.between(start, start * _PILE_WIDTH) & is_enough]


def _stopped_early(runs: pd.DataFrame, cutoff: float) -> pd.Series:
    """The times of the timeouts that point to a lower limit."""
    times = runs["recorded"][(runs["runstatus"] == "timeout") & (runs["recorded"] > _IDLE_SECONDS)]
    early = times[times < _NEARLY_WHOLE * cutoff]
    if early.empty:
        return early
    are_most = len(early) > len(times) / 2
    are_longest = runs["recorded"].max() <= early.max() * _PILE_WIDTH
    if are_most and (len(early) >= _FEWEST_EARLY or are_longest):
        return early
    return _pile(early)


def _refuse_unread_limits(sheet: Sheet, runs: pd.DataFrame, cutoff: float) -> None:
    column = sheet.find(_LIMIT_NAMES)
    if column is None:
        return
    limits = sheet.parsed(column).reindex(runs.index)
    was_stopped = (runs["runstatus"] == "timeout") | (runs["recorded"] >= limits)
    lower = limits[was_stopped & (limits > 0) & (limits < cutoff)]
    if len(lower):
        raise sheet.error(
            lower.index[0],
            f"{column} is {lower.iloc[0]:g}, below the cutoff of {cutoff:g}, and the run went that far. "
            f"If that is what each run was allowed, call the column {LIMIT} in a table with a row per run, "
            f"or lower {Option('cutoff')}. If not, give {Option('ignore', column)}.",
        )


def refuse_early_timeouts(sheet: Sheet, column: str | None, runs: pd.DataFrame, rules: RunRules) -> None:
    """`column` holds the limits, if the table has any. A run that states its limit is believed."""
    cutoff = rules.limit
    # A table in which nothing can succeed is refused for that.
    may_succeed = column is not None or runs["runstatus"].isin(["ok", CAPPED]).any()
    if cutoff == np.inf or not may_succeed:
        return
    if column is None:
        _refuse_unread_limits(sheet, runs, cutoff)
    else:
        runs = runs[sheet.is_missing(column).reindex(runs.index)]
    early = _stopped_early(runs, cutoff)
    if len(early):
        raise sheet.error(
            early.index[0],
            f"a timeout after {early.iloc[0]:g}, well below the cutoff of {cutoff:g} ({len(early)} in all). "
            f"Such a run may succeed within the cutoff. If all runs had one limit, give it as {Option('cutoff')}. "
            f"Otherwise state what each was allowed in a column called {LIMIT}, with a row per run.",
        )
