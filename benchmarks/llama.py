"""asel beside LLAMA, on the same tasks and cores. Arguments name the parts to run: counterparts, jobs, weka, mlr."""

import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import asel
from asel.jobs._process import Server
from asel.learners.backends._servers import R, call_r
from asel.llama._export import r_task
from asel.llama._plan import llama_plan
from asel.models._resolve import resolve
from asel.models._suites import SUITES
from benchmarks.common import experiment_of, measured, shared, show

COUNTERPARTS = [name for name in SUITES["python"] if name.startswith("py.")]
WEKA = [name for name in SUITES["aslib-2014"] if name.startswith("weka.")]
# R's regression forest is left out, since both sides spend minutes in the same compiled code.
MLR = [name for name in SUITES["aslib-2014"] if name.startswith("mlr.") and name != "mlr.regr.randomForest"]
PAIRS = ["regression-pairs:mlr.regr.lm", "classify-pairs:mlr.classif.rpart"]


def llama_seconds(experiment, name):
    """LLAMA's own call, without starting R or scoring."""
    return call_r(
        "llama_run", task=r_task(experiment), plan=llama_plan(resolve(name), experiment.task), seed=1
    )["seconds"][0]


def llama_on_two_cores(experiment):
    """Two R processes, each with half of the folds."""
    servers = [Server("R", R._module, R._environment) for _ in range(2)]

    def half(index):
        values = r_task(experiment)
        values |= {key: values[key][index::2] for key in ("train", "test")}
        plans = [llama_plan(resolve(name), experiment.task) for name in COUNTERPARTS]
        return sum(
            servers[index].call("call", "llama_run", {"task": values, "plan": plan, "seed": 1})["seconds"][0]
            for plan in plans
        )

    with ThreadPoolExecutor(2) as threads:
        slower = max(threads.map(half, range(2)))
    # Each half made six fits, and a perfect split of LLAMA's eleven would make five and a half.
    return slower * 5.5 / 6


def side_by_side(folder, names):
    """asel's time is that of its whole call, with scoring, once its code is loaded."""
    scenario, experiment = asel.read_scenario(folder), experiment_of(folder, impute="all")
    asel.benchmark(
        "sparse-solvers", [name + "(ntree=2)" * ("Forest" in name) for name in names], split="train-test"
    )
    for name in names:
        start = time.perf_counter()
        assert asel.benchmark(scenario, name, impute="all").table["error"].isna().all()
        ours = time.perf_counter() - start
        yield {"model": name, "asel": ours, "LLAMA": llama_seconds(experiment, name)}


def command_seconds(folder, jobs):
    return statistics.median(
        measured("run", folder, "--suite", "python", "--jobs", jobs)[0] for _ in range(3)
    )


def total(label, rows):
    return {"model": label, **{side: sum(row[side] for row in rows) for side in ("asel", "LLAMA")}}


if __name__ == "__main__":
    parts = sys.argv[1:] or ["counterparts", "jobs", "weka", "mlr"]
    for name in ("MAXSAT12-PMS", "SAT11-HAND"):
        folder, rows = shared("aslib", name), []
        if "counterparts" in parts:
            rows = list(side_by_side(folder, COUNTERPARTS))
            whole = total("all nine, one core", rows)
            rows += [
                total("without the forests, one core", [row for row in rows if "Forest" not in row["model"]]),
                whole,
            ]
            command = {jobs: command_seconds(folder, jobs) for jobs in (1, 2)}
            rows += [
                {**whole, "model": f"the command with --jobs {jobs}", "asel": seconds}
                for jobs, seconds in command.items()
            ]
            if "jobs" in parts:
                rows.append(
                    {
                        "model": "both on two cores",
                        "asel": command[2],
                        "LLAMA": llama_on_two_cores(experiment_of(folder, impute="all")),
                    }
                )
        if "weka" in parts:
            weka = list(side_by_side(folder, WEKA))
            rows += [*weka, total("all of Weka's", weka)]
        if "mlr" in parts:
            rows += side_by_side(folder, [*MLR, *PAIRS])
        print(name)
        show({**row, "ratio": row["LLAMA"] / row["asel"]} for row in rows)
