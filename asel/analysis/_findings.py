"""What a report says about one scenario."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from asel.analysis._losses import Losses, losses_of
from asel.analysis._statistics import holm, resampled_means, sign_flip_p
from asel.evaluation._results import Results
from asel.evaluation._scoring import averaged


@dataclass(frozen=True, eq=False)
class Findings:
    """`table` goes from best to worst, with an interval on the gap closed and a test against the single best."""

    scenario: str
    losses: Losses
    table: pd.DataFrame
    selectors: list[str]
    single_best: str
    single_best_score: float
    predictions: pd.DataFrame
    ends: pd.DataFrame


def is_selector(model: str) -> bool:
    return not re.fullmatch(r"vbs|sbs(-count|-par10|-successes|-mean)?", model, re.IGNORECASE)


def _uncertainty(losses: Losses) -> pd.DataFrame:
    means = resampled_means(np.column_stack([losses.models, losses.ends["vbs"], losses.ends["sbs"]]))
    vbs, sbs = means[:, -2:-1], means[:, -1:]
    has_gap = (sbs != vbs).ravel()
    table = pd.DataFrame(np.nan, losses.models.columns, ["low", "high", "p_holm"])
    if has_gap.any():
        table[["low", "high"]] = np.quantile(
            (sbs - means[:, :-2])[has_gap] / (sbs - vbs)[has_gap], [0.025, 0.975], axis=0
        ).T.round(12)
    if selectors := list(filter(is_selector, table.index)):
        table.loc[selectors, "p_holm"] = holm(
            sign_flip_p(losses.models[selectors].sub(losses.ends["sbs"], axis=0).to_numpy())
        )
    return table


def findings_of(results: Results) -> list[Findings]:
    found = []
    for name, losses in losses_of(results).items():
        table, predictions, ends = (
            t[t["scenario"] == name] for t in (results.table, results.predictions, results._baselines)
        )
        metric = losses.facts["metric"]
        table = table.drop(columns="scenario").join(_uncertainty(losses), on="model")
        table = table.iloc[np.argsort(losses.sign * table[metric].to_numpy(), kind="stable")]
        selectors = list(filter(is_selector, table.loc[table["error"].isna(), "model"]))
        sbs = ends[ends["model"] == "sbs"]
        score = averaged(sbs, results._record["settings"]["average"])[metric]
        found.append(
            Findings(name, losses, table, selectors, sbs["algorithm"].iloc[0], score, predictions, ends)
        )
    return found
