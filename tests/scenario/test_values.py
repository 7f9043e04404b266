"""Scenarios as values: written, cut, merged, and tested on one another."""

from dataclasses import replace

import pandas as pd
import pytest

import asel
from asel.scenario._read import as_scenario
from tests.scenarios import random_scenario

TABLES = ("runs", "features", "feature_costs", "feature_status", "algorithm_features", "ground_truth")


def assert_same(first, second, in_order=True):
    for name in ("instances", "algorithms", "measures", "cutoff", "step_rules", "data_hash"):
        assert getattr(first, name) == getattr(second, name), name
    assert [(str(each), each.test.tolist()) for each in first.splits] == [
        (str(each), each.test.tolist()) for each in second.splits
    ]
    for name in TABLES if in_order else ():
        ours, theirs = getattr(first, name), getattr(second, name)
        if ours is not None or theirs is not None:
            pd.testing.assert_frame_equal(*(each.reset_index(drop=name == "runs") for each in (ours, theirs)))


@pytest.mark.parametrize(
    "pattern",
    ["aslib/CPMP*", "aslib/CSP-Minizinc-Obj*", "aslib/OPENML*", "aslib/SAT11-HAND*", "released/*/*"],
)
def test_real_scenarios_survive_writing(shared, tmp_path, pattern):
    descriptions = sorted(shared.glob(f"{pattern}/description.txt"))
    assert descriptions
    for number, description in enumerate(descriptions):
        scenario = as_scenario(description.parent)
        scenario.write(tmp_path / str(number))
        assert_same(as_scenario(tmp_path / str(number)), scenario)


@pytest.mark.parametrize("folder", ["aslib-odd", "cases"])
def test_odd_scenarios_survive_writing_if_they_can_be_read(shared, tmp_path, folder):
    written = 0
    for number, description in enumerate(sorted((shared / folder).rglob("description.txt"))):
        try:
            scenario = as_scenario(description.parent)
        except asel.InputError:
            continue
        scenario.write(tmp_path / str(number))
        assert_same(as_scenario(tmp_path / str(number)), scenario)
        written += 1
    assert written >= 2


@pytest.mark.parametrize("part", ["instances", "algorithms", "features"])
def test_two_overlapping_subsets_merge_into_the_whole(small, part):
    whole = asel.read_scenario(small)
    names = list(getattr(whole, part))
    half = len(names) // 2
    assert_same(
        whole.subset(**{part: names[: half + 1]}).merge(whole.subset(**{part: names[half:]})), whole, False
    )


def test_a_lower_cutoff_makes_timeouts(tiny):
    lower = asel.read_scenario(tiny).subset(cutoff=30)
    assert asel.benchmark(lower, "vbs").predictions["par10"].tolist() == [1, 20, 300, 10]
    with pytest.raises(asel.InputError, match="cutoff must be a number from"):
        lower.subset(cutoff=31)


def test_a_merge_is_refused_with_names(tiny):
    whole = asel.read_scenario(tiny)
    with pytest.raises(asel.InputError, match="runs conflict: a on i1, b on i1, a on i2 and 5 more"):
        whole.merge(replace(whole, runs=whole.runs.assign(value=7.0)))
    with pytest.raises(asel.InputError, match="Neither has the runs of b on i1, a on i2"):
        whole.subset(["i1"], ["a"]).merge(whole.subset(["i2"], ["b"]))


@pytest.mark.parametrize(
    "model", ["auto(trees=30)", "presolve(schedule=[('a', 9)]):py.regr.randomForest(ntree=9)"]
)
def test_a_test_scenario_gets_what_the_fitted_selector_would_give_it(tmp_path, model):
    whole = asel.read_scenario(random_scenario(tmp_path / "s", count=150))
    train, test = whole.subset(whole.instances[::2]), whole.subset(whole.instances[1::2])
    held_out = asel.benchmark(train, model, test=test, out=tmp_path / "run")
    fitted = asel.fit(train, model)
    scored = asel.score(test, fitted.schedule(test.features), average="instances")
    assert held_out.table["gap_closed"][0] == pytest.approx(scored.table["gap_closed"][0])
    assert asel.run_study(tmp_path / "run/study.toml").predictions.equals(held_out.predictions)
    assert set(asel.score(test, fitted.predict(test.features)).predictions["presolvers"]) == set(
        held_out.predictions["presolvers"]
    )


def test_a_test_scenario_must_be_new_and_whole(small):
    whole = asel.read_scenario(small)
    train, test = whole.subset(whole.instances[:40]), whole.subset(whole.instances[40:])
    with pytest.raises(asel.InputError, match="shares instances with small: i000, i001, i002 and 37"):
        asel.benchmark(train, "sbs-cv", test=whole)
    with pytest.raises(asel.InputError, match="lacks the features f2"):
        asel.benchmark(train, "sbs-cv", test=test.subset(features=["f0", "f1"]))
