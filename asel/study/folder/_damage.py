"""Whether the three tables of a run folder still belong together."""

from typing import Any

import numpy as np
import pandas as pd

from asel.study._averages import averaged, gap_closed
from asel.task import METRICS

_PLACE = ["repetition", "fold", "instance_id"]
_NO_ROWS = pd.DataFrame(columns=[*_PLACE, "model"])


def _places(rows: pd.DataFrame) -> np.ndarray:
    places = rows[_PLACE].astype({"repetition": float, "fold": float})
    return np.sort(pd.util.hash_pandas_object(places, index=False).to_numpy())


def _fault(row: pd.Series, rows: pd.DataFrame, ends: pd.DataFrame, record: dict[str, Any]) -> str | None:
    settings, facts = record["settings"], record["scenarios"].get(row["scenario"])
    if facts is None:
        return "run.json lacks the scenario"
    vbs, sbs = (ends[ends["model"] == name] for name in ("vbs", "sbs"))
    if vbs.empty or not np.array_equal(_places(vbs), _places(sbs)):
        return "baselines.csv lacks rows"
    if len(rows) != len(vbs) * settings["seeds"]:
        return f"predictions.csv has {len(rows)} rows, not {len(vbs) * settings['seeds']}"
    same_places = np.array_equal(_places(rows), np.repeat(_places(vbs), settings["seeds"]))
    if not same_places or rows["seed"].isna().any():
        return "predictions.csv and baselines.csv have different rows"
    means, metric = averaged(rows, settings["average"]), facts["metric"]
    means["gap_closed"] = gap_closed(
        means[metric], averaged(sbs, settings["average"])[metric], averaged(vbs, settings["average"])[metric]
    )
    for name in (*METRICS, "gap_closed"):
        if not np.isclose(means[name], row[name], rtol=1e-6, atol=1e-9, equal_nan=True):
            return f"predictions.csv gives {name} {means[name]:.6g}, and results.csv {row[name]:.6g}"
    return None


def damaged_rows(
    table: pd.DataFrame, predictions: pd.DataFrame, ends: pd.DataFrame, record: dict[str, Any]
) -> dict[tuple[str, str], str]:
    """What is wrong, by scenario and model."""
    by_model = dict(iter(predictions.groupby(["scenario", "model"], sort=False)))
    by_scenario = dict(iter(ends.groupby("scenario", sort=False)))
    faults = {}
    for _, row in table[table["error"].isna()].iterrows():
        key = (row["scenario"], row["model"])
        fault = _fault(row, by_model.pop(key, _NO_ROWS), by_scenario.get(key[0], _NO_ROWS), record)
        if fault:
            faults[key] = fault
    listed = set(zip(table["scenario"], table["model"], strict=True))
    recorded = [tuple(key) for key in record.get("rows", ()) if tuple(key) not in listed]
    return faults | dict.fromkeys([*by_model, *recorded], "results.csv lacks the row")
