"""The tables of a run folder."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from asel.common import (
    InputError,
    PathLike,
    listing,
    open_text,
    read_exact_csv,
    to_csv,
    unprotect,
    warn,
    write_text,
)
from asel.runtime import pick_as_json
from asel.study._predictions import PREDICTION_COLUMNS
from asel.study._results import RESULT_COLUMNS, Results
from asel.study.folder._damage import damaged_rows
from asel.study.folder._record import read_record, write_record
from asel.task import METRICS, group_names

_TEXT = (
    "scenario",
    "model",
    "instance_id",
    "algorithm",
    "presolvers",
    "steps",
    "schedule",
    "group",
    "ranking",
    "error",
)
_TABLES = {
    "predictions.csv": PREDICTION_COLUMNS,
    "baselines.csv": PREDICTION_COLUMNS,
    "results.csv": RESULT_COLUMNS,
}
_REPAIR = "Run the same command again, which rebuilds the tables."


def _read_table(path: Path, raw_names: bool) -> pd.DataFrame:
    with open_text(path, "bytes of results") as stream:
        try:
            table = read_exact_csv(
                stream,
                dtype=dict.fromkeys(_TEXT, object) | dict.fromkeys(METRICS, float),
                keep_default_na=False,
                na_values=[""],
            )
        except ValueError as error:
            raise InputError(f"{path} is damaged: {str(error).strip()}. {_REPAIR}") from None
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        if stream.read() != b"\n":
            raise InputError(f"{path} is damaged: its last line is cut. {_REPAIR}")
    numbers = [name for name in _TABLES[path.name] if name not in _TEXT]
    has_columns = set(_TABLES[path.name]) <= set(table)
    if not has_columns or (len(table) and not all(map(pd.api.types.is_numeric_dtype, table[numbers].dtypes))):
        raise InputError(f"{path} is damaged: its columns are not those that asel wrote. {_REPAIR}")
    if not raw_names:
        table = table.assign(
            **{name: table[name].map(unprotect).astype(object) for name in _TEXT if name in table}
        )
    return table


def _groups_of_format_1(ends: pd.DataFrame, groups: Any) -> pd.Series:
    """By instance, for one scenario. Format 1 recorded only where the groups came from."""
    instances = ends["instance_id"].unique()
    try:
        return pd.Series(group_names(groups, list(instances)), instances)
    except InputError as error:
        warn(f"Instances that always shared a fold stand in for the groups, which were not stored. {error}")
        return ends.groupby("instance_id")[["repetition", "fold"]].apply(
            lambda rows: str(rows.to_numpy().tolist())
        )


def _add_groups(predictions: pd.DataFrame, ends: pd.DataFrame, groups: Any) -> None:
    by_scenario = {name: _groups_of_format_1(rows, groups) for name, rows in ends.groupby("scenario")}
    known = pd.concat(by_scenario)
    for table in (predictions, ends):
        table["group"] = known.reindex(
            pd.MultiIndex.from_frame(table[["scenario", "instance_id"]])
        ).to_numpy()


def _read_tables(folder: Path, record: dict[str, Any]) -> Results:
    settings = record["settings"]
    predictions, ends, table = (_read_table(folder / name, settings["raw_names"]) for name in _TABLES)
    for each in (predictions, ends):
        if "schedule" not in each:
            # Format 1 had picks alone.
            schedules = each["algorithm"].map(pick_as_json).astype(object)
            each.insert(len(PREDICTION_COLUMNS), "schedule", schedules)
    if settings["groups"] is not None and "group" not in ends and len(ends):
        _add_groups(predictions, ends, settings["groups"])
    return Results(table, predictions, ends, record)


def _keys(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[["scenario", "model"]])


def without_rows(results: Results, keys: Collection[tuple[str, str]]) -> Results:
    """Without these scenarios and models, and without the ends of a scenario that is left with none."""
    table, predictions = (
        each[~_keys(each).isin(list(keys))] for each in (results.table, results.predictions)
    )
    ends = results.baselines[results.baselines["scenario"].isin(table["scenario"])]
    return Results(table, predictions, ends, results.record)


def sound_results(folder: Path, record: dict[str, Any]) -> Results | None:
    """What a folder holds undamaged, for a new run to add to."""
    if not any((folder / name).exists() for name in _TABLES):
        return None
    advice = "Models that are not part of this run must be run again; their finished folds are kept."
    try:
        results = _read_tables(folder, record)
    except InputError as error:
        warn(f"The tables in {folder} are made anew. {str(error).removesuffix(_REPAIR).strip()} {advice}")
        return None
    faults = damaged_rows(results.table, results.predictions, results.baselines, record)
    if faults:
        names = listing(f"{model} on {scenario}" for scenario, model in faults)
        warn(f"The rows of {names} in {folder} are damaged, and are made anew. {advice}")
    return without_rows(results, faults)


def write_results(folder: Path, results: Results, earlier: Results | None, record: dict[str, Any]) -> None:
    """Rows of `earlier` stay in the tables, unless `results` has the same scenario and model."""
    tables = [results.predictions, results.baselines, results.table]
    if earlier is not None:
        kept = without_rows(earlier, _keys(results.table))
        ends = kept.baselines[~kept.baselines["scenario"].isin(results.table["scenario"])]
        for position, old in enumerate([kept.predictions, ends, kept.table]):
            parts = [part for part in (old, tables[position]) if len(part)]
            tables[position] = pd.concat(parts, ignore_index=True) if parts else tables[position]
    for name, table in zip(_TABLES, tables, strict=True):
        write_text(folder / name, to_csv(table, record["settings"]["raw_names"]))
    renewed = set(_keys(results.table))
    earlier_mcp = [key for key in record.get("earlier_mcp", ()) if tuple(key) not in renewed]
    write_record(
        folder, {**record, "earlier_mcp": earlier_mcp, "rows": list(_keys(tables[-1])), "finished": True}
    )


def check_one_mcp(results: Results) -> None:
    """Refuse results in which a model's stored mcp includes the cost of its features."""
    for scenario, model in results.record.get("earlier_mcp", ()):
        rows = results.predictions.query("scenario == @scenario and model == @model")
        is_pick = (rows["presolvers"] == "[]") & (rows["schedule"] == rows["algorithm"].map(pick_as_json))
        has_step_in_schedule = rows["schedule"].str.contains(r'(?:^\[\[|\], )"')
        pays = (rows["steps"] != "[]") | has_step_in_schedule
        if (pays & ~is_pick).any() and results.record["scenarios"][scenario].get("is_runtime", True):
            raise InputError(
                f"The stored mcp of {model} on {scenario} includes the cost of its features, and a single pick's "
                "does not, so they cannot be compared. Run it again, or score its predictions.csv with `asel score`."
            )


def read_results(folder: PathLike) -> Results:
    """Open a folder that `--out` wrote. One whose tables are cut or disagree is refused.

    Args:
        folder: The folder of a run, a search or scored picks.
    """
    path = Path(folder)
    record = read_record(path)
    if record["kind"] == "parity":
        raise InputError(f"{path} was written by `asel parity`. Its result is parity.csv.")
    if not (path / "results.csv").exists():
        raise InputError(f"The run in {path} has not finished. Run the same command again to continue it.")
    if not record.get("finished"):
        warn(f"The last run in {path} has not finished, so its models are missing.")
    results = _read_tables(path, record)
    faults = damaged_rows(results.table, results.predictions, results.baselines, record)
    if faults:
        (scenario, model), fault = next(iter(faults.items()))
        raise InputError(f"{path} is damaged: for {model} on {scenario}, {fault}. {_REPAIR}")
    return results
