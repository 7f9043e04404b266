"""The literature's selectors beside their namesakes in the `asf` package, through asel's loop and scorer.

Needs `pip install asf scikit-survival clingo`. Arguments choose names, and SIDE=asel or SIDE=asf one side.
"""

import json
import os
import sys
import time
from itertools import product

import numpy as np
import pandas as pd

import asel
from benchmarks.auto import published_best
from benchmarks.common import shared, show

# asf's own default is a minute a fold.
ASPEED_SECONDS = 5


def frames(task):
    par10 = pd.DataFrame(task.judged_loss, columns=list(task.algorithms))
    return pd.DataFrame(task.features).add_prefix("x"), par10


class Rival(asel.Selector):
    """Its last slot runs until the cutoff, as asel's do."""

    def __init__(self, name="PerformanceModel"):
        self.name = name

    def fit(self, task):
        from asf import selectors

        self.algorithms_ = list(task.algorithms)
        self.rival_ = getattr(selectors, self.name)(budget=task.cutoff, random_state=task.seed)
        self.rival_.fit(*frames(task))
        return self

    def scores(self, features):
        return np.zeros((len(features), len(self.algorithms_)))

    def schedules(self, features):
        found = self.rival_.predict(pd.DataFrame(features).add_prefix("x")).values()
        return [[*slots[:-1], (slots[-1][0], None)] for slots in found]


def slots_of(presolver, task):
    features, par10 = frames(task)
    presolver.fit(features, par10)
    (slots,) = presolver.predict(features[:1]).values()
    return [(name, float(seconds)) for name, seconds in slots if seconds > 0]


class RivalAsap(Rival):
    def fit(self, task):
        from asf.presolving import ASAPv2

        self.presolvers_ = slots_of(ASAPv2(presolver_budget=task.cutoff / 10, random_state=task.seed), task)
        return super().fit(task)


class RivalAspeed(Rival):
    def fit(self, task):
        from asf.presolving import Aspeed

        self.steps_, self.algorithms_ = (), task.algorithms
        search = Aspeed(presolver_budget=task.cutoff, aspeed_cutoff=ASPEED_SECONDS, random_state=task.seed)
        self.slots_ = slots_of(search, task.with_steps(()))
        return self

    def schedules(self, features):
        return [[*self.slots_[:-1], (self.slots_[-1][0], None)]] * len(features)


NAMESAKES = {
    "sunny": Rival("SUNNY"),
    "isac": Rival("ISAC"),
    "satzilla": Rival("SATzilla"),
    "aspeed": RivalAspeed(),
    "snnap": Rival("SNNAP"),
    "asap": RivalAsap(),
    "run2survive": Rival("SurvivalAnalysis"),
}


def measured(scenario, model):
    start = time.process_time()
    row = asel.benchmark(
        shared("aslib", scenario), {"model": model}, average="instances", impute="all"
    ).table.iloc[0]
    return {
        "gap_closed": row["gap_closed"],
        "cpu_seconds": time.process_time() - start,
        "error": row["error"],
    }


if __name__ == "__main__":
    rows = []
    scenarios = sorted(
        published_best().index, key=lambda name: shared("aslib", name, "algorithm_runs.arff").stat().st_size
    )
    for name, scenario in product(sys.argv[1:] or NAMESAKES, scenarios):
        for side, model in {"asel": name, "asf": NAMESAKES[name]}.items():
            if os.environ.get("SIDE", side) == side:
                rows.append(
                    {"selector": name, "scenario": scenario, "side": side, **measured(scenario, model)}
                )
                print(json.dumps(rows[-1]), file=sys.stderr, flush=True)
    summary = pd.DataFrame(rows).groupby(["selector", "side"], as_index=False)
    show(summary.agg({"gap_closed": "mean", "cpu_seconds": "sum", "error": "count"}))
