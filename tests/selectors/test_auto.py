import json
from dataclasses import replace

import arff
import numpy as np
import pandas as pd
import pytest
import yaml

import asel
from tests.helpers.programs import python
from tests.scenarios import random_scenario, write_scenario

QUICK = "auto(trees=60)"
FEW_FOLDS = "kfold(k=3)"


def rescored(folder, row, files={}):  # noqa: B006
    """One row's success, PAR10, MCP and performance, from the scenario's files and nothing of asel's."""
    if folder not in files:
        loaded = {path.stem: arff.loads(path.read_text()) for path in folder.glob("*.arff")}
        tables = {
            name: pd.DataFrame(f["data"], columns=[a for a, _ in f["attributes"]])
            for name, f in loaded.items()
        }
        cutoff = yaml.safe_load((folder / "description.txt").read_text())["algorithm_cutoff_time"]
        files[folder] = cutoff, {name: table.set_index("instance_id") for name, table in tables.items()}
    cutoff, tables = files[folder]
    runs = tables["algorithm_runs"].loc[row.instance_id].set_index("algorithm")
    times = runs["runtime"].where(runs["runstatus"] == "ok", np.inf)

    def after_steps(algorithm):
        spent = 0
        for step in json.loads(row.steps):
            spent += np.nan_to_num(tables["feature_costs"].loc[row.instance_id, step])
            if tables["feature_runstatus"].loc[row.instance_id, step] == "presolved":
                return spent
        return spent + times[algorithm]

    def time_and_best():
        spent = 0
        for name, seconds in json.loads(row.presolvers):
            if times[name] <= seconds:
                return spent + times[name], times.min()
            spent += seconds
        return spent + after_steps(row.algorithm), min(map(after_steps, times.index))

    time, best = time_and_best()
    performance = min(time, cutoff)
    return (
        time <= cutoff,
        time if time <= cutoff else 10 * cutoff,
        abs(performance - min(best, cutoff)),
        performance,
    )


def test_every_row_can_be_rescored_from_the_scenario(shared):
    folder = shared / "aslib/SAT11-HAND"
    predictions = asel.benchmark(
        folder, ["auto(trees=60, hedge=False)", "presolve:py.regr.lm", "py.regr.lm"], split="train-test"
    ).predictions
    assert (predictions["presolvers"] != "[]").mean() > 0.5
    expected = np.array([rescored(folder, row) for row in predictions.itertuples()], dtype=float)
    np.testing.assert_allclose(predictions[["success", "par10", "mcp", "performance"]], expected, atol=1e-9)


def test_a_given_schedule_by_hand(tiny):
    predictions = asel.benchmark(
        tiny, "presolve(schedule=[('a', 3), ('b', 15)]):sklearn.DummyRegressor"
    ).predictions
    assert predictions["algorithm"].tolist() == list("aabb")
    assert predictions["par10"].tolist() == [1, 1000, 1000, 3 + 10]
    assert predictions["mcp"].tolist() == [0, 79, 0, 3]


def test_a_schedule_over_repeated_runs_is_the_mean_over_their_combinations(tmp_path):
    runs = {name: {"a": [2, (100, "timeout")], "b": [10, 20, 98]} for name in "ij"}
    folder = write_scenario(tmp_path / "s", runs, {"i": [1], "j": [2]})
    table = asel.benchmark(folder, "presolve(schedule=[('a', 5)]):sbs-cv", repeated_runs="mean").table
    assert table["par10"][0] == pytest.approx(np.mean([2, 2, 2, 15, 25, 1000]))


@pytest.mark.slow
def test_a_test_folds_runs_and_costs_change_nothing_in_it_whatever_the_options(tmp_path):
    folders = [random_scenario(tmp_path / str(fold), count=150, scramble_fold=fold) for fold in (None, 2)]
    before, after = (asel.benchmark(folder, QUICK).predictions for folder in folders)
    same = (before == after)[["algorithm", "presolvers", "steps", "schedule"]].all(axis=1)
    assert same[before["fold"] == 2].all()
    assert not same.all()


def test_it_leaves_a_dear_step_out_unless_told_otherwise(tmp_path):
    scenario = asel.read_scenario(random_scenario(tmp_path / "s", count=150))
    dear = replace(scenario, feature_costs=scenario.feature_costs.assign(s2=30.0))
    assert asel.fit(dear, QUICK).steps == ["s0", "s1"]
    assert asel.fit(dear, "auto(trees=60, schedule=False)", steps="s0").steps == ["s0"]


