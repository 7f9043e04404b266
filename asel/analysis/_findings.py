"""What a report says about one scenario."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asel.analysis._bounded import evidence_of
from asel.analysis._evidence import Evidence
from asel.analysis._losses import Losses, losses_of
from asel.study import Results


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


def _with_gap_intervals(table: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    if table["gap_closed"].isna().all():
        return table.assign(low=np.nan, high=np.nan)
    losses = evidence.losses
    table = table.join(evidence.gaps(losses.models), on="model")
    # The two ends close 0 and 1 of the gap by definition.
    is_end = table["model"].isin(list(losses.roles)) & table["gap_closed"].isin([0, 1])
    gap = table["gap_closed"]
    return table.assign(
        low=np.minimum(table["low"], gap).mask(is_end, gap),
        high=np.maximum(table["high"], gap).mask(is_end, gap),
    )


def _with_tests(table: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    if not evidence.losses.selectors:
        return table.assign(p_holm=np.nan, verdict=None, p_is_bound=False)
    return table.join(evidence.against_single_best()[["p_holm", "verdict", "p_is_bound"]], on="model")


def scenario_findings(results: Results, name: str, losses: Losses) -> Findings:
    table, predictions, ends = (
        each[each["scenario"] == name] for each in (results.table, results.predictions, results.baselines)
    )
    evidence = evidence_of(losses)
    table = _with_tests(_with_gap_intervals(table.drop(columns="scenario"), evidence), evidence)
    figures = table["par10_high" if losses.is_partial else losses.facts.metric]
    table = table.iloc[np.argsort(losses.sign * figures.to_numpy(), kind="stable")]
    return Findings(
        scenario=name,
        losses=losses,
        table=table,
        selectors=[model for model in table.loc[table["error"].isna(), "model"] if model not in losses.roles],
        single_best=losses.single_best,
        single_best_score=losses.means(losses.ends)["sbs"],
        predictions=predictions,
        ends=ends,
    )


def findings_of(results: Results) -> list[Findings]:
    return [scenario_findings(results, name, losses) for name, losses in losses_of(results).items()]
