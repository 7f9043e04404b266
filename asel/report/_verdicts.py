"""The sentence with which a report opens."""

import numpy as np

from asel.analysis._compare import Comparison
from asel.analysis._findings import Findings
from asel.report._text import readable


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"


def scenario_verdict(found: Findings) -> str:
    facts = found.losses.facts
    metric = "PAR10" if facts["metric"] == "par10" else "performance"
    baseline = f"{readable(float(found.single_best_score))} for the single best solver, {found.single_best}"
    if not found.selectors:
        return f"On {found.scenario} no selector has a result; {metric} is {baseline}."
    best = found.table.set_index("model").loc[found.selectors[0]]
    scores = f"{metric} {readable(float(best[facts['metric']]))} against {baseline}"
    if not best["gap_closed"] > 0:
        return f"On {found.scenario} no selector does better than one solver alone: the best, {best.name}, has {scores}."
    corrected = f", corrected for {len(found.selectors)} selectors" if len(found.selectors) > 1 else ""
    certainty = "is unlikely to be chance" if best["p_holm"] <= 0.05 else "could be chance"
    return (
        f"On {found.scenario} the best selector is {best.name}, with {scores}; it closes {best['gap_closed']:.0%} "
        f"of the gap to perfect picks (95% interval {best['low']:.0%} to {best['high']:.0%}), "
        f"and that {certainty} ({_p(best['p_holm'])}{corrected})."
    )


def overall_verdict(findings: list[Findings], ranks: Comparison | None, leader: str | None) -> str:
    if len(findings) == 1:
        return scenario_verdict(findings[0])
    if ranks is None or leader is None:
        return f"No selector has a result on all {len(findings)} scenarios, so each has its own answer below."
    rows = [found.table.set_index("model").loc[leader] for found in findings]
    gaps = [row["gap_closed"] for row in rows if not np.isnan(row["gap_closed"])] or [0]
    clear = sum(row["gap_closed"] > 0 and row["p_holm"] <= 0.05 for row in rows)
    return (
        f"Across {len(findings)} scenarios the best-ranked selector is {leader}: "
        f"it closes {np.mean(gaps):.0%} of the gap between "
        f"the single best solver and perfect picks on average, and beats the single best significantly on {clear} of them "
        f"(Friedman test of the ranks: {_p(ranks.friedman_p)})."
    )
