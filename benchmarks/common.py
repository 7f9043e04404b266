"""Shared by the benchmarks, which are run as `python -m benchmarks.NAME`."""

import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import asel
from asel.common._settings import Settings
from asel.task import make_experiment

warnings.simplefilter("ignore", asel.AselWarning)


def shared(*parts):
    if "ASEL_REFERENCE_DATA" not in os.environ:
        sys.exit("Set ASEL_REFERENCE_DATA to the folder that holds aslib/ and reference/.")
    return Path(os.environ["ASEL_REFERENCE_DATA"], *parts)


def reference(name):
    return pd.read_csv(shared("reference", name))


def experiment_of(folder, **options):
    return make_experiment(asel.read_scenario(folder), Settings(**options))


def generate(folder, count, algorithms=20):
    """Writes a scenario with 100 features, whose runtimes hang on five of the features."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(count, 100)).round(5)
    exponents = 3 + features[:, :5] @ rng.normal(size=(5, algorithms))
    exponents += rng.normal(size=(count, algorithms)) / 2
    runtimes = np.minimum(np.exp(exponents).round(3), 100)
    asel.import_scenario(runtimes, features, cutoff=100, out=folder)


def measured(*arguments):
    """The seconds and peak megabytes of one asel command."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "asel", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"asel {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def show(rows):
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.3f}".format), flush=True)
