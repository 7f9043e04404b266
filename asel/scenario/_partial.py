"""Runs whose outcome is not known: those stopped at a limit below the cutoff, and those never made."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

CAPPED = "capped"
UNMEASURED = "unmeasured"
UNKNOWN_STATUSES = (CAPPED, UNMEASURED)
# The column of the seconds that each run was allowed.
LIMIT = "limit"

RUNS_FILE = "algorithm_runs.arff"
# Other readers of ASlib's format take any status but ok for a failure, so they must not find these runs.
PARTIAL_RUNS_FILE = "algorithm_runs_partial.arff"


def is_unknown(runs: pd.DataFrame) -> pd.Series:
    return runs["runstatus"].isin(UNKNOWN_STATUSES)


def run_limits(runs: pd.DataFrame, cutoff: float | None) -> pd.Series:
    """The seconds that each run was allowed: the cutoff unless the table says otherwise, and 0 if it was never made."""
    stated = runs[LIMIT].astype(float) if LIMIT in runs else pd.Series(np.nan, runs.index)
    return stated.fillna(cutoff or np.inf).mask(runs["runstatus"] == UNMEASURED, 0.0)


def with_limits(runs: pd.DataFrame, measures: Iterable[str], cutoff: float | None) -> pd.DataFrame:
    """The runs as a scenario holds them: with limits only if some are unknown, and no value for those."""
    names = [name for name in measures if name in runs]
    unknown = is_unknown(runs)
    if not unknown.any():
        return runs if LIMIT in names else runs.drop(columns=LIMIT, errors="ignore")
    values = {name: runs[name].mask(unknown) for name in names}
    return runs.assign(**values).assign(**{LIMIT: run_limits(runs, cutoff)})
