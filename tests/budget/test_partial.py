"""Training on estimates, and scoring without them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import asel
from asel.budget import completed, single_best
from asel.models import SUITES
from asel.selectors import train
from asel.selectors.auto._limits import by_limits
from tests.scenarios import random_scenario


def cut_short(scenario, seed=0):
    """Each run gets one of three limits at random."""
    runs = scenario.runs.astype({"runstatus": object})
    runs["limit"] = np.random.default_rng(seed).choice([0.0, 30, 100], len(runs))
    is_late = (runs["runstatus"] != "ok") | (runs["value"] > runs["limit"])
    runs.loc[is_late & (runs["limit"] == 30), ["runstatus", "value"]] = ["capped", np.nan]
    runs.loc[runs["limit"] == 0, ["runstatus", "value"]] = ["unmeasured", np.nan]
    return replace(scenario, runs=runs)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return asel.read_scenario(random_scenario(tmp_path_factory.mktemp("whole") / "s", count=150))


def test_every_kind_of_selector_trains_on_a_partial_table_and_is_scored_exactly_on_a_whole_one(whole):
    training = cut_short(whole.subset(instances=whole.instances[:110]))
    test = whole.subset(instances=whole.instances[110:])
    models = [
        "py.regr.rpart",
        "py.classif.rpart",
        "classify-pairs:py.classif.rpart",
        "censored:py.regr.rpart",
    ]
    models += [
        "presolve:py.regr.rpart",
        "tuned(trials=2):py.regr.rpart",
        "auto(trees=20)",
        "auto(trees=20, cores=2)",
    ]
    table = asel.benchmark(training, models, suite="literature", test=test).table.set_index("model")
    assert table["error"].isna().all() and "par10_low" not in table
    assert (table.loc[models, "gap_closed"] > 0.6).all()
    assert len(table) == len(models) + len(SUITES["literature"])


def test_the_bounds_hold_the_true_score_and_meet_where_enough_is_known(whole, tmp_path):
    partial = cut_short(whole)
    models = ["py.regr.rpart", "presolve(schedule=[('a', 20)]):py.regr.lm", "auto(trees=20)"]
    results = asel.benchmark(partial, models, out=tmp_path)
    rows = results.predictions
    plans = rows[["model", "instance_id", "presolvers", "steps", "schedule"]]
    true = asel.score(whole, plans).predictions

    assert (rows["par10_low"] <= true["par10"] + 1e-9).all() and (true["par10"] <= rows["par10_high"]).all()
    is_known = rows["par10"].notna()
    assert 0.3 < is_known.mean() < 0.9
    for metric in ("par10", "success", "performance", "mcp"):
        given = rows[metric].notna()
        np.testing.assert_allclose(rows.loc[given, metric], true.loc[given, metric], atol=1e-9)
    table = asel.read_results(tmp_path).table
    assert table[["par10", "success", "gap_closed"]].isna().all(axis=None)
    assert (table["par10_low"] < table["par10_high"]).all()


def test_bounds_by_hand(tiny):
    scenario = asel.read_scenario(tiny)
    runs = (
        scenario.runs.astype({"runstatus": object})
        .assign(limit=100.0)
        .set_index(["instance_id", "algorithm"])
    )
    runs.loc[("i1", "b"), ["runstatus", "value", "limit"]] = ["capped", np.nan, 8]
    runs.loc[("i4", "b"), ["runstatus", "value", "limit"]] = ["unmeasured", np.nan, 0]
    partial = replace(scenario, runs=runs.reset_index())

    def bounds(results):
        return results.predictions[["par10_low", "par10_high"]].round(9).to_numpy().tolist()

    assert bounds(asel.score(partial, ["b"] * 4, steps=[])) == [[8, 1000], [20, 20], [1000, 1000], [0, 1000]]
    assert bounds(asel.benchmark(partial, "vbs")) == [[1, 1], [20, 20], [99, 99], [0, 40]]
    # A slot of 8 seconds is known to fail on i1.
    slots = pd.Series([[["b", 8], ["a", None]]] * 4, scenario.instances, name="schedule")
    assert bounds(asel.score(partial, slots, steps=[])) == [[9, 9], [1000, 1000], [1000, 1000], [0, 48]]


class Looking(asel.Selector):
    def fit(self, task):
        self.task_ = task
        return self

    def scores(self, features):
        return np.zeros((len(features), 2))


def test_a_selector_sees_the_limits_and_estimates_that_respect_them():
    times, limits = [[1, np.nan], [np.nan, 2], [np.nan, np.nan]], [[10, 4], [0, 3], [10, 10]]
    partial = asel.Task.from_arrays([[0], [1], [2]], times, cutoff=10, limits=limits)
    with pytest.raises(asel.InputError, match="needs the outcome of every run"):
        partial.loss  # noqa: B018
    seen = train(Looking(), partial).selector.task_
    assert seen.limits.tolist() == limits
    assert seen.estimated.tolist() == [[False, True], [True, False], [False, False]]
    assert seen.runtimes[~seen.estimated].tolist() == [1, 2, 10, 10] and seen.runtimes[0, 1] > 4


def production_log(seed):
    """One of eight solvers ran on each instance, the worse ones more often. The first is the best."""
    rng = np.random.default_rng(seed)
    x = rng.random((1500, 2))
    times = np.exp(rng.normal(3 * x[:, :1] + np.r_[0, np.linspace(0.8, 1.6, 7)], 1.5))
    chosen = rng.choice(8, len(x), p=np.arange(3, 11) / 52)
    return x, times, 100.0 * np.eye(8)[chosen]


@pytest.mark.parametrize("seed", range(3))
def test_a_production_log_gives_the_right_single_best_and_true_chances(seed):
    x, times, limits = production_log(seed)
    task = asel.Task.from_arrays(x, times, cutoff=100, limits=limits, seed=seed)
    assert single_best(task) == task.algorithms[0]
    estimated = completed(task).success.mean(axis=0)
    np.testing.assert_allclose(estimated, (times <= 100).mean(axis=0), atol=0.07)


def test_unmeasured_qualities_are_estimated_for_training_and_refused_in_scoring(tmp_path):
    whole = asel.read_scenario(random_scenario(tmp_path / "s", count=150, quality="max"))
    runs = whole.runs.astype({"runstatus": object}).assign(limit=100.0)
    runs.loc[runs.sample(frac=0.4, random_state=0).index, ["runstatus", "value", "limit"]] = [
        "unmeasured",
        np.nan,
        0,
    ]
    training = replace(whole, runs=runs).subset(instances=whole.instances[:110])
    test = whole.subset(instances=whole.instances[110:])
    assert (
        asel.benchmark(training, ["py.regr.rpart", "auto(trees=20)"], test=test).table["gap_closed"] > 0.6
    ).all()
    with pytest.raises(asel.InputError, match="an unknown quality has no bounds"):
        asel.benchmark(training, "py.regr.rpart")


def test_a_selector_from_a_partial_table_is_saved_whole(whole, tmp_path):
    for model in ("auto(trees=20)", "sklearn.Ridge"):
        selector = asel.fit(cut_short(whole), model)
        selector.save(tmp_path / "s.asel")
        assert (
            asel.load(tmp_path / "s.asel").schedule(whole.features).tolist()
            == selector.schedule(whole.features).tolist()
        )


def log_of_quick_runs(capped):
    """`a` takes 2 s and `b` 5 s. Each ran on every other instance, and the first few runs of `a` were capped."""
    x = np.linspace(0, 1, 120)[:, None]
    runtimes, limits = np.tile([2.0, 5.0], (120, 1)), np.tile([[100.0, 0], [0, 100]], (60, 1))
    limits[: 2 * capped : 2, 0] = 0.5
    return completed(asel.Task.from_arrays(x, runtimes, cutoff=100, limits=limits))


def test_one_capped_run_does_not_stretch_the_whole_table():
    rows, first_twin = by_limits(log_of_quick_runs(capped=1))
    assert len(rows.instances) == first_twin == 120


def test_explain_gives_real_times_and_real_neighbours_on_a_partial_table(tmp_path):
    x = np.linspace(0, 1, 120)
    runtimes = np.column_stack([np.where(x < 0.5, 1.0, 100), np.where(x > 0.4, 2.0, 100)])
    scenario = asel.import_scenario(runtimes, x[:, None], cutoff=100)
    selector = asel.fit(asel.collect(scenario, tmp_path, budget="20%"), "auto(trees=20)")
    assert selector.policy.rule.experience.is_twin.any()
    easy, hard = selector.explain(np.array([[0.1], [0.9]])).to_dict("records")
    assert (easy["time_a0"], hard["time_a1"]) == pytest.approx((1, 2))
    assert min(easy["chance_a0"], hard["chance_a1"]) > 0.9
    assert len(set(easy["similar"])) == 3
