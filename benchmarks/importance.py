"""PED-ANOVA beside Optuna's and the truth, its speed, and false alarms among features."""

import timeit
import warnings

import numpy as np
import pandas as pd

import asel
from benchmarks.common import shared, show
from tests.importance.test_features_and_steps import false_alarms
from tests.importance.test_ped_anova import (
    TWO_OPTIMA,
    coverage,
    optunas,
    quadratic,
    study_of,
    two_optima,
    with_idle_parameter,
)


def accuracy():
    cases = [(quadratic, -5, 5, 0.1, 1.0, [0.058, 0.942]), (quadratic, -5, 5, 0.02, 0.2, [0.5, 0.5])]
    for make, low, high, top, region, truth in [*cases, *((two_optima, 0, 1, *case) for case in TWO_OPTIMA)]:
        samples = [make(10_000, seed) for seed in range(10)]
        ours = np.array([asel.ped_anova(*sample, top, region)["share"].sort_index() for sample in samples])
        theirs = np.array([optunas(study_of(*sample, low, high), top, region) for sample in samples])
        yield {
            **{"loss": make.__name__, "top": top, "region": region, "truth": truth},
            **{"asel": ours.mean(axis=0).round(3), "optuna": theirs.mean(axis=0).round(3)},
            "asel error": np.abs(ours - truth).max(axis=1).mean(),
            "optuna error": np.abs(theirs - truth).max(axis=1).mean(),
            "largest gap": np.abs(ours - theirs).max(),
        }


def intervals():
    for make in (quadratic, two_optima, with_idle_parameter):
        for top, region in ((0.1, 1.0), (0.02, 0.2)):
            for count in (300, 1000):
                found = coverage(make, count, top, region, 500)
                lowest = found[["importance", "share"]].min().add_prefix("lowest coverage of ")
                yield {
                    "loss": make.__name__,
                    "region": region,
                    "trials": count,
                    **lowest,
                    "width": found["width"].mean(),
                }


def speed():
    x = pd.DataFrame(np.random.default_rng(0).random((1_000_000, 10))).add_prefix("x")
    loss = x**2 @ np.arange(1, 11)
    few = x.head(100_000), loss.head(100_000)
    study = study_of(*few, 0, 1)
    for name, call in {
        "Optuna, 100,000 trials": lambda: optunas(study, 0.1, 1.0),
        "asel, 100,000 trials": lambda: asel.ped_anova(*few, bootstrap=0),
        "asel, 1,000,000 trials, with intervals": lambda: asel.ped_anova(x, loss),
    }.items():
        yield {"case": name, "seconds": min(timeit.repeat(call, number=1, repeat=3))}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    show(accuracy())
    show(intervals())
    show(speed())
    scenarios = [asel.read_scenario(shared("aslib", name)) for name in ("SAT11-HAND", "QBF-2011")]
    show(
        {"scenario": each.name, "false alarms in 100 runs": false_alarms(each, 100, 999)}
        for each in scenarios
    )
