"""The sentence with which a report opens."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from asel.analysis import (
    BETTER,
    UNCLEAR,
    WORSE,
    Comparison,
    Findings,
    short_labels,
    within_scenario,
    worded_budget,
)
from asel.common import listing, readable, worded_p
from asel.report._partial import bounded_verdict


def _certainty(best: pd.Series, selectors: int) -> str:
    """The end of the sentence about a selector that is ahead of the single best, or behind it."""
    difference = "lead" if best["gap_closed"] > 0 else "loss"
    interval = f" (95% interval {best['low']:.0%} to {best['high']:.0%})" if np.isfinite(best["low"]) else ""
    if best["verdict"] not in (BETTER, WORSE, UNCLEAR):
        return f"{interval}, but there are {best['verdict']} to tell that from chance."
    corrected = f", corrected for {selectors} selectors" if selectors > 1 else ""
    test = worded_p(best["p_holm"], best["p_is_bound"]) + corrected
    if best["verdict"] != UNCLEAR:
        return f"{interval}, and that {difference} is unlikely to be chance ({test})."
    if best["p_holm"] <= 0.05:
        doubt = f"it passes the test ({test}), but a few other cases would undo it"
        return f"{interval}, and that {difference} could be chance: {doubt}."
    return f"{interval}, and that {difference} could be chance ({test})."


def scenario_verdict(found: Findings) -> str:
    if found.losses.is_partial:
        return bounded_verdict(found)
    facts = found.losses.facts
    metric = "PAR10" if facts.metric == "par10" else "performance"
    baseline = f"{readable(float(found.single_best_score))} for the single best solver, {found.single_best}"
    if not found.selectors:
        return f"On {found.scenario} no selector has a result; {metric} is {baseline}."
    best = found.table.set_index("model").loc[found.selectors[0]]
    name = short_labels(found.losses.models)[best.name]
    scores = f"{metric} {readable(float(best[facts.metric]))} against {baseline}"
    if best["gap_closed"] < 0:
        return (
            f"On {found.scenario} no selector does better than one solver alone. "
            f"The closest, {name}, has {scores}; "
            f"its gap closed is {best['gap_closed']:.0%}{_certainty(best, len(found.selectors))}"
        )
    if not best["gap_closed"] > 0:
        return f"On {found.scenario} no selector does better than one solver alone: the best, {name}, has {scores}."
    return (
        f"On {found.scenario} the best selector is {name}, with {scores}; "
        f"it closes {best['gap_closed']:.0%} of the gap to perfect picks{_certainty(best, len(found.selectors))}"
    )


def _not_told_apart(
    comparison: Comparison, leader: str, selectors: Collection[str], labels: Mapping[str, str]
) -> str:
    pairs = comparison.pairs[
        (comparison.pairs["model"] == leader) & comparison.pairs["other"].isin(selectors)
    ]
    rivals = pairs.loc[pairs["verdict"] != BETTER, "other"]
    if pairs.empty:
        return ""
    if rivals.empty:
        return f"{labels[leader]} is significantly better than every other selector."
    reasons = [verdict for verdict in pairs["verdict"].unique() if verdict not in (BETTER, UNCLEAR)]
    reason = f" (there are {reasons[0]})" if reasons else ""
    return f"These cannot be told apart from {labels[leader]}{reason}: {listing(rivals.map(labels), 30)}."


def rivals_of_leader(found: Findings) -> str:
    if len(found.selectors) < 2:
        return ""
    comparison = within_scenario(found.losses, against=found.selectors[0])
    return _not_told_apart(comparison, found.selectors[0], found.selectors, short_labels(found.losses.models))


def budget_sentence(budget: str | float | None, table: pd.DataFrame) -> str:
    """`table` is that of the results. Nothing, for a run on the whole table."""
    if budget is None:
        return ""
    share = table.reindex(columns=["cpu_share"]).groupby(table["scenario"]).max().mean().iloc[0]
    spent = (
        f", which took {100 * share:.3g}% of the CPU time of measuring all their training runs"
        if share > 0
        else ""
    )
    return f"Selectors were trained on a budget of {worded_budget(budget)}{spent}."


def overall_verdict(findings: list[Findings], ranks: Comparison | None) -> str:
    if len(findings) == 1:
        return scenario_verdict(findings[0])
    partial = [found.scenario for found in findings if found.losses.is_partial]
    if partial:
        return (
            f"Some runs of {listing(partial)} are capped or unmeasured, so there is no mean gap closed. "
            "Each scenario has its own answer below."
        )
    selectors = findings[0].selectors
    leader = next((model for model in (ranks.models["model"] if ranks else ()) if model in selectors), None)
    if ranks is None or leader is None:
        return f"No selector has a result on all {len(findings)} scenarios, so each has its own answer below."
    labels = short_labels(findings[0].losses.models)
    rows = pd.DataFrame([found.table.set_index("model").loc[leader] for found in findings])
    gap = rows["gap_closed"].mean() if rows["gap_closed"].notna().any() else 0
    wins, defeats = ((rows["verdict"] == verdict).sum() for verdict in (BETTER, WORSE))
    standing = f"it closes {gap:.0%} of the gap between the single best solver and perfect picks on average, and beats"
    if gap < 0:
        standing = "on average it is worse than the single best solver. It beats"
    losing = f" and loses to it significantly on {defeats}" if defeats else ""
    return (
        f"Across {len(findings)} scenarios the best-ranked selector is {labels[leader]}: {standing} the single best "
        f"significantly on {wins} of them{losing}. {_not_told_apart(ranks, leader, selectors, labels)}"
    ).strip()
