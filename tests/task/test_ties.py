"""Where a quality is measured, the runtime settles ties."""

from dataclasses import replace

import numpy as np
import pytest

import asel
from asel.scenario import Measure
from tests.scenarios import experiment_of, task_of, write_scenario


def timed(folder, runs, seconds, quality="min"):
    """`seconds` has a time for each run, in the same order."""
    features = {name: [number] for number, name in enumerate(runs)}
    folds = [number % 2 + 1 for number in range(len(runs))]
    scenario = asel.read_scenario(
        write_scenario(folder / "timed", runs, features, None, None, folds, quality)
    )
    return replace(
        scenario,
        runs=scenario.runs.assign(runtime=np.ravel(seconds).astype(float)),
        measures=(*scenario.measures, Measure("runtime", True, False)),
    )


def untimed(scenario):
    return replace(scenario, runs=scenario.runs.drop(columns="runtime"), measures=scenario.measures[:1])


@pytest.fixture(params=["min", "max"])
def tied(request, tmp_path):
    worse = 2 if request.param == "min" else 0
    runs = {
        "p": {"a": 1, "b": 1, "c": worse},
        "q": {"a": 1, "b": 1, "c": 1},
        "r": {"a": 1, "b": 1, "c": 1},
        "s": {"a": 1, "b": 1, "c": 1},
    }
    seconds = [[9, 2, 0.1], [3, 4, 5], [9, 2, 1], [np.nan, 8, 9]]
    return timed(tmp_path, runs, seconds, request.param)


def test_the_quicker_run_is_the_label_and_the_baselines_pick(tied):
    task = task_of(tied)
    assert (task.labels.tolist(), task.by_mean.tolist()) == ([1, 0, 2, 1], [1, 0, 2])
    assert task.take(np.array([1])).by_mean.tolist() == [0, 1, 2]

    models = ["vbs", "sbs-mean", "sbs-count", "sbs-successes"]
    results = asel.benchmark(tied, models)
    picks = results.predictions.sort_values("instance_id").groupby("model")["algorithm"].sum()
    assert picks[models].tolist() == ["bacb", "bbbb", "bbbb", "bbbb"]
    scores = ["success", "performance", "mcp"]
    assert results.table[scores].equals(asel.benchmark(untimed(tied), models).table[scores])


def test_the_protocol_of_2014_does_not_look_at_the_time(tied):
    assert task_of(tied, impute="all").labels.tolist() == [0, 0, 0, 0]
    assert experiment_of(tied, impute="all").digest == experiment_of(untimed(tied), impute="all").digest
    assert experiment_of(tied).digest != experiment_of(untimed(tied)).digest


def test_a_time_under_another_name_settles_nothing(tied):
    measures = (tied.measures[0], Measure("build_time", True, False))
    renamed = replace(tied, runs=tied.runs.rename(columns={"runtime": "build_time"}), measures=measures)
    assert experiment_of(renamed).digest == experiment_of(untimed(tied)).digest


def test_a_quick_crash_wins_no_tie(tmp_path):
    # A failure counts as the worst quality, which is b's on p.
    runs = {"p": {"a": (None, "crash"), "b": 1}, "q": {"a": 5, "b": 2}}
    assert task_of(timed(tmp_path, runs, [[0.1, 50], [1, 1]], "max")).labels.tolist() == [1, 0]


@pytest.mark.parametrize(("features_pay", "expected"), [(False, {"b"}), (True, {"b", "c"})])
def test_auto_prefers_the_quicker_of_two_equals(features_pay, expected, tmp_path):
    runs = {}
    for number in range(30):
        is_easy_for_c = features_pay and number >= 15
        runs[f"i{number:02}"] = {"a": 0.3, "b": 0.3, "c": 0.1 if is_easy_for_c else 0.7}
    scenario = timed(tmp_path, runs, [[9, 2, 5]] * 30)
    assert set(asel.fit(scenario, "auto(trees=10)").predict(scenario.features)) == expected


def test_a_selector_that_is_fitted_again_as_it_loads_keeps_the_times(tied, tmp_path):
    asel.fit(tied, "sklearn.KNeighborsClassifier(n_neighbors=1)").save(tmp_path / "saved.asel")
    loaded = asel.load(tmp_path / "saved.asel")
    assert loaded.origin["storage"] == "refit"
    assert "".join(loaded.predict(tied.features)) == "bacb"
