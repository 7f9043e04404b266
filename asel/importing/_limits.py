"""The seconds that each run was allowed, and what that leaves unknown."""

import numpy as np
import pandas as pd

from asel.importing._missing import NO_RECORD
from asel.importing._rules import RunRules
from asel.importing.tables._cells import Sheet
from asel.scenario import CAPPED, LIMIT, UNMEASURED, is_unknown

_PAIR = ["instance_id", "algorithm"]


def limit_column(sheet: Sheet, rules: RunRules) -> str | None:
    """In a long table. Without a cutoff, no quality was stopped early."""
    if rules.is_quality and not rules.cutoff:
        return None
    return sheet.find([LIMIT])


def _refuse(sheet: Sheet, is_wrong: pd.Series, message: str) -> None:
    if is_wrong.any():
        raise sheet.error(is_wrong.index[is_wrong][0], message)


def _stated_limits(sheet: Sheet, column: str | None, runs: pd.DataFrame) -> pd.Series:
    if column is None:
        return pd.Series(np.nan, runs.index)
    sheet.refuse_error_cells(column)
    limits = sheet.numbers(column).reindex(runs.index)
    _refuse(sheet, limits < 0, f"{column} is negative.")
    has_result = (runs["runstatus"] == "ok") | (runs["value"] > 0)
    _refuse(
        sheet, (limits == 0) & has_result, f"{column} is 0, as for a run never made, but there is a result."
    )
    return limits


def _reached_limit(runs: pd.DataFrame, limits: pd.Series, rules: RunRules) -> pd.Series:
    """A success that the table states may come a moment after the limit."""
    status = runs["runstatus"]
    is_stopped = status.isin(["timeout", CAPPED])
    if rules.missing_runs == "timeout":
        is_stopped |= status == NO_RECORD
    if rules.is_quality:
        return is_stopped
    # A status that is the same for every run tells nothing.
    is_stated = runs["is_stated"] & (status != "ok").any()
    is_proven = (status == "ok") & (is_stated | runs["answer"].notna())
    return is_stopped | ((runs["value"] >= limits) & ~is_proven & (status != UNMEASURED))


def with_limits_applied(
    sheet: Sheet, column: str | None, runs: pd.DataFrame, rules: RunRules
) -> pd.DataFrame:
    """The runs with their limits. One that reached a limit below the cutoff is capped."""
    limits, status = _stated_limits(sheet, column, runs), runs["runstatus"]
    if not rules.is_quality:
        # Without a limit, the time at which it was stopped says as much.
        limits = limits.mask(limits.isna() & (status == CAPPED) & (runs["value"] > 0), runs["value"])
    _refuse(
        sheet,
        limits.isna() & (status == CAPPED),
        f"a capped run needs its seconds in a column called {LIMIT}.",
    )

    cutoff = rules.cutoff or np.inf
    limits = limits.fillna(cutoff).clip(upper=cutoff)
    status = status.mask(status == CAPPED, "timeout")
    status = status.mask((limits < cutoff) & _reached_limit(runs, limits, rules), CAPPED)
    status = status.mask(limits == 0, UNMEASURED)
    values = runs["value"]
    if rules.limit < np.inf:
        values = values.mask(status == "timeout", rules.limit)
    return runs.assign(value=values, runstatus=status, limit=limits.mask(status == UNMEASURED, 0.0))


def without_earlier_attempts(runs: pd.DataFrame) -> pd.DataFrame:
    """Of the attempts at one run, that which ended, or else that with the highest limit.

    Attempts that ended under the same limit all stay, since they are repetitions.
    """
    runs = runs.assign(has_ended=~is_unknown(runs) & (runs["runstatus"] != NO_RECORD))
    known_until = runs[LIMIT].mask(runs["runstatus"] == NO_RECORD, -1)
    order = np.lexsort([known_until, runs["has_ended"]])
    ranked = runs.iloc[order]
    is_last = ~ranked.duplicated(_PAIR, keep="last")
    last_limit = ranked.groupby(_PAIR)[LIMIT].transform("last")
    kept = ranked[is_last | (ranked["has_ended"] & (ranked[LIMIT] == last_limit))]
    return kept.sort_index().drop(columns="has_ended")
