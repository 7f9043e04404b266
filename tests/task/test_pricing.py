"""The price of a schedule, against a clock that is stepped through every draw of the repeated runs."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asel
from asel.runtime._schedules import Schedules
from asel.task._pricing import price_schedules
from tests.scenarios import random_scenario, task_of, write_scenario

NAMES = ("a", "b", "c")
CUTOFF = 20
# Whole seconds, so that runs often end exactly with their slot or at the cutoff.
RUN = st.tuples(st.integers(0, 24), st.sampled_from(["ok", "ok", "ok", "crash"]))
SLOT = st.tuples(st.sampled_from(NAMES), st.none() | st.integers(0, 15))


def clock(entries, start, costs, presolves, runs):
    """When one core solves the instance, if it does, and when its list ends. `runs` has one per slot."""
    now = start
    for entry, run in zip(entries, runs, strict=True):
        if isinstance(entry, str):
            now += costs[entry]
            if presolves[entry]:
                return now, now
            continue
        allowed = np.inf if entry[1] is None else entry[1]
        if run[1] == "ok" and run[0] <= allowed:
            return now + run[0], now
        now += allowed
    return np.inf, now


def simulated(first, cores, runs, costs, presolves):
    lists = [first, *cores]
    draws = [
        itertools.product(*([None] if isinstance(entry, str) else runs[entry[0]] for entry in entries))
        for entries in lists
    ]
    times = []
    for early, *later in itertools.product(*draws):
        solved, start = clock(first, 0, costs, presolves, early)
        ends = [
            clock(core, start, costs, presolves, draw)[0] for core, draw in zip(cores, later, strict=True)
        ]
        times.append(solved if solved < np.inf else min(ends))
    times = np.array(times)
    return (
        np.minimum(times, CUTOFF).mean(),
        (times <= CUTOFF).mean(),
        np.where(times <= CUTOFF, times, 10 * CUTOFF).mean(),
    )


@pytest.mark.slow
@settings(max_examples=80)
@given(
    runs=st.fixed_dictionaries({name: st.lists(RUN, min_size=1, max_size=2) for name in NAMES}),
    presolvers=st.lists(st.tuples(st.sampled_from(NAMES), st.integers(1, 5)), max_size=2),
    steps=st.sampled_from([[], ["s0"], ["s0", "s1"]]),
    cores=st.lists(st.lists(SLOT | SLOT | st.just("s1"), max_size=3), min_size=1, max_size=3),
    costs=st.tuples(st.integers(0, 6), st.integers(0, 6)),
    statuses=st.tuples(*[st.sampled_from(["ok", "ok", "ok", "presolved"])] * 2),
)
def test_the_scorer_agrees_with_a_clock(tmp_path_factory, runs, presolvers, steps, cores, costs, statuses):
    folder = write_scenario(
        tmp_path_factory.mktemp("priced") / "s",
        runs={"i": runs, "j": dict.fromkeys(NAMES, [1, 2, 3])},  # noqa: RUF024
        features={"i": [0, 0], "j": [1, 1]},
        costs={"i": costs, "j": [0, 0]},
        statuses={"i": statuses},
        cutoff=CUTOFF,
    )
    task = task_of(folder, repeated_runs="mean")
    schedules = Schedules.of_lists([cores, [[("a", None)]]], NAMES, ("s0", "s1"))
    outcome = price_schedules(task, np.arange(2), schedules, steps, presolvers)
    by_step = dict(zip(("s0", "s1"), costs, strict=True))
    presolves = {"s0": statuses[0] == "presolved", "s1": statuses[1] == "presolved"}
    expected = simulated([*presolvers, *steps], cores, runs, by_step, presolves)
    assert [each[0] for each in outcome] == pytest.approx(expected)


@pytest.mark.parametrize("quality", [None, "min", "max"])
def test_a_pick_costs_what_learners_are_told(tmp_path, quality):
    task = task_of(random_scenario(tmp_path / "s", quality=quality))
    rows = np.arange(len(task.instances))
    for algorithm in range(3):
        outcome = price_schedules(
            task, rows, Schedules.of_picks(np.full((len(rows), 1), algorithm)), task.steps
        )
        np.testing.assert_array_equal(outcome, np.array(task.outcome)[:, :, algorithm])


@pytest.mark.parametrize(
    ("name", "par10"), [("CPMP-2015", 1915.52), ("MAXSAT12-PMS", 3340.49), ("QBF-2011", 8975.65)]
)
def test_sunnys_recorded_schedules(shared, name, par10):
    results = asel.score(shared / "aslib" / name, shared / f"reference/sunny/{name}.csv", average="instances")
    assert results.table["par10"][0] == pytest.approx(par10, abs=0.005)


def test_a_submission_to_oasc(cli, tiny, tmp_path):
    submission = {
        "i1": [["b", 5], "s0", "a"],
        "i2": ["s1", ["a", 10], ["b", 20]],
        "i3": [["a", 98]],
        "i4": ["s0"],
    }
    (tmp_path / "entry.json").write_text(json.dumps(submission))
    predictions = asel.score(tiny, tmp_path / "entry.json").predictions
    assert predictions["par10"].tolist() == [5 + 1 + 1, 10 + 20, 1000, 4]
    assert asel.score(tiny, predictions).predictions.equals(predictions)
    (tmp_path / "entry.json").write_text(json.dumps({**submission, "i3": [["a", -1]]}))
    run = cli("score", tiny, tmp_path / "entry.json")
    assert (run.status, "for i3: the time of a" in run.err) == (2, True)
