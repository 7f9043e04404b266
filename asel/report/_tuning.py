"""What a page says about a search."""

import warnings
from pathlib import Path

import pandas as pd

from asel.analysis import BETTER, WORSE, Findings, evidence_of
from asel.common import InputError, worded_p
from asel.importance import hyperparameter_densities, hyperparameter_importance
from asel.plots import OWN_AXES, densities, importance
from asel.report._blocks import FigureBlock, Section, TableBlock, Topic
from asel.report._partial import worded_score
from asel.study import Tuning, read_search

_DENSITIES_SHOWN = 4


def _payoff(found: Findings) -> str:
    tuned = [label for label in found.selectors if label.startswith("tuned(")]
    plain = [label for label in found.selectors if label not in tuned]
    if not tuned or not plain:
        return ""
    models, metric = found.losses.models, found.losses.facts.metric
    test = evidence_of(found.losses).gains(models[tuned[:1]], models[plain[:1]]).iloc[0]
    outcome = {BETTER: "Tuning paid", WORSE: "Tuning did harm"}.get(
        test["verdict"], "Tuning made no clear difference"
    )
    evidence = worded_p(test["p_value"], test["p_is_bound"])
    if test["low"] <= 0 <= test["high"]:
        evidence += "; the gain's 95% interval holds 0"
    return (
        f"{outcome}: on folds that the search never saw, {metric} went from {worded_score(found.losses, plain[0])} "
        f"to {worded_score(found.losses, tuned[0])} ({evidence})."
    )


def _chosen(source: Tuning | Path) -> pd.DataFrame:
    trials = source.trials if isinstance(source, Tuning) else read_search(source)[1]
    chosen = trials[trials["chosen"]].drop(columns=["chosen", "error"])
    plain = {
        name: name.removeprefix("params_") for name in chosen if name.removeprefix("params_") not in chosen
    }
    # Whole numbers became floats beside the gaps of trial 0.
    whole = [
        name for name, column in chosen.select_dtypes("float").items() if (column.dropna() % 1 == 0).all()
    ]
    return chosen.astype(dict.fromkeys(whole, "Int64")).rename(columns=plain)


def _importance(source: Tuning | Path) -> Topic:
    try:
        table = hyperparameter_importance(source)
        with warnings.catch_warnings(action="ignore"):
            values = hyperparameter_densities(source)
    except InputError as reason:
        return Topic("What matters", f"There are no importances to show. {reason}")
    text = (
        "How much each parameter sets the best {top_trials} of {trials} trials apart, by PED-ANOVA.".format(
            **table.attrs
        )
    )
    figures = [FigureBlock("importance", "Share of importance", importance(table, ax=OWN_AXES))]
    shown = [name for name in table.index if name in set(values["parameter"])][:_DENSITIES_SHOWN]
    for number, name in enumerate(shown, 1):
        figures.append(
            FigureBlock(f"values-{number}", f"Good values of {name}", densities(values, name, ax=OWN_AXES))
        )
    return Topic("What matters", text, [TableBlock.of("importance", table.reset_index())], figures)


def tuning_section(source: Tuning | Path, found: Findings) -> Section:
    text = f"{_payoff(found)} Each fold chose these values. Trial 0 is the untuned model."
    return Section(
        "Tuning", [Topic(text=text, tables=[TableBlock.of("chosen", _chosen(source))]), _importance(source)]
    )
