"""Survival curves beside scikit-survival's, and its own under another seed. Needs `pip install scikit-survival`."""

import numpy as np
from sksurv.ensemble import RandomSurvivalForest
from sksurv.util import Surv

from asel.learners.native._grower import Rules
from asel.learners.native._survival import survival_forest
from benchmarks.common import experiment_of, shared, show


def distances(experiment, algorithm):
    """Mean absolute differences, over test instances and fifty times."""
    task, split = experiment.task, experiment.splits[0]
    x, new = task.features[split.train], task.features[split.test]
    times, solved = task.runtimes[split.train, algorithm], ~task.censored[split.train, algorithm]
    grid = np.quantile(times[solved], np.linspace(0.01, 0.99, 50))
    theirs = []
    for seed in (0, 1):
        forest = RandomSurvivalForest(min_samples_split=10, min_samples_leaf=15, random_state=seed)
        curves = forest.fit(x, Surv.from_arrays(solved, times)).predict_survival_function(new)
        theirs.append(np.array([curve(grid) for curve in curves]))
    rules = Rules(int(np.sqrt(x.shape[1])), min_leaf=15)
    ours = survival_forest(x, times, solved, (times[:, None] > grid) * 1.0, 100, rules, 0).predict(new)
    return np.abs(ours - theirs[0]).mean(), np.abs(theirs[1] - theirs[0]).mean()


if __name__ == "__main__":
    rows = []
    for name in ("CPMP-2015", "MAXSAT12-PMS", "QBF-2011", "SAT11-HAND"):
        experiment = experiment_of(shared("aslib", name))
        ours, own = np.mean([distances(experiment, algorithm) for algorithm in range(4)], axis=0)
        rows.append(
            {
                "scenario": name,
                "asel to scikit-survival": ours,
                "scikit-survival to itself": own,
                "ratio": ours / own,
            }
        )
    show(rows)
