"""The time and memory of a replay on a generated scenario of 10,000 instances by 100 algorithms."""

import multiprocessing
import tempfile
from pathlib import Path

from benchmarks.common import generate, measured, show

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        whole, tenth = Path(scratch, "whole"), Path(scratch, "tenth")
        # In a process of its own, or its memory would count toward the command's peak.
        with multiprocessing.Pool(1) as pool:
            pool.apply(generate, (whole, 10_000, 100))
        commands = {
            "collect": ["collect", whole, "--budget=10%", "--out", tenth],
            "fit": ["fit", tenth, "-mauto", "--out", Path(scratch, "tenth.asel")],
        }
        for name, arguments in commands.items():
            seconds, megabytes = measured(*arguments)
            show([{"command": name, "seconds": seconds, "MB": megabytes}])
