"""What a call of `asel solve` costs is charged to the models that need it."""

import numpy as np
import pandas as pd
import pytest

import asel
from asel.runtime import Decision
from asel.task import price_decision
from tests.scenarios import edit, experiment_of, random_scenario, task_of, write_scenario

STUMP = "sklearn.DecisionTreeClassifier(max_depth=1)"
RUNS = {"p": {"a": 1, "b": 50}, "q": {"a": 97, "b": 98}, "r": {"a": 30, "b": 4}}


@pytest.fixture
def free(tmp_path):
    return asel.read_scenario(random_scenario(tmp_path / "free", count=30))


@pytest.fixture
def tiny(tmp_path):
    features, costs = {"p": [0], "q": [1], "r": [2]}, {name: [2] for name in RUNS}
    folder = write_scenario(tmp_path / "tiny", RUNS, features, costs, folds=[1, 2, 3])
    return asel.read_scenario(folder).with_overhead(3)


def test_it_survives_writing_cutting_and_merging(free, tmp_path):
    dear = free.with_overhead(0.25)
    dear.write(tmp_path / "dear")
    free.write(tmp_path / "again")
    read = asel.read_scenario(tmp_path / "dear")
    assert (read.overhead, read.data_hash) == (0.25, dear.data_hash)
    assert "overhead" not in (tmp_path / "again/description.txt").read_text()
    assert dear.data_hash != free.data_hash == dear.with_overhead(0).data_hash
    assert experiment_of(dear).digest != experiment_of(free).digest

    first, second = free.subset(free.instances[:15]), dear.subset(free.instances[15:], cutoff=100)
    assert first.merge(second).overhead == second.merge(first).overhead == 0.25


@pytest.mark.parametrize("text", ["-1", "soon", "inf"])
def test_one_that_is_no_time_is_refused(text, free, tmp_path):
    free.with_overhead(0.25).write(tmp_path / "dear")
    edit(tmp_path / "dear/description.txt", "selector_overhead_time: 0.25", f"selector_overhead_time: {text}")
    with pytest.raises(asel.InputError, match="selector_overhead_time is"):
        asel.read_scenario(tmp_path / "dear")
    with pytest.raises(asel.InputError, match="overhead must be"):
        free.with_overhead(-1)


def test_it_comes_before_the_presolvers_and_counts_against_the_cutoff(tiny):
    task, rows = task_of(tiny), np.arange(3)
    picks = np.array([[0], [0], [1]])
    price = price_decision(task, rows, Decision(picks, ("s0",)))
    assert price.par10.tolist() == [6, 1000, 9]
    assert price.mcp.tolist() == [3, 1, 3]
    presolving = Decision(picks, ("s0",), presolvers=(("a", 1.0),))
    assert price_decision(task, rows, presolving).par10.tolist() == [4, 1000, 10]


def test_selectors_pay_it_and_baselines_do_not(free, tmp_path):
    direct, selecting = ["vbs", "sbs-par10", "sbs-cv"], [STUMP, "sbs-cv(cores=2)"]
    before = asel.benchmark(free, direct + selecting)
    after = asel.benchmark(free.with_overhead(0.5), direct + selecting, out=tmp_path / "out")
    added = after.predictions["performance"] - before.predictions["performance"]
    pays = after.predictions["model"].isin(selecting)
    assert not added[~pays].any()
    assert np.allclose(added[pays & (after.predictions["success"] == 1)], 0.5)
    assert after.baselines.equals(before.baselines)

    scored = asel.score(free.with_overhead(0.5), tmp_path / "out/predictions.csv")
    assert scored.table["par10"].tolist() == pytest.approx(after.table["par10"].tolist())


def test_picks_that_vary_pay_it_even_without_features(tiny):
    picks = pd.Series({"p": "b", "q": "a", "r": "a"})
    assert asel.score(tiny, picks, steps=[]).table["par10"].item() == pytest.approx((53 + 100 + 33) / 3)


def test_a_test_scenario_and_verify_charge_it(free):
    train, test = free.subset(free.instances[:20]), free.subset(free.instances[20:])
    before, after = (asel.benchmark(each, STUMP, test=test) for each in (train, train.with_overhead(0.5)))
    assert (after.predictions["par10"] - before.predictions["par10"]).max() == pytest.approx(0.5)

    before, after = (asel.verify(free, each, STUMP, against="a") for each in (free, free.with_overhead(0.5)))
    added = (after.predictions["par10"] - before.predictions["par10"]).groupby(after.predictions["model"])
    assert added.max().to_dict() == pytest.approx({STUMP: 0.5, "single best": 0, "a": 0})


def test_both_bounds_hold_it(tiny):
    runs = tiny.runs.astype({"runstatus": object}).assign(limit=100.0)
    capped = (runs["instance_id"] == "p") & (runs["algorithm"] == "b")
    runs.loc[capped, ["value", "runstatus", "limit"]] = [np.nan, "capped", 10.0]
    partial = asel.Scenario(**{**vars(tiny), "runs": runs})
    rows = asel.score(partial, pd.Series("b", ["p", "q", "r"])).predictions
    assert rows["par10_low"].tolist() == pytest.approx([15, 1000, 9])
    assert rows["par10_high"].tolist() == [1000, 1000, 9]


def test_a_quality_pays_nothing(tmp_path):
    scenario = asel.read_scenario(random_scenario(tmp_path / "quality", count=12, quality="min"))
    assert experiment_of(scenario.with_overhead(5)).digest == experiment_of(scenario).digest


def test_describe_names_it_and_takes_it_from_what_can_be_gained(tiny):
    summary = asel.describe(tiny).summary
    assert (summary["solve_overhead"], summary["mean_feature_cost"]) == (3, 2)
    assert summary["gap_closable_with_costs"] == pytest.approx((128 - 1015) / (128 - 102))


def test_the_report_names_it(tiny, tmp_path):
    asel.benchmark(tiny, "sbs-cv", out=tmp_path / "out")
    asel.write_report(tmp_path / "out", tmp_path / "page.html")
    assert "selectors pay 3 seconds" in (tmp_path / "page.html").read_text()
