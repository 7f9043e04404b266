"""Gap closed by `auto` against the share of the CPU that its training runs cost, with every restart charged.

Arguments are shares, such as 3% and 10%. Each runs with the planner, and with the plan of whole rows.
SCENARIOS names a part of the twelve, PLANS a part of the two plans, and TREES the size of the forest.
"""

import os
import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import asel
from asel.budget import Batch, Ledger, Recorded
from asel.common import Budget
from asel.selectors import Auto, Wrapper, train
from benchmarks.auto import published_best
from benchmarks.common import shared, show

# These played no part in the design of the planner or of the estimates.
SET_ASIDE = ("MAXSAT-PMS-2016", "QBF-2016", "SAT18-EXP")
MODEL = Auto(trees=int(os.environ.get("TREES", 400)))
JOBS = int(os.environ.get("JOBS", 2))


class OnWholeRows(Wrapper):
    """Every algorithm runs to the cutoff on one random instance after another, until the budget is spent."""

    def __init__(self, model, share):
        self.model = model
        self.share = share

    def fit(self, task):
        recorded = Recorded(task)
        height, width = task.loss.shape
        rows = np.repeat(np.random.default_rng(task.seed).permutation(height), width)
        batch = Batch(rows, np.tile(np.arange(width), height), np.full(len(rows), task.cutoff))
        seconds, _ = recorded.attempt(batch)
        batch = batch.part(np.cumsum(seconds) <= self.share * recorded.cost)
        ledger = Ledger(height, width, task.cutoff)
        ledger.record(*batch, *recorded.attempt(batch))
        self.policy_ = train(self.model, replace(task, runs=ledger.runs()))
        return self


def gap_closed(name, plan, share):
    if plan == "planner":
        options = {"models": MODEL, "budget": share}
    else:
        options = {"models": OnWholeRows(MODEL, Budget.of(share).share)}
    table = asel.benchmark(shared("aslib", name), average="instances", jobs=JOBS, **options).table
    print(name, plan, share, table["gap_closed"][0], file=sys.stderr, flush=True)
    return table["gap_closed"][0]


if __name__ == "__main__":
    names = os.environ.get("SCENARIOS", "").split() or published_best().index
    columns = {}
    for share in sys.argv[1:] or ["1%", "3%", "10%", "30%"]:
        for plan in os.environ.get("PLANS", "planner rows").split():
            columns[f"{plan} {share}"] = {name: gap_closed(name, plan, share) for name in names}
    table = pd.DataFrame(columns)
    is_aside = table.index.isin(SET_ASIDE)
    means = {
        "mean": table.mean(),
        "in the design": table[~is_aside].mean(),
        "set aside": table[is_aside].mean(),
    }
    show(pd.concat([table, pd.DataFrame(means).T]).reset_index(names="scenario"))
