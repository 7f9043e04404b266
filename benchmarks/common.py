"""Shared by the benchmarks, which are run as `python -m benchmarks.NAME`."""

import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pandas as pd

import asel

warnings.simplefilter("ignore", asel.AselWarning)


def shared(*parts):
    if "ASEL_REFERENCE_DATA" not in os.environ:
        sys.exit("Set ASEL_REFERENCE_DATA to the folder that holds aslib/ and reference/.")
    return Path(os.environ["ASEL_REFERENCE_DATA"], *parts)


def reference(name):
    return pd.read_csv(shared("reference", name))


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
