"""How truly `collect` measures CPU time, on an idle and on a busy machine, and what it adds to a run."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import asel
from benchmarks.common import show
from tests.solvers.portfolios import solver, write_portfolio

# A scripted solver spins until its own clock shows this.
SECONDS = (0.05, 0.2, 1.0)


@contextmanager
def rivals(count):
    spinning = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for each in spinning:
            each.kill()
            each.wait()


def accuracy(folder, machine):
    truths = {f"{number}.json": SECONDS[number % 3] for number in range(12)}
    wrapped = solver("plain", command="sh -c '\"$@\"; exit $?' sh " + solver("plain")["command"])
    solvers = {"plain": solver("plain"), "wrapped": wrapped}
    portfolio = write_portfolio(folder, solvers, {name: {"plain": truths[name]} for name in truths}, cutoff=3)
    runs = asel.collect(portfolio, folder / "out").runs
    assert (runs["runstatus"] == "ok").all()
    truth = runs["instance_id"].str.removeprefix("in/").map(truths).astype(float)
    for seconds, errors in (runs["runtime"] - truth).groupby(truth):
        yield {"machine": machine, "true seconds": seconds, "largest error in ms": 1000 * errors.abs().max()}


def overhead(folder):
    """The wall time that each further run adds, less that of starting the program directly."""
    program, seconds = shutil.which("true"), {}
    for count in (10, 210):
        own = folder / str(count)
        solvers = {name: {"command": f"{program} {{instance}}"} for name in "abcde"}
        portfolio = write_portfolio(own, solvers, count)
        portfolio.write_text(
            portfolio.read_text().replace("{python} -S -E scripted.py features", "sh step.sh")
        )
        (own / "step.sh").write_text("echo '{\"size\": 1}'")
        start = time.perf_counter()
        asel.collect(portfolio, own / "out")
        seconds[count] = time.perf_counter() - start
    direct = []
    for _ in range(50):
        start = time.perf_counter()
        subprocess.run([program], check=True)
        direct.append(time.perf_counter() - start)
    return (seconds[210] - seconds[10]) / (200 * 6) - np.median(direct)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(accuracy(Path(scratch, "idle"), "idle"))
        with rivals(2 * os.cpu_count()):
            rows += accuracy(Path(scratch, "busy"), "busy")
        show(rows)
        show([{"ms added to a run": 1000 * overhead(Path(scratch))}])
