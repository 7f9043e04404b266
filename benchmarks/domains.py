"""From one of the portfolio files in examples/ to `asel solve`, on public instances and with a budget.

python -m benchmarks.domains FOLDER/NAME.toml, after the lines at the top of that file. A second call measures only
what is missing. The instances and the test set are drawn by their names, before anything runs.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import asel
from asel.solvers._portfolio import read_portfolio
from benchmarks.common import show

INSTANCES, TESTED = 150, 50
# So that some families can be learned, a collection with very many of them gives only these.
MOST_FAMILIES = 30
BUDGET = "150s"
FAMILY_FOLDS = 3
RESAMPLES = 10_000
JOBS = int(os.environ.get("JOBS", 2))
# Some collections sort a family's files by their answer.
ANSWER_FOLDERS = ("sat", "unsat")
UNSOLVED_CODES = (124, 125)


def family_of(instance):
    """Its folder or, in a collection without folders, the letters with which its name begins."""
    folders = [name for name in Path(instance).parts[1:-1] if name not in ANSWER_FOLDERS]
    return "/".join(folders) or re.match(r"\d*[a-z]*", Path(instance).name)[0]


def drawn(instances, rng):
    """The training and the test instances. Families take turns, so that a large one is not the whole sample."""
    members = defaultdict(list)
    for instance in rng.permutation(instances).tolist():
        members[family_of(instance)].append(instance)
    families = [members[name] for name in rng.permutation(sorted(members))]
    if len(instances) > 2 * INSTANCES:
        families = families[:MOST_FAMILIES]
    in_turns = [files[turn] for turn in range(INSTANCES) for files in families if turn < len(files)]
    sample = rng.permutation(in_turns[:INSTANCES]).tolist()
    return sample[TESTED:], sample[:TESTED]


def collected(example, part, instances, **options):
    listed = f"instances = {json.dumps(instances)}"
    portfolio = example.with_name(f"{part}.toml")
    portfolio.write_text(re.sub(r"(?m)^instances = .*", lambda _: listed, example.read_text()))
    return asel.collect(portfolio, example.with_name(part), jobs=JOBS, **options)


def par10_by_model(training, test, models, **options):
    predictions = asel.benchmark(training, models, test=test, **options).predictions
    return predictions.pivot(index="instance_id", columns="model", values="par10")


def solve_once(example, selector, instance, cutoff):
    """PAR10 by the CPU time of the whole command."""
    command = [sys.executable, "-m", "asel", "solve", example, selector, example.parent / instance]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    code, seconds = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
    if code == 2:
        sys.exit(f"asel solve refused {instance}")
    return seconds if code not in UNSOLVED_CODES and seconds <= cutoff else 10 * cutoff


def delivered(example, training, test):
    stored = example.with_name("delivered.csv")
    if not stored.exists():
        selector = example.with_name("auto.asel")
        asel.fit(training, "auto").save(selector)
        par10 = {name: solve_once(example, selector, name, test.cutoff) for name in test.instances}
        pd.Series(par10, name="par10").to_csv(stored)
    return pd.read_csv(stored, index_col=0)["par10"]


def gap(par10, column):
    means = par10.mean()
    return (means["sbs-par10"] - means[column]) / (means["sbs-par10"] - means["vbs"])


def show_delivery(par10, rng):
    """The interval is for the difference in PAR10, over resampled instances, on the scale of the gap."""
    shortfalls = (par10["auto"] - par10["solve"]).to_numpy()
    resampled = rng.choice(shortfalls, (RESAMPLES, len(shortfalls))).mean(axis=1)
    low, high = np.quantile(resampled, [0.025, 0.975]) / (par10["sbs-par10"] - par10["vbs"]).mean()
    show([par10.mean().to_dict()])
    gaps = {"predicted gap": gap(par10, "auto"), "delivered gap": gap(par10, "solve")}
    show([{**gaps, "their difference, from": low, "to": high}])


def on_new_families(training, test, step, rng):
    """Each test instance's PAR10 under a selector that saw none of its family."""
    families = sorted({family_of(name) for name in [*training.instances, *test.instances]})
    parts = []
    for fold in np.array_split(rng.permutation(families), FAMILY_FOLDS):
        seen = training.subset([name for name in training.instances if family_of(name) not in fold])
        # The whole test set is scored, since a part of it may be too small to be a scenario.
        par10 = par10_by_model(seen, test, ["auto"], steps=[step])["auto"]
        parts.append(par10[[family_of(name) in fold for name in par10.index]])
    return pd.concat(parts)


def show_steps(training, test, steps, par10):
    rows = []
    for step in steps:
        known = par10_by_model(training, test, ["auto"], steps=[step])["auto"]
        new = on_new_families(training, test, step, np.random.default_rng(0))
        for families, own in (("known", known), ("new", new)):
            closed = gap(par10.assign(own=own), "own")
            rows.append({"step": step, "families": families, "par10": own.mean(), "gap": closed})
    show(rows)


if __name__ == "__main__":
    example, rng = Path(sys.argv[1]).absolute(), np.random.default_rng(0)
    portfolio = read_portfolio(example)
    training_instances, test_instances = drawn(portfolio.instances(), rng)
    training = collected(example, "training", training_instances, budget=BUDGET)
    test = collected(example, "test", test_instances)

    par10 = par10_by_model(training, test, ["vbs", "sbs-par10", "sbs-cv", "auto"])
    par10["solve"] = delivered(example, training, test)
    show_delivery(par10, rng)
    show_steps(training, test, portfolio.steps, par10)
