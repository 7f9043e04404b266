"""What the default protocol learns from, and what the one of 2014 does."""

import tomllib

import pandas as pd
import pytest

import asel
from tests.scenarios import edit, random_scenario, task_of, write_scenario


class Spy(asel.Selector):
    """It fails with what it was shown, which the result's row then holds."""

    def fit(self, task):
        raise ValueError(f"{task.scaling.fill[1]:g} and {task.objective.penalty:g}")


@pytest.fixture
def outlier(tmp_path):
    """The first fold tests i, whose feature and value are far above all others."""
    runs = {"i": {"a": 500}, "j": {"a": 1}, "k": {"a": 3}, "l": {"a": (None, "crash")}}
    features = {"i": [1, 900], "j": [2, 2], "k": [3, 4], "l": [4, None]}
    return write_scenario(tmp_path / "outlier", runs, features, folds=[1, 2, 2, 2], quality="min")


@pytest.mark.parametrize(("options", "shown"), [({}, "3 and 30"), ({"impute": "all"}, "302 and 5000")])
def test_test_rows_reach_training_only_on_request(outlier, options, shown):
    assert shown in asel.benchmark(outlier, Spy(), **options).table["error"][0]


@pytest.mark.parametrize(("options", "recorded"), [({}, "all"), ({"impute": "train"}, "train")])
def test_the_suite_of_2014_follows_its_protocol(small, monkeypatch, options, recorded):
    monkeypatch.setitem(asel.models.SUITES, "aslib-2014", ("vbs",))
    assert asel.benchmark(small, suite="aslib-2014", **options).record.settings.impute == recorded


def test_a_study_file_says_which_it_was_and_one_that_does_not_keeps_its_numbers(tmp_path):
    folder = random_scenario(tmp_path / "s", quality="min")
    by_default = asel.benchmark(folder, "py.regr.lm", out=tmp_path / "out")
    study = tmp_path / "out/study.toml"
    assert tomllib.loads(study.read_text())["impute"] == "train"
    assert asel.run_study(study).predictions.equals(by_default.predictions)
    edit(study, 'impute = "train"\n', "")
    with pytest.warns(asel.AselWarning, match="2014 protocol"):
        again = asel.run_study(study)
    assert again.predictions.equals(asel.benchmark(folder, "py.regr.lm", impute="all").predictions)


@pytest.fixture
def anytime(tmp_path):
    runs = {
        "i": {"a": (2, "timeout"), "b": 5, "c": (1, "crash")},
        "j": {"a": (None, "timeout"), "b": (7, "timeout"), "c": 8},
    }
    return write_scenario(tmp_path / "anytime", runs, {"i": [1], "j": [2]}, folds=[1, 2], quality="min")


def test_a_solver_that_was_stopped_keeps_its_quality(anytime):
    task = task_of(anytime)
    assert task.performance.tolist() == [[2, 5, 80], [80, 7, 8]]
    assert task.success.tolist() == [[0, 1, 0], [0, 0, 1]]
    best = asel.benchmark(anytime, "vbs").predictions
    assert best[["algorithm", "performance", "success", "mcp"]].to_numpy().tolist() == [
        ["a", 2, 0, 0],
        ["b", 7, 0, 0],
    ]
    assert task_of(anytime, impute="all").performance.tolist() == [[80, 5, 80], [80, 80, 8]]


def test_of_several_cores_the_best_quality_counts_and_any_success(anytime):
    both = '[[["a", null]], [["b", null]]]'
    scored = asel.score(anytime, pd.DataFrame({"instance_id": ["i", "j"], "schedule": both})).predictions
    assert scored[["performance", "success"]].to_numpy().tolist() == [[2, 1], [7, 0]]
