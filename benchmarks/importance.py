"""PED-ANOVA beside Optuna's and the truth, its speed, and false alarms among features."""

import timeit
import warnings
from dataclasses import replace

import numpy as np
import optuna
import pandas as pd

import asel
from benchmarks.common import shared, show

optuna.logging.set_verbosity(optuna.logging.ERROR)


# The shares of the top and of the region, and the true shares of a, b and c.
TWO_OPTIMA = [(0.1, 1.0, [0.22, 0.34, 0.44]), (0.02, 0.2, [0.15, 0.33, 0.52])]


def quadratic(count, seed=0):
    points = np.random.default_rng(seed).uniform(-5, 5, (count, 2))
    return pd.DataFrame(points).add_prefix("x"), pd.Series(points**2 @ [1, 25])


def two_optima(count, seed=0):
    x = pd.DataFrame(np.random.default_rng(seed).random((count, 3)), columns=list("abc"))
    return x, (x.a - 0.3) ** 2 + 0.2 * np.sin(5 * x.b) ** 2 + 0.3 * x.c


def with_idle_parameter(count, seed=0):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame({"a": rng.random(count), "idle": rng.random(count), "kind": rng.integers(4, size=count)})
    return x, np.sin(12 * x.a) ** 2 + 0.3 * x.kind + rng.normal(0, 0.1, count)


def true_importances(make, top, region):
    """By counting two million trials in 400 cells, each trial against the others in its cell."""
    x, loss = make(2_000_000, 10**6)
    in_region, in_top = loss <= loss.quantile(region), loss <= loss.quantile(top)
    found = {}
    for name in x:
        by_cell = in_top[in_region].groupby(pd.cut(x[name][in_region], 400, labels=False))
        tops, trials = by_cell.sum(), by_cell.size()
        found[name] = (tops * (tops - 1) / (trials - 1)).sum() / trials.sum() - (top / region) ** 2
    return pd.Series(found).mask(lambda importance: importance < 1e-5, 0)


def coverage(make, count, top, region, samples):
    """For each parameter, how often its intervals hold the truth, and the mean width of the share's."""
    truth = true_importances(make, top, region)
    rows = []
    for seed in range(samples):
        table = asel.ped_anova(*make(count, seed), top, region, seed=seed).loc[truth.index]
        found = {
            "importance": truth.between(table["importance_low"], table["importance_high"]),
            "share": (truth / truth.sum()).between(table["share_low"], table["share_high"]),
            "width": table["share_high"] - table["share_low"],
        }
        rows.append(pd.DataFrame(found, dtype=float))
    return sum(rows) / samples


def study_of(x, loss, low, high):
    distributions = {name: optuna.distributions.FloatDistribution(low, high) for name in x}
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler())
    study.add_trials(
        optuna.trial.create_trial(params=params, distributions=distributions, value=value)
        for params, value in zip(x.to_dict("records"), loss, strict=True)
    )
    return study


def optunas(study, top, region):
    evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=top, region_quantile=region)
    return pd.Series(optuna.importance.get_param_importances(study, evaluator=evaluator)).sort_index()


def false_alarms(scenario, runs, permutations):
    """The number of runs in which one of 20 features of noise is called significant."""
    alarms = 0
    for seed in range(runs):
        noise = np.random.default_rng(seed).normal(size=(20, len(scenario.instances)))
        columns = pd.DataFrame(noise.T, index=scenario.instances).add_prefix("noise")
        noisy = replace(scenario, features=scenario.features.join(columns))
        table = asel.feature_importance(noisy, all_features=True, seed=seed, permutations=permutations)
        alarms += (table["p_value"][table["feature"].str.startswith("noise")] <= 0.05).any()
    return alarms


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
