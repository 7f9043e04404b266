"""`asel solve`, really run on 100 fresh formulas. The argument is the folder that `make sat-example` made."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import asel
from benchmarks.common import show

EXAMPLE = Path(__file__).parents[1] / "scenarios" / "sat-portfolio"
ANSWERED = (10, 20, 30)


def solved(portfolio, selector, instance):
    """Whether it answered, the CPU seconds of the whole command, and those of its solvers and steps."""
    command = [sys.executable, "-m", "asel", "solve", portfolio, selector, instance, "--verbose"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    log = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    own = sum(map(float, re.findall(r"([\d.]+) s\b", log)))
    return os.waitstatus_to_exitcode(status) in ANSWERED, usage.ru_utime + usage.ru_stime, own


if __name__ == "__main__":
    example = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        portfolio = shutil.copy(EXAMPLE / "portfolio.toml", scratch)
        subprocess.run([sys.executable, EXAMPLE / "generate.py", f"{scratch}/cnf", "100", "3"], check=True)
        fresh = asel.collect(portfolio, f"{scratch}/fresh", jobs=2)
        table = asel.benchmark(example / "sat", ["vbs", "auto"], test=fresh).table.set_index("model")
        ends = [solved(portfolio, example / "sat.asel", Path(scratch, name)) for name in fresh.instances]
    answered, seconds, own = map(np.array, zip(*ends, strict=True))
    penalty = 10 * fresh.cutoff
    singles = fresh.runs["runtime"].where(fresh.runs["runstatus"] == "ok", penalty)
    par10 = singles.groupby(fresh.runs["algorithm"], observed=True).mean().to_dict()
    best, virtual = min(par10.values()), table.loc["vbs", "par10"]
    par10["asel run --test"] = table.loc["auto", "par10"]
    par10["asel solve"] = np.where(answered & (seconds <= fresh.cutoff), seconds, penalty).mean()
    show(
        {"what": name, "par10": value, "gap_closed": (best - value) / (best - virtual)}
        for name, value in par10.items()
    )
    show([{"median CPU seconds added": np.median(seconds - own), "most": (seconds - own).max()}])
