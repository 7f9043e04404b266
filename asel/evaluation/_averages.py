"""A warning for when the mean over folds and the mean over instances tell different stories."""

from itertools import combinations

import pandas as pd

from asel.common import Option
from asel.evaluation._scoring import averaged, gap_closed

# In gap closed: a change that matters by itself, and one that matters if it turns an order round.
_LARGE = 0.1
_NOTICEABLE = 0.02
_SINGLE_BEST = "the single best"


def _gaps(predictions: pd.DataFrame, ends: pd.DataFrame, metric: str, average: str) -> dict[str, float]:
    end = {name: averaged(rows, average)[metric] for name, rows in ends.groupby("model")}
    gaps = {_SINGLE_BEST: 0.0}
    for model, rows in predictions.groupby("model", sort=False):
        gaps[model] = gap_closed(averaged(rows, average)[metric], end["sbs"], end["vbs"])
    return gaps


def _disagreement(by_folds: dict[str, float], by_instances: dict[str, float]) -> str | None:
    for first, second in combinations(by_folds, 2):
        lead = by_folds[first] - by_folds[second]
        other_lead = by_instances[first] - by_instances[second]
        if lead * other_lead < 0 and abs(lead - other_lead) > _NOTICEABLE:
            winner, loser = (first, second) if lead > 0 else (second, first)
            return (
                f"{winner} beats {loser} in the mean over folds, and loses to it in the mean over instances"
            )
    for model, gap in by_folds.items():
        if abs(gap - by_instances[model]) > _LARGE * max(1, abs(gap)):
            return (
                f"{model} closes {gap:.2f} of the gap in the mean over folds, "
                f"and {by_instances[model]:.2f} in the mean over instances"
            )
    return None


def averaging_caution(predictions: pd.DataFrame, ends: pd.DataFrame, metric: str, average: str) -> str | None:
    """`predictions` and `ends` are the rows of one scenario."""
    sizes = ends[ends["model"] == "vbs"].groupby(["repetition", "fold"]).size()
    if sizes.min() == sizes.max():
        return None
    story = _disagreement(*(_gaps(predictions, ends, metric, each) for each in ("folds", "instances")))
    if story is None:
        return None
    other = "instances" if average == "folds" else "folds"
    return (
        f"On {ends['scenario'].iloc[0]} the test folds hold {sizes.min()} to {sizes.max()} instances, and {story}. "
        f"These figures are means over {average}; {Option('average', other)} gives the others."
    )
