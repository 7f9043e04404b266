"""The time to print help, and to read ASlib's largest scenario and print its baselines. Medians of five."""

import numpy as np

from asel.models._suites import BASELINES
from tests.benchmarks.common import measured, shared, show

if __name__ == "__main__":
    baselines = ["run", shared("aslib", "GRAPHS-2015"), *(f"--model={name}" for name in BASELINES)]
    rows = []
    for name, arguments in {"help": ["--help"], "GRAPHS-2015 baselines": baselines}.items():
        seconds, megabytes = np.median([measured(*arguments) for _ in range(5)], axis=0)
        rows.append({"command": name, "seconds": seconds, "MB": megabytes})
    show(rows)
