"""Gap closed in three settings. The first argument is folds, families or cores, and the others are models.

SEEDS sets their number.
"""

import os
import sys
import time

import pandas as pd

import asel
from benchmarks.common import reference, shared, show

SEEDS = int(os.environ.get("SEEDS", 3))
WITH_FOLDERS = ("ASP-POTASSCO", "MAXSAT12-PMS", "MAXSAT19-UCMS", "SAT11-HAND", "SAT11-INDU", "SAT12-HAND")
MODELS = {
    "folds": ["auto", "sbs-cv"],
    "families": ["auto", "sbs-cv"],
    "cores": ["auto(cores=2)", "sbs-cv(cores=2)"],
}


def published_best():
    return reference("published-2021.csv").groupby("scenario")["gap_closed"].max()


def row(name, models, groups):
    start = time.perf_counter()
    results = asel.benchmark(
        shared("aslib", name), models, average="instances", groups=groups, seeds=SEEDS, jobs=2
    )
    found = {"scenario": name, **results.table.set_index("model")["gap_closed"]}
    found["seconds a seed"] = (time.perf_counter() - start) / SEEDS
    print(found, file=sys.stderr, flush=True)
    return found


if __name__ == "__main__":
    setting, *models = sys.argv[1:] or ["folds"]
    names, groups = (WITH_FOLDERS, "folder") if setting == "families" else (published_best().index, None)
    table = pd.DataFrame([row(name, models or MODELS[setting], groups) for name in names])
    show([*table.to_dict("records"), {"scenario": "mean", **table.mean(numeric_only=True)}])
