"""200 combinations of clasp's options, measured on a budget and verified on fresh formulas.

python -m benchmarks.options FOLDER [BUDGET]. The budget is 10m unless given, and a second call continues in the folder.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

import asel
from benchmarks.common import show

GENERATE = Path(__file__).parents[1] / "scenarios" / "sat-portfolio" / "generate.py"
# Each folder's number of formulas, and its seed.
FORMULAS = {"training": (150, 1), "fresh": (60, 2)}
JOBS = 2
PORTFOLIO = r"""
instances = "training/**/*.cnf"
cutoff = 2
memory = "2GB"

[solvers.clasp]
command = '''clasp --verbose=0 --configuration={preset} --heuristic={heuristic} --restarts={restarts}
    --sat-prepro={prepro} {instance}'''
ok = [10, 20, 30]
answer = '^s (\w+)'

[solvers.clasp.options]
preset = ["", "frumpy", "jumpy", "crafty", "handy"]
heuristic = ["", "Berkmin", "Vmtf", "Vsids"]
restarts = ["", "no", "L,100", "x,100,1.5", "F,50"]
prepro = ["", "no"]

[features.cnf]
builtin = "cnf"
"""
DEFAULT = "clasp(preset='', heuristic='', restarts='', prepro='')"


def prepare(folder):
    for name, (count, seed) in FORMULAS.items():
        if not (folder / name).exists():
            subprocess.run([sys.executable, GENERATE, folder / name, str(count), str(seed)], check=True)
    (folder / "portfolio.toml").write_text(PORTFOLIO)
    return folder / "portfolio.toml"


def collect(portfolio, out, budget):
    start = time.perf_counter()
    scenario = asel.collect(portfolio, out, budget=budget, jobs=JOBS)
    wall = time.perf_counter() - start
    seconds = json.loads((out / "collection.json").read_text())["seconds"]
    shares = {
        "planning, % of the budget": 100 * seconds["planning"] / seconds["budget"],
        "% of the wall time": 100 * seconds["planning"] / wall,
    }
    show([{**seconds, "wall": wall, **shares}])

    attempts = pd.read_csv(out / "attempts.csv")
    overshoot = (attempts["seconds"] - attempts["limit"])[attempts["status"].isin(["capped", "timeout"])]
    show([{"attempts": len(attempts), "median overshoot": overshoot.median(), "most": overshoot.max()}])
    show([{"algorithms": len(scenario.algorithms), **scenario.runs["runstatus"].value_counts()}])


def verify(portfolio, scenario):
    found = asel.verify(portfolio, scenario, instances="fresh/**/*.cnf", against=[DEFAULT], jobs=JOBS)
    print(found)
    picks = found.predictions.groupby("model")["algorithm"]
    print(
        f"The single best is {picks.first()['single best']}. auto picked {picks.nunique()['auto']} settings."
    )
    show([{"attempts an instance": found.attempts / found.instances, "CPU seconds": found.seconds}])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    portfolio = prepare(folder)
    collect(portfolio, folder / "scenario", sys.argv[2] if len(sys.argv) > 2 else "10m")
    verify(portfolio, folder / "scenario")
