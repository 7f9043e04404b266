"""`asel.check`: every mistake in a scenario, and what is legal but misleads a benchmark."""

from pathlib import Path

import numpy as np
import pandas as pd

from asel._files import PathLike
from asel.errors import listing
from asel.scenario._arff import read_arff
from asel.scenario._fields import read_fields
from asel.scenario._locate import locate
from asel.scenario._problems import NEVER, Problems
from asel.scenario._read import files_in, load_folder
from asel.scenario._scenario import RUN_STATUSES, Scenario

_REQUIRED_KEYS = ("scenario_id", "algorithm_cutoff_time", "number_of_feature_steps", "default_steps")
_MARKERS = (-1, -99, -512, -999, -9999, -99999, 999, 9999, 99999, 999999)


def _check_description(scenario: Scenario, path: Path, problems: Problems) -> None:
    fields, _ = read_fields(path)
    if absent := [key for key in _REQUIRED_KEYS if fields[key].line is None]:
        problems.add(path, None, f"the format requires {listing(absent)}.", NEVER)
    stated = fields["number_of_feature_steps"]
    counts = (len(scenario.steps), len(scenario.steps) + len(fields["algorithm_feature_steps"].children))
    if stated.values and pd.to_numeric(stated.values[0], errors="coerce") not in counts:
        problems.add(
            path,
            stated.line,
            f"number_of_feature_steps is {stated.values[0]}, but there are {counts[0]}.",
            NEVER,
        )


def _check_runs(scenario: Scenario, path: Path, problems: Problems) -> None:
    runs, measure, cutoff = scenario.runs, scenario.measures[0], scenario.cutoff
    values, ok = runs.get(measure.name, np.nan), runs["runstatus"] == "ok"
    findings = {
        "have the status ok but no value, and count as failed": ok & pd.isna(values) & (measure.name in runs),
        "have a status that the format does not know, and count as failed": runs["runstatus"].notna()
        & ~runs["runstatus"].isin(RUN_STATUSES),
        "repeat an earlier one, so the scenario needs --repeated-runs mean": runs.duplicated(
            ["instance_id", "algorithm"]
        ),
    }
    if measure.is_runtime and cutoff:
        findings[
            "failed well within the cutoff. asel trusts the status; a tool that reads only values sees fast runs"
        ] = ~ok & (values < 0.9 * cutoff)
        findings["have the status ok but exceed the cutoff, and count as failed"] = ok & (values > cutoff)
    for message, found in findings.items():
        if found.any():
            problems.add(
                path, runs.index[found][0], f"{found.sum()} runs, from this one on, {message}.", NEVER
            )


def _check_markers(path: Path, rows: pd.DataFrame, problems: Problems) -> None:
    numbers = rows.drop(columns="repetition", errors="ignore").select_dtypes("number")
    for marker in _MARKERS:
        hits = numbers == marker
        others = numbers.mask(hits)
        apart = others.min() >= 0 if marker < 0 else others.max() < marker / 10
        if len(suspects := numbers.columns[(hits.sum() > 1) & apart]):
            message = f"{marker} lies apart from the other values of {listing(suspects, 4)}. If it means missing, write ?."
            problems.add(path, rows.index[hits[suspects].any(axis=1)][0], message, NEVER)


def _check_twins(scenario: Scenario, path: Path, rows: pd.DataFrame, problems: Problems) -> None:
    """Twins on both sides of a fold let a model recall the answer."""
    fold_of = {
        scenario.instances[row]: s.fold
        for s in scenario._splits
        if s.repetition == scenario._splits[0].repetition
        for row in s.test
    }
    rows = rows.drop_duplicates("instance_id")
    values = rows.drop(columns=["instance_id", "repetition"], errors="ignore")
    rows = rows[values.notna().mean(axis=1) > 0.5]
    twins = rows["instance_id"].groupby(pd.util.hash_pandas_object(values.loc[rows.index], index=False))
    split_up = rows["instance_id"].map(fold_of).groupby(twins.ngroup()).transform("nunique") > 1
    if split_up.any():
        line = rows.index[split_up][0]
        example = rows.loc[twins.ngroup() == twins.ngroup()[line], "instance_id"]
        message = f"{split_up.sum()} instances have the same features as one in another fold, such as {listing(example, 2)}."
        problems.add(
            path, line, f"{message} If they are duplicates, keep them together with --groups.", NEVER
        )


def check(scenario: PathLike) -> pd.DataFrame:
    """A row per problem. An error stops a run that uses that part of the scenario; a warning stops none."""
    folder = locate(scenario)
    loaded, problems = load_folder(folder)
    if loaded is not None:
        files = files_in(folder)
        _check_description(loaded, files["description.txt"], problems)
        _check_runs(loaded, files["algorithm_runs.arff"], problems)
        features = read_arff(files["feature_values.arff"], Problems())
        _check_markers(features.path, features.rows, problems)
        _check_twins(loaded, features.path, features.rows, problems)
        for name, consequence in (
            ("cv.arff", "folds will be drawn at random"),
            ("readme.txt", "the format requires it"),
        ):
            if name not in files:
                problems.add(folder / name, None, f"the file is missing; {consequence}.", NEVER)
    rows = [
        ("warning" if each.part == NEVER else "error", each.path.name, each.line, each.message)
        for each in problems
    ]
    table = pd.DataFrame(rows, columns=["severity", "file", "line", "message"]).astype({"line": "Int64"})
    return table.sort_values(["severity", "file", "line"], ignore_index=True)
