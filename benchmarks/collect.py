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
import tomli_w

import asel
from benchmarks.common import show

# The solver spins until its own clock shows the seconds that the instance holds.
SECONDS = (0.05, 0.2, 1.0)
SOLVER = """
import sys, time
seconds = float(open(sys.argv[1]).read())
while time.process_time() < seconds:
    pass
"""


def write_portfolio(folder, commands, seconds):
    """A portfolio with a solver for each command, one quick step, and an instance for each of the seconds."""
    (folder / "in").mkdir(parents=True)
    for number, each in enumerate(seconds):
        (folder / "in" / str(number)).write_text(str(each))
    (folder / "spin.py").write_text(SOLVER)
    (folder / "step.sh").write_text("""echo '{"size": 1}'""")
    portfolio = {
        "instances": "in/*",
        "cutoff": 3,
        "solvers": {name: {"command": command} for name, command in commands.items()},
        "features": {"size": {"command": "sh step.sh {instance}"}},
    }
    (folder / "p.toml").write_text(tomli_w.dumps(portfolio))
    return folder / "p.toml"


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
    plain = "{python} -S -E spin.py {instance}"
    commands = {"plain": plain, "wrapped": f"""sh -c '"$@"; exit $?' sh {plain}"""}
    runs = asel.collect(write_portfolio(folder, commands, SECONDS * 4), folder / "out").runs
    assert (runs["runstatus"] == "ok").all()
    truth = np.array([float((folder / name).read_text()) for name in runs["instance_id"]])
    for seconds, errors in (runs["runtime"] - truth).groupby(truth):
        yield {"machine": machine, "true seconds": seconds, "largest error in ms": 1000 * errors.abs().max()}


def overhead(folder):
    """The wall time that each further run adds, less that of starting the program directly."""
    program, seconds = shutil.which("true"), {}
    for count in (10, 210):
        own = folder / str(count)
        portfolio = write_portfolio(own, dict.fromkeys("abcde", f"{program} {{instance}}"), range(count))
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
