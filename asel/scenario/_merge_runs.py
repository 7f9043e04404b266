"""The runs of two scenarios as one table."""

import numpy as np
import pandas as pd

from asel.common import InputError, Option, check_limit, listing
from asel.scenario._data import ScenarioData
from asel.scenario._partial import CAPPED, LIMIT, UNMEASURED, is_unknown, run_limits

_RUN_KEY = ["instance_id", "algorithm", "repetition"]


def conflicts_of(first: pd.DataFrame, second: pd.DataFrame) -> pd.Index:
    """The rows that both have, with another value in a column that both have."""
    rows, columns = first.index.intersection(second.index), first.columns.intersection(second.columns)
    ours, theirs = (table.loc[rows, columns].astype(object) for table in (first, second))
    return rows[((ours != theirs) & (ours.notna() | theirs.notna())).any(axis=1)]


def _measured(scenario: ScenarioData) -> pd.DataFrame:
    return scenario.settled(scenario.runs[~is_unknown(scenario.runs)]).set_index(_RUN_KEY)


def _ended_too_early(scenario: ScenarioData, other: ScenarioData) -> pd.Index:
    """The runs that ended in one scenario before the limit at which the other stopped them."""
    runtime = next((each.name for each in scenario.measures if each.is_runtime), None)
    capped = other.runs[other.runs["runstatus"] == CAPPED].set_index(_RUN_KEY)
    if capped.empty or runtime not in scenario.runs:
        return capped.index[:0]
    ended = _measured(scenario).reindex(capped.index)
    return capped.index[(ended["runstatus"] != "timeout") & (ended[runtime] < capped[LIMIT])]


def _check_consistent(first: ScenarioData, second: ScenarioData) -> None:
    conflicts = [
        *conflicts_of(_measured(first), _measured(second)),
        *_ended_too_early(first, second),
        *_ended_too_early(second, first),
    ]
    if conflicts:
        names = (f"{algorithm} on {instance}" for instance, algorithm, _ in conflicts)
        raise InputError(f"These runs conflict: {listing(names, 3)}.")


def _best_known(runs: pd.DataFrame, cutoff: float | None) -> pd.DataFrame:
    """Of the rows for one run, the first that is measured, or else the one with the highest limit."""
    known_until = run_limits(runs, cutoff).where(is_unknown(runs), np.inf)
    order = np.argsort(-known_until.to_numpy(), kind="stable")
    return runs.iloc[order].drop_duplicates(_RUN_KEY).sort_index()


def _absent_pairs(runs: pd.DataFrame, name: str) -> pd.DataFrame:
    instances, algorithms = runs["instance_id"].unique(), runs["algorithm"].unique()
    check_limit("runs", len(instances) * len(algorithms), name)
    pairs = pd.MultiIndex.from_product([instances, algorithms], names=["instance_id", "algorithm"])
    return pairs.difference(pd.MultiIndex.from_frame(runs[pairs.names])).to_frame(index=False)


def merged_runs(first: ScenarioData, second: ScenarioData, missing_runs: str) -> pd.DataFrame:
    _check_consistent(first, second)
    runs = _best_known(pd.concat([first.runs, second.runs], ignore_index=True), first.cutoff)
    absent = _absent_pairs(runs, first.name)
    if len(absent) and missing_runs != UNMEASURED:
        names = absent["algorithm"] + " on " + absent["instance_id"]
        raise InputError(
            f"Neither has the runs of {listing(names, 3)}. "
            f"For a partial scenario, give {Option('missing_runs', UNMEASURED)}."
        )
    if len(absent):
        runs = pd.concat([runs, absent.assign(repetition=1, runstatus=UNMEASURED)])
    return first.settled(runs.reset_index(drop=True))
