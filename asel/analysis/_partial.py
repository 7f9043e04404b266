"""What can be said of a partial task before any selector: how much is known, and bounds for the rest."""

import numpy as np
import pandas as pd

from asel.runtime import Json
from asel.task import Task

_KINDS = ("measured", "capped", "unmeasured")


def _run_counts(task: Task) -> pd.DataFrame:
    """Algorithms by the three kinds of run."""
    runs = task.runs
    was_started = runs.limits > 0
    masks = (runs.present & ~runs.unknown, runs.unknown & was_started, runs.unknown & ~was_started)
    return pd.DataFrame({kind: mask.sum(axis=(0, 2)) for kind, mask in zip(_KINDS, masks, strict=True)})


def _cpu_seconds(task: Task) -> np.ndarray:
    """By algorithm. A run without a time took its whole limit."""
    seconds = np.fmin(task.runs.values, task.runs.limits)
    return np.where(task.runs.present, seconds, 0).sum(axis=(0, 2))


def known_overall(task: Task) -> dict[str, Json]:
    counts = _run_counts(task).sum()
    known: dict[str, Json] = {}
    for kind, count in counts.items():
        known[f"{kind}_runs"] = int(count)
        known[f"{kind}_share"] = float(count / counts.sum())
    if task.cutoff is not None:
        known["cpu_recorded"] = float(_cpu_seconds(task).sum())
    return known


def known_by_algorithm(task: Task) -> pd.DataFrame:
    counts = _run_counts(task)
    table = counts.join(counts.div(counts.sum(axis=1), axis=0).add_suffix("_share"))
    table.insert(0, "algorithm", task.algorithms)
    return table if task.cutoff is None else table.assign(cpu_recorded=_cpu_seconds(task))


def bounds_by_algorithm(task: Task) -> pd.DataFrame:
    best, worst = task.at_best().free_outcome, task.at_worst().free_outcome
    return pd.DataFrame(
        {
            "success_low": worst.success.mean(axis=0),
            "success_high": best.success.mean(axis=0),
            "par10_low": best.par10.mean(axis=0),
            "par10_high": worst.par10.mean(axis=0),
        }
    )


def bounds_overall(task: Task) -> dict[str, Json]:
    """The bounds of sbs hold for the true single best, whichever algorithm that is."""
    best, worst = task.at_best().free_outcome, task.at_worst().free_outcome
    sbs_low, sbs_high = (float(each.par10.mean(axis=0).min()) for each in (best, worst))
    vbs_low, vbs_high = (float(each.par10.min(axis=1).mean()) for each in (best, worst))
    return {
        "unsolved_low": int((best.success == 0).all(axis=1).sum()),
        "unsolved_high": int((worst.success == 0).all(axis=1).sum()),
        "sbs_par10_low": sbs_low,
        "sbs_par10_high": sbs_high,
        "vbs_par10_low": vbs_low,
        "vbs_par10_high": vbs_high,
        "possible_gain_low": max(sbs_low - vbs_high, 0.0),
        "possible_gain_high": sbs_high - vbs_low,
    }
