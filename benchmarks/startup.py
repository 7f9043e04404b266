"""The time to print help, to print the baselines of ASlib's largest scenario, and to predict. Medians."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import asel
from asel.models._suites import BASELINES
from benchmarks.common import measured, shared, show


def cpu_and_memory(*arguments):
    """Through a small process, since a direct child's peak memory would start at this process's."""
    program = "import os, subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdout=-3); u = os.wait4(child.pid, 0)[2]"
    command = [
        sys.executable,
        "-c",
        f"{program}; print(u.ru_utime + u.ru_stime, u.ru_maxrss / 1024)",
        sys.executable,
    ]
    return list(map(float, subprocess.check_output([*command, *arguments]).split()))


def predicting(folder):
    scenario = asel.read_scenario(shared("aslib", "SAT11-HAND"))
    asel.fit(scenario, "auto").save(folder / "auto.asel")
    scenario.features.head(1).to_csv(folder / "one.csv")
    commands = {
        "import numpy": ["-c", "import numpy"],
        "predict one row": [
            "-m",
            "asel",
            "predict",
            folder / "auto.asel",
            folder / "one.csv",
            "--format",
            "csv",
        ],
    }
    for name, arguments in commands.items():
        seconds, megabytes = np.median([cpu_and_memory(*arguments) for _ in range(9)], axis=0)
        yield {"command": name, "CPU seconds": seconds, "MB": megabytes}


if __name__ == "__main__":
    baselines = ["run", shared("aslib", "GRAPHS-2015"), *(f"--model={name}" for name in BASELINES)]
    rows = []
    for name, arguments in {"help": ["--help"], "GRAPHS-2015 baselines": baselines}.items():
        seconds, megabytes = np.median([measured(*arguments) for _ in range(5)], axis=0)
        rows.append({"command": name, "seconds": seconds, "MB": megabytes})
    show(rows)
    with tempfile.TemporaryDirectory() as folder:
        show(predicting(Path(folder)))
