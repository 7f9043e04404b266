"""Runs of which a table says nothing, whether their row is absent or their cell is empty."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from asel.common import InputError, Option, check_limit
from asel.importing._rules import RunRules
from asel.importing.tables._cells import Sheet
from asel.scenario import UNMEASURED

MISSING_RUN_CHOICES = ("error", "timeout", UNMEASURED)
# The status of such a run until `with_missing_runs` has settled it.
NO_RECORD = "no record"


def _check_spellings(algorithms: Iterable[str], source: str) -> None:
    spellings: dict[str, str] = {}
    for name in algorithms:
        other = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().strip(". "), name)
        if other != name:
            raise InputError(f"{source} lacks runs, and has both {other!r} and {name!r}. Spell them alike.")


def _with_absent_rows(runs: pd.DataFrame, source: str) -> pd.DataFrame:
    instances, algorithms = runs["instance_id"].unique(), runs["algorithm"].unique()
    check_limit("algorithms", len(algorithms), source)
    check_limit("runs", len(instances) * len(algorithms), source)
    pairs = pd.MultiIndex.from_product([instances, algorithms], names=["instance_id", "algorithm"])
    absent = pairs.difference(pd.MultiIndex.from_frame(runs[pairs.names]))
    if absent.empty:
        return runs
    _check_spellings(algorithms, source)
    rows = absent.to_frame(index=False).assign(repetition=1, value=np.nan, runstatus=NO_RECORD)
    return pd.concat([runs, rows])


def _refusal(sheet: Sheet, missing: pd.DataFrame) -> InputError:
    first = missing.iloc[0]
    place = ""
    if pd.notna(first["line"]):
        place = f" (empty in {'line' if sheet.separator else 'row'} {first['line']:.0f})"
    return InputError(
        f"{sheet.source} lacks runs, {len(missing)} in all, "
        f"such as {first['algorithm']!r} on {first['instance_id']!r}{place}. "
        f"If they were never run, as in a log of chosen solvers, give {Option('missing_runs', UNMEASURED)}, "
        f"or choose the algorithms with {Option('algorithms', takes='A,B')}. "
        f"If they timed out or failed, give {Option('missing_runs', 'timeout')}."
    )


def with_missing_runs(sheet: Sheet, runs: pd.DataFrame, rules: RunRules) -> pd.DataFrame:
    """A run for every instance and algorithm. This alone decides what a run without a record becomes."""
    runs = _with_absent_rows(runs.assign(line=runs.index), sheet.source).reset_index(drop=True)
    is_missing = runs["runstatus"] == NO_RECORD
    if is_missing.any() and rules.missing_runs == "error":
        raise _refusal(sheet, runs[is_missing])
    runs.loc[is_missing, "runstatus"] = rules.missing_runs
    return runs.drop(columns="line")


def with_unmeasured_instances(runs: pd.DataFrame, instances: Iterable[str], source: str) -> pd.DataFrame:
    """With a row for each algorithm on those of `instances` on which nothing ran."""
    untried, algorithms = sorted(set(instances) - set(runs["instance_id"])), runs["algorithm"].unique()
    if not untried:
        return runs
    check_limit("runs", len(runs) + len(untried) * len(algorithms), source)
    pairs = pd.MultiIndex.from_product([untried, algorithms], names=["instance_id", "algorithm"])
    rows = pairs.to_frame(index=False).assign(repetition=1, runstatus=UNMEASURED)
    return pd.concat([runs, rows], ignore_index=True)
