"""The time to print help, to print the baselines of ASlib's largest scenario, to predict and to solve. Medians.

With the argument `deployed`, it measures only what a saved selector costs.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import asel
from asel.extractors import BUILTINS
from asel.models._suites import BASELINES
from benchmarks.common import measured, shared, show

REPEATS = 9
INSTANCES = 300
SOLVERS = list("abcde")
DECIDERS = ("py.classif.rpart", "py.classif.randomForest", "py.regr.randomForest", "auto", "auto(cores=2)")


def cpu_and_memory(*arguments, **variables):
    """Through a small process, since a direct child's peak memory would start at this process's."""
    program = (
        "import os, subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdout=-3); "
        "_, status, u = os.wait4(child.pid, 0); print(u.ru_utime + u.ru_stime, u.ru_maxrss / 1024); sys.exit(status > 0)"
    )
    command = [sys.executable, "-c", program, sys.executable, *arguments]
    return list(map(float, subprocess.check_output(command, env=os.environ | variables).split()))


def write_portfolio(folder):
    """Files of random numbers, solvers that take no time, and `auto` fitted on the step `text` with made-up runtimes."""
    rng = np.random.default_rng(0)
    paths = [folder / f"{number}.txt" for number in range(INSTANCES)]
    for path in paths:
        np.savetxt(path, rng.integers(10 ** rng.integers(1, 7), size=(rng.integers(100, 3000), 3)), "%d")
    features = pd.DataFrame({path.name: BUILTINS["text"].extract(str(path)) for path in paths}).T
    deciding = features.rank(pct=True).sample(len(SOLVERS), axis=1, random_state=0).set_axis(SOLVERS, axis=1)
    runs = (100**deciding * rng.lognormal(0, 0.5, deciding.shape)).clip(upper=60)
    fitted = asel.fit(asel.import_scenario(runs, features, cutoff=60), "auto")
    (step,) = fitted.steps
    # A presolver would answer before the step and the decision had cost anything.
    asel.FittedSelector(replace(fitted.policy, presolvers=()), fitted.origin).save(folder / "text.asel")
    lines = ["cutoff = 60", f'features.{step}.builtin = "text"']
    lines += [f'solvers.{name}.command = "true {{instance}}"' for name in SOLVERS]
    (folder / "portfolio.toml").write_text("\n".join(lines))
    return ["-m", "asel", "solve", folder / "portfolio.toml", folder / "text.asel"], paths


def starting(folder, scenario):
    asel.fit(scenario, "auto").save(folder / "auto.asel")
    scenario.features.head(1).to_csv(folder / "one.csv")
    predict = ["-m", "asel", "predict", folder / "auto.asel", folder / "one.csv", "--format", "csv"]
    solve, instances = write_portfolio(folder)
    commands = {
        "import numpy": partial(cpu_and_memory, "-c", "import numpy"),
        "import numpy, one thread": partial(cpu_and_memory, "-c", "import numpy", OPENBLAS_NUM_THREADS="1"),
        "predict one row": partial(cpu_and_memory, *predict),
        "solve one instance": partial(cpu_and_memory, *solve, instances[0]),
        "solve 21 instances": partial(cpu_and_memory, *solve, *instances[:21]),
    }
    # In turns, so that a slow spell falls on all alike.
    turns = [[measure() for measure in commands.values()] for _ in range(REPEATS)]
    for name, (seconds, megabytes) in zip(commands, np.median(turns, axis=0), strict=True):
        yield {"command": name, "CPU seconds": seconds, "MB": megabytes}


def milliseconds_each(path, rows):
    """In a fresh process, which has nothing that training loads."""
    warnings.simplefilter("ignore", asel.AselWarning)
    fitted = asel.load(path)
    medians = {}
    for method in (fitted.predict, fitted.schedule):
        seconds = []
        for row in rows:
            before = time.thread_time()
            method(row)
            seconds.append(time.thread_time() - before)
        medians[f"{method.__name__}, ms"] = 1000 * np.median(seconds)
    return medians


def deciding(folder, scenario):
    rows = scenario.features.to_dict("records")
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        for model in DECIDERS:
            asel.fit(scenario, model).save(folder / "decider.asel")
            yield {"model": model, **fresh.submit(milliseconds_each, folder / "decider.asel", rows).result()}


def looking():
    baselines = ["run", shared("aslib", "GRAPHS-2015"), *(f"--model={name}" for name in BASELINES)]
    for name, arguments in {"help": ["--help"], "GRAPHS-2015 baselines": baselines}.items():
        seconds, megabytes = np.median([measured(*arguments) for _ in range(5)], axis=0)
        yield {"command": name, "seconds": seconds, "MB": megabytes}


if __name__ == "__main__":
    if sys.argv[1:] != ["deployed"]:
        show(looking())
    sat = asel.read_scenario(shared("aslib", "SAT11-HAND"))
    with tempfile.TemporaryDirectory() as scratch:
        show(starting(Path(scratch), sat))
        show(deciding(Path(scratch), sat))
