"""How well `auto`'s chances of solving hold on three test folds of each scenario, and a decision's time."""

import time

import numpy as np
import pandas as pd

from asel.deploy._reasons import reasons
from asel.selectors._training import train
from asel.selectors.auto._auto import Auto
from benchmarks.auto import WITH_FOLDERS, published_best
from benchmarks.common import experiment_of, shared, show


def measured(name, groups):
    experiment = experiment_of(shared("aslib", name), groups=groups)
    task, chances, solved, seconds = experiment.task, [], [], []
    for split in experiment.splits[:3]:
        policy = train(Auto(), task.take(split.train))
        raw = policy.features_of(task, split.test)
        chances.append(pd.DataFrame(reasons(policy, raw)).filter(regex="^chance_"))
        solved.append(~task.censored[split.test])
        for row in raw[:10, None]:
            start = time.perf_counter()
            policy.decide(row, [0])
            seconds.append(time.perf_counter() - start)
    chances, solved = np.vstack(chances).ravel(), np.vstack(solved).ravel()
    errors = pd.Series(chances - solved).groupby(np.minimum(chances * 10, 9).astype(int))
    weighted = errors.sum().abs().sum() / len(chances)
    return {
        "scenario": name,
        "by size": weighted,
        "bins alike": errors.mean().abs().mean(),
        "ms": 1000 * np.median(seconds),
    }


if __name__ == "__main__":
    for names, groups in ((published_best().index, None), (WITH_FOLDERS, "folder")):
        table = pd.DataFrame([measured(name, groups) for name in names])
        show([*table.to_dict("records"), {"scenario": "mean", **table.mean(numeric_only=True)}])
