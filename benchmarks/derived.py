"""Cases derived from the runtime scenarios, on which a change to `auto` is judged. Every third is set aside.

Arguments are models. ASIDE=1 runs the cases that are set aside.
"""

import os
import sys
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from asel.common._settings import Execution, Settings
from asel.jobs._executor import executor
from asel.models._resolve import resolve
from asel.study._loop import cross_validate
from asel.study._results import results_of
from asel.task import Experiment
from benchmarks.auto import published_best
from benchmarks.common import experiment_of, shared, show

KINDS = (
    "fresh folds",
    "half the portfolio",
    "lower cutoff",
    "half the instances",
    "few families",
    "many families",
)
MOST_ROWS = 1200


def derived(task, kind, seed):
    rng = np.random.default_rng(seed)
    count = min(len(task.instances) // (2 if kind == "half the instances" else 1), MOST_ROWS)
    task = task.take(np.sort(rng.permutation(len(task.instances))[:count]))
    if kind in ("half the portfolio", "many families") and len(task.algorithms) > 5:
        kept = np.sort(rng.permutation(len(task.algorithms))[: len(task.algorithms) // 2 + 1])
        task = replace(
            task, algorithms=tuple(task.algorithms[each] for each in kept), runs=task.runs[:, kept]
        )
    if kind == "lower cutoff":
        task = replace(
            task, objective=replace(task.objective, cutoff=task.cutoff / 4, penalty=task.cutoff / 4)
        )
    if kind.endswith("families"):
        families = KMeans(20 if kind == "few families" else 50, random_state=seed)
        task = replace(task, groups=families.fit_predict(rankdata(task.features, axis=0)))
    return Experiment(replace(task, name=f"{task.name}, {kind}"), task.with_seed(seed).inner_splits(5))


def cases(aside):
    for position, name in enumerate([*published_best().index, "SAT20-MAIN"]):
        task = experiment_of(shared("aslib", name)).task
        for number, kind in enumerate(KINDS):
            if ((position + number) % 3 == 0) == aside:
                yield kind, derived(task, kind, 10 * position + number)


if __name__ == "__main__":
    models, settings = (
        {name: resolve(name) for name in sys.argv[1:] or ["auto"]},
        Settings(average="instances"),
    )
    kinds = {task: kind for kind, task in cases(bool(os.environ.get("ASIDE")))}
    with executor(Execution(jobs=2)) as run:
        table = results_of(cross_validate([(task, models) for task in kinds], [0], run), settings, {}).table
    table["kind"] = table["scenario"].map({task.name: kind for task, kind in kinds.items()})
    show(table.pivot_table("gap_closed", "kind", "model", margins=True).reset_index())
