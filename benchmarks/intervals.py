"""How often each interval of `compare` and the report holds the truth, and each test rejects a true null.

A real run's out-of-fold losses are the population. Each trial draws instances or whole families from it, so
the truth is known. For a true null, two models' losses are swapped on random units.
"""

import os
from types import SimpleNamespace

import numpy as np
import pandas as pd

import asel
from asel.analysis._compare import across_scenarios
from asel.analysis._evidence import Evidence
from asel.analysis._losses import Losses, losses_of
from benchmarks.common import shared, show

TRIALS = int(os.environ.get("TRIALS", 300))
SCENARIOS = ("SAT11-HAND", "MAXSAT12-PMS", "SAT12-HAND", "ASP-POTASSCO", "MAXSAT19-UCMS", "OPENML-WEKA-2017")
MODELS = ["py.regr.lm", "py.classif.rpart", "auto(trees=30)"]
FIRST, SECOND = [*MODELS[:2], MODELS[0], MODELS[2]], [*MODELS[1:], MODELS[2], "sbs"]
# Units, whether they are families, and how they are weighed.
DESIGNS = {
    "100 instances, equal folds": (100, False, "equal"),
    "100 instances, unequal folds": (100, False, "unequal"),
    "300 instances, unequal folds": (300, False, "unequal"),
    "30 instances, equal folds": (30, False, "equal"),
    "10 groups, a fold each": (10, True, "equal"),
    "10 groups, mean over instances": (10, True, "size"),
    "50 groups, a fold each": (50, True, "equal"),
    "50 groups, mean over instances": (50, True, "size"),
}
UNEQUAL_FOLDS = np.array([40, 20, 10, 8, 6, 5, 4, 3, 2, 2]) / 100


def population(name):
    (losses,) = losses_of(asel.benchmark(shared("aslib", name), MODELS, jobs=2)).values()
    return losses.facts, losses.models.join(losses.ends)


def drawn(facts, table, members, count, weighing, rng):
    chosen = [members[unit] for unit in rng.integers(len(members), size=count)]
    sizes = np.array([len(rows) for rows in chosen])
    fold_sizes = np.rint(UNEQUAL_FOLDS * count).astype(int)
    by_unit = {
        "equal": 1 / sizes,
        "size": np.ones(count),
        "unequal": np.repeat(1 / fold_sizes.clip(1), fold_sizes),
    }
    weights = pd.Series(np.repeat(by_unit[weighing], sizes))
    rows = table.iloc[np.concatenate(chosen)].reset_index(drop=True)
    groups = pd.Series(np.repeat(np.arange(count), sizes))
    return rows, Losses(facts, rows[MODELS], rows[["vbs", "sbs"]], weights / weights.sum(), groups, {})


def trial(rows, losses, truth, rng):
    evidence = Evidence(losses, int(rng.integers(2**31)))
    swapped = (rng.random(len(evidence.weights)) < 0.5)[losses.groups]
    a, b = rows[MODELS[0]], rows[MODELS[1]]
    null = evidence.gains(a.mask(swapped, b).to_frame(), b.mask(swapped, a).to_frame())
    found = {"rejects": null["p_value"][0] <= 0.05, "too few": not evidence.has_enough_units}
    intervals = {
        "mean": (evidence.means(losses.models), truth[MODELS].to_numpy()),
        "gain": (
            evidence.gains(rows[FIRST], rows[SECOND]),
            losses.sign * (truth[SECOND].to_numpy() - truth[FIRST].to_numpy()),
        ),
    }
    if not rows["sbs"].equals(rows["vbs"]):
        gaps = (truth["sbs"] - truth[MODELS]) / (truth["sbs"] - truth["vbs"])
        intervals["gap"] = (evidence.gaps(losses.models), gaps.to_numpy())
    for kind, (table, value) in intervals.items():
        if evidence.has_enough_units:
            found[kind] = np.mean((table["low"] <= value) & (value <= table["high"]))
    return found


def on_one_scenario(populations):
    rng = np.random.default_rng(0)
    for design, (count, by_family, weighing) in DESIGNS.items():
        by_scenario = []
        for facts, table in populations:
            unit = table.index.str.rpartition("/").get_level_values(0) if by_family else table.index
            members = list(table.groupby(unit).indices.values())
            if len(members) < 10:
                continue
            truth = table.mean() if weighing == "size" else table.groupby(unit).mean().mean()
            trials = [
                trial(*drawn(facts, table, members, count, weighing, rng), truth, rng) for _ in range(TRIALS)
            ]
            by_scenario.append(pd.DataFrame(trials).mean())
        rates = pd.DataFrame(by_scenario).reindex(columns=["rejects", "too few", "mean", "gain", "gap"])
        lowest = rates[["mean", "gain", "gap"]].min().add_prefix("lowest ")
        yield {"design": design, **rates.mean(), **lowest}


def with_means(means):
    """A scenario of one instance, on which each model has its mean."""
    models = pd.DataFrame([means])
    ends = pd.DataFrame({"vbs": [means.min()], "sbs": [means[0]]})
    facts = SimpleNamespace(maximize=False, metric="performance")
    return Losses(facts, models, ends, pd.Series([1.0]), None, {})


def on_several_scenarios():
    rng = np.random.default_rng(0)
    for count in (4, 8, 20):
        for models in (2, 5):
            trials = []
            for _ in range(2 * TRIALS):
                # Rounding makes ties.
                means = rng.normal(size=(count, models)).round(1)
                found = across_scenarios({n: with_means(row) for n, row in enumerate(means)})
                trials.append(
                    {"Friedman": found.friedman_p <= 0.05, "any pair": found.pairs["p_holm"].min() <= 0.05}
                )
            yield {"scenarios": count, "models": models, **pd.DataFrame(trials).mean()}


if __name__ == "__main__":
    show(on_one_scenario([population(name) for name in SCENARIOS]))
    show(on_several_scenarios())
