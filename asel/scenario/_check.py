"""`asel.check`: every mistake in a scenario, and what is legal but misleads a benchmark."""

from pathlib import Path

import numpy as np
import pandas as pd

from asel.common import Option, PathLike, listing
from asel.scenario._arff import read_arff
from asel.scenario._data import RUN_STATUSES
from asel.scenario._fields import read_fields
from asel.scenario._locate import locate
from asel.scenario._partial import UNKNOWN_STATUSES
from asel.scenario._problems import NEVER, Problems
from asel.scenario._read import files_in, load_folder, runs_file_among
from asel.scenario._scenario import Scenario
from asel.scenario._tables import check_instances, keyed_rows

_REQUIRED_KEYS = ("scenario_id", "algorithm_cutoff_time", "number_of_feature_steps", "default_steps")
_KEYS_FOR_R = (
    *(
        "maximize",
        "performance_type",
        "algorithm_cutoff_memory",
        "features_cutoff_time",
        "features_cutoff_memory",
    ),
    *("features_deterministic", "features_stochastic", "feature_steps", "metainfo_algorithms"),
)
_MARKERS = (-1, -99, -512, -999, -9999, -99999, 999, 9999, 99999, 999999)


def _check_description(scenario: Scenario, path: Path, problems: Problems) -> None:
    fields, is_old = read_fields(path)
    lacking = [key for key in _KEYS_FOR_R if key not in fields.children]
    if is_old or lacking:
        needed = "the YAML format" if is_old else listing(lacking, 10)
        problems.add(path, None, f"R's aslib cannot read this file without {needed}.", NEVER)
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
        & ~runs["runstatus"].isin(RUN_STATUSES + UNKNOWN_STATUSES),
        f"repeat an earlier one, so the scenario needs {Option('repeated_runs', 'mean')}": runs.duplicated(
            ["instance_id", "algorithm"]
        ),
    }
    if measure.is_runtime and cutoff:
        findings[
            "failed well within the cutoff. asel trusts the status; a tool that reads only values sees fast runs"
        ] = ~ok & (values < 0.9 * cutoff)
        findings["have the status ok but exceed the cutoff, and count as failed"] = ok & (values > cutoff)
        findings["have the status ok but took the whole cutoff, so that any feature cost fails them"] = ok & (
            values == cutoff
        )
    for message, found in findings.items():
        if found.any():
            problems.add(
                path, runs.index[found][0], f"{found.sum()} runs, from this one on, {message}.", NEVER
            )


def _check_markers(path: Path, rows: pd.DataFrame, problems: Problems) -> None:
    numbers = rows.drop(columns="repetition", errors="ignore").select_dtypes("number")
    for marker in _MARKERS:
        hits = numbers == marker
        repeated = numbers.columns[hits.sum() > 1]
        others = numbers[repeated].mask(hits[repeated])
        apart = others.min() >= 0 if marker < 0 else others.max() < marker / 10
        if len(suspects := repeated[apart]):
            message = f"{marker} lies apart from the other values of {listing(suspects, 4)}. If it means missing, write ?."
            problems.add(path, rows.index[hits[suspects].any(axis=1)][0], message, NEVER)


def _check_twins(scenario: Scenario, path: Path, rows: pd.DataFrame, problems: Problems) -> None:
    """Twins on both sides of a fold let a model recall the answer. Random folds would part them too."""
    rows = rows.drop_duplicates("instance_id")
    values = rows.drop(columns=["instance_id", "repetition"], errors="ignore")
    values = values[values.notna().mean(axis=1) > 0.5]
    if values.empty:
        return
    ids, vectors = rows.loc[values.index, "instance_id"], pd.util.hash_pandas_object(values, index=False)
    fold_of: dict[str, int] = {}
    for split in scenario.splits:
        if split.repetition == scenario.splits[0].repetition:
            fold_of |= {scenario.instances[row]: split.fold for row in split.test}
    parted = (ids.map(fold_of) if fold_of else ids).groupby(vectors).transform("nunique") > 1
    if not parted.any():
        return
    line = ids.index[parted][0]
    example = listing(ids[vectors == vectors[line]], 2)
    if fold_of:
        message = (
            f"{parted.sum()} instances have the same features as one in another fold, such as {example}."
        )
    else:
        message = (
            f"{parted.sum()} instances share {vectors[parted].nunique()} feature vectors, such as {example}."
        )
    problems.add(
        path, line, f"{message} If they are duplicates, keep them together with {Option('groups')}.", NEVER
    )


def _check_gaps(scenario: Scenario, path: Path, rows: pd.DataFrame, problems: Problems) -> None:
    """The format explains every missing feature by the status of a step."""
    if scenario.feature_status is None:
        return
    is_ok = (scenario.feature_status.astype(object) == "ok").groupby(level=0).all()
    rules = scenario.step_rules
    for name, step in rules.by_name.items():
        needed = rules.names if rules.needs_all else rules.in_order([name])
        ran = rows["instance_id"].map(is_ok.reindex(columns=needed, fill_value=False).all(axis=1)).eq(True)
        gaps = rows.loc[ran, [feature for feature in step.provides if feature in rows]].isna()
        lines = gaps.index[gaps.any(axis=1)]
        if len(lines):
            lacking = listing(gaps.columns[gaps.loc[lines[0]]], 3)
            more = f" So do {len(lines) - 1} more rows." if len(lines) > 1 else ""
            message = (
                f"{rows.loc[lines[0], 'instance_id']} lacks {lacking}, although the step {name} is ok.{more}"
            )
            problems.add(path, lines[0], message, NEVER)


def _check_ground_truth(scenario: Scenario, path: Path, problems: Problems) -> None:
    truth = read_arff(path, Problems())
    if "instance_id" not in truth.attributes:
        problems.add(path, None, "the attribute 'instance_id' is missing.", NEVER)
        return
    rows = keyed_rows(truth, ["instance_id"], problems, NEVER)
    check_instances(truth, rows["instance_id"], pd.Index(scenario.instances, dtype=object), problems, NEVER)
    for name, attribute in truth.attributes.items():
        if attribute.levels:
            foreign = rows.loc[rows[name].notna() & ~rows[name].isin(attribute.levels), name]
            cases = (
                (line, f"{name} is {text!r}, not one of {listing(attribute.levels)}.")
                for line, text in foreign.items()
            )
            problems.add_each(path, cases, NEVER)


def check(scenario: PathLike) -> pd.DataFrame:
    """Find the mistakes in a scenario's files.

    Args:
        scenario: Its folder or its name.

    Returns:
        A row per problem. An error stops a run that uses that part of the scenario; a warning stops none.

    Example:
        >>> problems = asel.check("sparse-solvers")
    """
    folder = locate(scenario)
    loaded, problems = load_folder(folder)
    if loaded is not None:
        files = files_in(folder)
        _check_description(loaded, files["description.txt"], problems)
        _check_runs(loaded, files[runs_file_among(files)], problems)
        features = read_arff(files["feature_values.arff"], Problems())
        _check_markers(features.path, features.rows, problems)
        _check_twins(loaded, features.path, features.rows, problems)
        _check_gaps(loaded, features.path, features.rows, problems)
        if loaded.ground_truth is not None:
            _check_ground_truth(loaded, files["ground_truth.arff"], problems)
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
