"""The error rates of `asel compare`, and the time to pick for one instance and to compute Shapley values."""

import tempfile
import timeit

import numpy as np

import asel
from asel.analysis._losses import losses_of
from asel.analysis._statistics import sign_flip_test
from benchmarks.common import shared, show


def rejections(results, trials, resamples, gain=0.0):
    """The share of trials called significant, when two models' results are swapped on random instances.

    With `gain`, the swaps favour the first model by that much PAR10 on average.
    """
    (losses,) = losses_of(results).values()
    difference = losses.models.diff(axis=1).iloc[:, 1].abs().to_numpy()
    favoured = np.random.default_rng(0).random((len(difference), trials)) < 0.5 + gain / difference.mean() / 2
    return np.mean(
        sign_flip_test(np.where(favoured, 1, -1) * difference[:, None], 1, resamples).values <= 0.05
    )


def power():
    for name in ("SAT11-HAND", "MAXSAT12-PMS", "QBF-2011"):
        for split in (None, "kfold(k=10, repeats=3)"):
            results = asel.benchmark(shared("aslib", name), ["py.classif.rpart", "py.regr.lm"], split=split)
            level = results.table["par10"].mean()
            found = next(
                s for s in np.arange(0.02, 1, 0.01) if rejections(results, 1000, 999, s * level) >= 0.8
            )
            yield {
                "scenario": name,
                "split": split,
                "false": rejections(results, 1000, 9999),
                "gain found": found,
            }


def timings():
    scenario = asel.read_scenario(shared("aslib", "SAT12-HAND"))
    with tempfile.TemporaryDirectory() as folder:
        asel.fit(scenario).save(f"{folder}/s.asel")
        selector, one = asel.load(f"{folder}/s.asel"), scenario.features.head(1)
    for name, call in {
        "one pick": lambda: selector.predict(one),
        "portfolio": lambda: asel.portfolio(scenario),
    }.items():
        yield {"SAT12-HAND": name, "median ms": 1000 * np.median(timeit.repeat(call, number=1, repeat=21))}


if __name__ == "__main__":
    show(power())
    show(timings())
