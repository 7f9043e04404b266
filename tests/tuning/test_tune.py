import numpy as np
import pandas as pd
import pytest

import asel
from asel.models._suites import SUITES
from asel.tuning import _search
from tests.scenarios import picks, random_scenario

LEARNERS = [
    pytest.param(name, marks=[getattr(pytest.mark, name.split(".")[0])] if not name.startswith("py") else [])
    for name in SUITES["aslib-2014"] + SUITES["python"]
    if "." in name
] + [*SUITES["literature"][5:], "auto(trees=20)"]


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_every_built_in_space_runs(small, name):
    tuning = asel.tune(small, name, 4, split="train-test", inner_folds=2)
    assert tuning.trials["error"].dropna().tolist() == []
    assert tuning.table["par10"].notna().all()


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["random", "tpe"])
def test_a_test_folds_runs_change_neither_its_settings_nor_its_picks(tmp_path, sampler):
    folders = [random_scenario(tmp_path / str(fold), quality="min", scramble_fold=fold) for fold in (None, 2)]
    before, after = (asel.tune(folder, "py.regr.rpart", 13, sampler=sampler) for folder in folders)
    pd.testing.assert_frame_equal(before.trials.query("fold == 2"), after.trials.query("fold == 2"))
    tuned = "fold == 2 and model.str.startswith('tuned')"
    assert before.results.predictions.query(tuned)["algorithm"].equals(
        after.results.predictions.query(tuned)["algorithm"]
    )
    assert not before.trials.equals(after.trials)


def test_the_tuned_models_name_benchmarks_to_the_same_picks(small):
    tuning = asel.tune(
        small, "py.regr.rpart(cp=0.001)", 6, space="minsplit=(2, 60), impute=['all', 'median']"
    )
    name = tuning.table["model"][0]
    expected = (
        tuning.results.predictions.query("model == @name").set_index("instance_id")["algorithm"].sort_index()
    )
    assert picks(asel.benchmark(small, name)).equals(expected)
    assert tuning.best["loss"].tolist() == tuning.trials.groupby("fold")["loss"].min().tolist()


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["random", "tpe"])
def test_a_stopped_search_continues(small, tmp_path, monkeypatch, sampler):
    whole = asel.tune(small, "py.classif.rpart", 14, sampler=sampler).trials
    calls, real = [], _search.fold_trial

    def stopping_once(*arguments):
        calls.append(arguments)
        if len(calls) == 38:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(_search, "fold_trial", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        asel.tune(small, "py.classif.rpart", 14, sampler=sampler, out=tmp_path / "out")
    pd.testing.assert_frame_equal(
        asel.tune(small, "py.classif.rpart", 14, sampler=sampler, out=tmp_path / "out").trials, whole
    )
    assert len(calls) == 3 * 14 + 1


@pytest.mark.slow
def test_importance_reads_the_folder_and_ranks_within_folds(cli, small, tmp_path):
    space = "cp=(0.001, 0.9, 'log'), maxdepth=(25, 30)"
    assert (
        cli("tune", small, "-m", "py.regr.rpart", "--trials", 40, "--space", space, "--out", tmp_path).status
        == 0
    )
    table = asel.hyperparameter_importance(tmp_path)
    assert table.index.tolist() == ["cp", "maxdepth"]
    trials = pd.read_csv(tmp_path / "trials.csv")
    trials.assign(loss=trials["loss"] * 100 ** trials["fold"]).to_csv(tmp_path / "trials.csv", index=False)
    pd.testing.assert_frame_equal(asel.hyperparameter_importance(tmp_path), table)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "sklearn.Ridge"], "no built-in search space"),
        (["-m", "vbs"], "nothing to tune"),
        (["-m", "py.regr.rpart", "--space", "cpp=(0.1, 0.2)"], "Did you mean 'cp'"),
        (["-m", "py.regr.rpart", "--space", "cp=(0, 1, 'log')"], "low > 0"),
    ],
)
def test_bad_searches(cli, small, arguments, message):
    run = cli("tune", small, *arguments)
    assert run.status == 2
    assert message in run.err


def test_an_ensemble_is_tuned_member_by_member(small):
    trials = asel.tune(small, "presolve:py.classif.rpart+py.classif.ctree", 2, split="kfold(k=2)").trials
    assert {"params_members__0__minsplit", "params_members__1__minsplit"} <= set(trials)
    assert trials["error"].isna().all()
    with pytest.raises(asel.InputError, match="could be members__0__minsplit, members__1__minsplit"):
        asel.tune(small, "py.classif.rpart+py.classif.ctree", 2, space="minsplit=(2, 9)")


def test_several_seeds_are_the_single_searches_together(small, tmp_path):
    both = asel.tune(small, "py.regr.rpart", 4, seeds=2, out=tmp_path / "out")
    second = asel.tune(small, "py.regr.rpart", 4, seed=1)
    assert both.trials.query("seed == 1")["loss"].tolist() == second.trials["loss"].tolist()
    assert (
        both.results.predictions.query("seed == 1")["par10"].tolist()
        == second.results.predictions["par10"].tolist()
    )
    assert len(asel.hyperparameter_importance(tmp_path / "out", top=0.4))


@pytest.mark.parametrize("sampler", ["random", "tpe"])
def test_a_search_across_families(small, tmp_path, sampler):
    space = {
        "model": ["sbs-cv", "py.regr.rpart"],
        "minsplit": {"low": 2, "high": 6, "when": {"model": "py.regr.rpart"}},
    }
    tuning = asel.tune(small, "sbs-cv", 8, space=space, sampler=sampler, out=tmp_path / "out")
    assert tuning.best["params_model"].str.contains("Rpart").all()
    assert (
        tuning.trials["params_minsplit"]
        .notna()
        .equals(tuning.trials["params_model"].str.contains("Rpart") == 1)
    )


class Slow(asel.Selector):
    """Each fit moves the test's clock on by a second."""

    now = 0

    def __init__(self, k=1):
        self.k = k

    def fit(self, task):
        Slow.now += 1
        self.width_ = len(task.algorithms)
        return self

    def scores(self, features):
        return np.zeros((len(features), self.width_))


def test_seconds_include_the_search_in_tune_as_in_run(small, monkeypatch):
    monkeypatch.setattr("time.perf_counter", lambda: Slow.now)
    search = asel.tune(small, Slow(), 4, space={"k": (1, 9)})
    # Three folds, each with four trials of three fits, and the final one.
    assert search.table["seconds"].tolist() == [39, 3]
    assert asel.benchmark(small, search.model).table["seconds"].tolist() == [39]
