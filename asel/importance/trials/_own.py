"""The trials of `asel tune`."""

from pathlib import Path
from typing import Any

import pandas as pd

from asel.common import InputError
from asel.importance.trials._trials import Trials, warn_of_adaptive_sampler
from asel.importing import read_sheet
from asel.study import read_record, read_results


def from_search(table: pd.DataFrame, settings: dict[str, Any]) -> Trials:
    if settings["sampler"] != "random":
        warn_of_adaptive_sampler()
    # Trial 0 is the untuned model, which was not drawn from the space.
    table, space = table[table["trial"] > 0], settings["space"]
    return Trials(
        table.reindex(columns=[f"params_{name}" for name in space]).set_axis(list(space), axis=1),
        table["loss"],
        folds=[table["repetition"], table["fold"]],
        log=[name for name, dimension in space.items() if dimension["log"]],
        categorical=[name for name, dimension in space.items() if dimension["choices"]],
    )


def from_folder(folder: Path) -> Trials:
    record = read_record(folder)
    if record["kind"] != "tune" or not (folder / "trials.csv").exists():
        raise InputError(
            f"{folder} holds no finished search. `asel tune --out {folder}` makes or continues one."
        )
    sheet = read_sheet(folder / "trials.csv")
    columns = {name: sheet.numbers(sheet.column(name)) for name in ("repetition", "fold", "trial", "loss")}
    for name, dimension in record["settings"]["space"].items():
        if f"params_{name}" in sheet.columns:
            columns[f"params_{name}"] = sheet.typed(f"params_{name}", bool(dimension["choices"]))
    folds = len(read_results(folder).baselines.groupby(["repetition", "fold"]))
    expected = folds * record.get("trials", 0) * record["settings"]["seeds"]
    if len(sheet.cells) != expected:
        raise InputError(
            f"{sheet.source} is damaged: it has {len(sheet.cells)} trials, not {expected}. "
            "Run the same search again, which rebuilds it."
        )
    return from_search(pd.DataFrame(columns), record["settings"])