@pytest.mark.parametrize("name", ["OPENML-WEKA-2017", "CSP-Minizinc-Obj-2016"])
def test_on_quality_it_is_not_significantly_worse_than_the_single_best(shared, name):
    pair = asel.compare(
        asel.benchmark(shared / "aslib" / name, [QUICK, "sbs-mean"], split=FEW_FOLDS)
    ).pairs.iloc[0]
    assert pair["model"] == QUICK or pair["p_value"] > 0.05


def test_noise_features_earn_nothing_and_cost_little(shared):
    scenario = asel.read_scenario(shared / "aslib/MAXSAT12-PMS")
    noise = scenario.features * 0 + np.random.default_rng(0).random(scenario.features.shape)
    models = [QUICK, "auto(trees=60, schedule=False)", "aspeed"]
    whole, unscheduled, schedule_alone = asel.benchmark(
        replace(scenario, features=noise), models, split=FEW_FOLDS
    ).table["gap_closed"]
    assert abs(unscheduled) < 0.05
    assert whole == pytest.approx(schedule_alone, abs=0.05)
    assert asel.benchmark(scenario, QUICK, split=FEW_FOLDS).table["gap_closed"][0] > 0.85


@pytest.mark.slow
def test_it_loads_where_numba_can_cache_nothing():
    # Root can write anywhere, so numba is given only a place that does not apply.
    only = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    # numba looks for that place when a kernel is defined, so one small kernel stands for all when it runs.
    script = (
        "import numpy as np, asel.selectors.auto._auto\n"
        "from asel.learners.native._trees import _leaves\n"
        "nodes = np.array([0, -1, -1])\n"
        "leaves = _leaves(np.array([[0], [1]]), nodes[:1], nodes, np.zeros(3), nodes + 1)\n"
        "print(leaves.tolist(), _leaves.stats.cache_path)"
    )
    run = python("-c", script, **only)
    assert run.stdout == "[[1, 2]] None\n", run.stderr


@pytest.fixture(scope="module")
def two_kinds():
    """Below 0.5 a0 solves in 30 seconds and a1 never, and above it the other way round."""
    rng = np.random.default_rng(0)
    features = rng.random((200, 3))
    runtimes = np.where(np.eye(2)[(features[:, 0] > 0.5) * 1], rng.uniform(20, 40, (200, 1)), np.nan)
    return asel.import_scenario(
        np.nan_to_num(np.column_stack([runtimes, np.full(200, 100)]), nan=100), features, cutoff=100
    )


def test_it_commits_where_the_evidence_is_strong_and_hedges_where_it_is_not(two_kinds):
    new = np.array([[0.1, 0.5, 0.5], [0.5, 0.5, 0.5]])
    sure, unsure = asel.fit(two_kinds, QUICK).schedule(new)
    assert sure == [[["a0", None]]]
    assert {name for name, _ in unsure[0]} == {"a0", "a1"}
    for model in ("auto(trees=60, hedge=False)", "auto(trees=60, schedule=False)"):
        assert [len(cores[0]) for cores in asel.fit(two_kinds, model).schedule(new)] == [1, 1]


def test_on_two_cores_one_covers_the_others_failures(two_kinds):
    assert asel.benchmark(two_kinds, "auto(trees=60, cores=2)", split=FEW_FOLDS).table["gap_closed"][
        0
    ] == pytest.approx(1)


def test_it_explains_itself_and_warns_once_of_unfamiliar_instances(cli, two_kinds, tmp_path):
    asel.fit(two_kinds, QUICK).save(tmp_path / "s.asel")
    selector = asel.load(tmp_path / "s.asel")
    new = pd.DataFrame(
        [two_kinds.features.loc["i003"].to_dict(), {"f0": 9, "f1": -9, "f2": 9}], index=["known", "strange"]
    )
    known, strange = selector.explain(new).to_dict("records")
    assert (known["similar"][0], known["outside_range"], strange["outside_range"]) == (
        "i003",
        [],
        ["f0", "f1", "f2"],
    )
    assert known["unfamiliarity"] < 0.5 < 0.99 < strange["unfamiliarity"]
    assert known["chance_a2"] == 0 and strange["chance_a1"] > 0.7 and 20 < strange["time_a1"] < 40
    new.to_csv(tmp_path / "new.csv")
    assert (
        cli("predict", tmp_path / "s.asel", tmp_path / "new.csv").err.count("1 of 2 instances are unlike")
        == 1
    )
    assert (
        "Outside the training range: f0"
        in cli("predict", tmp_path / "s.asel", tmp_path / "new.csv", "--explain").out
    )
    table = json.loads(
        cli("predict", tmp_path / "s.asel", tmp_path / "new.csv", "--explain", "--format", "json").out
    )
    assert table[1]["chance_a1"] == strange["chance_a1"]
