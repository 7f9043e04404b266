import json

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeRegressor

import asel
from tests.importance.trials import importance, quadratic


@pytest.mark.parametrize(
    "arguments", [["--loss", "mean_test_score", "--maximize"], [], ["--loss", "rank_test_score"]]
)
def test_scikit_learns_scores_are_no_parameters(cli, shared, arguments):
    shares, said = importance(cli, shared / "cases/sklearn-cv-results/cv_results.csv", *arguments)
    assert shares == pytest.approx({"depth": 1, "rule": 0, "trees": 0}, abs=0.005)
    assert "highest mean_test_score" in said or "lowest rank_test_score" in said


def test_none_is_a_value_in_a_search_of_scikit_learn(cli, tmp_path):
    x, y = quadratic(200)
    grid = {"max_depth": [None, 1, 2, 3], "random_state": list(range(15))}
    search = GridSearchCV(
        DecisionTreeRegressor(), grid, cv=2, scoring=["r2", "neg_max_error"], refit=False
    ).fit(x, y)
    pd.DataFrame(search.cv_results_).to_csv(tmp_path / "t.csv")
    assert "mean_test_r2, mean_test_neg_max_error with --loss" in importance(cli, tmp_path / "t.csv")[1]
    assert importance(cli, tmp_path / "t.csv", "--loss", "mean_test_r2", "--top", 0.25)[0]["max_depth"] > 0.99
    assert asel.hyperparameter_importance(search, loss="mean_test_r2", top=0.25)["share"]["max_depth"] > 0.99


def test_optunas_table_needs_a_direction(cli, shared):
    path = shared / "cases/optuna-direction/trials.csv"
    for arguments in ([], ["--loss", "value"], ["--densities"]):
        shares, said = importance(cli, path, *arguments)
        assert not shares
        assert "Give --maximize or --minimize" in said
    assert "not both" in importance(cli, path, "--maximize", "--minimize")[1]
    assert "lowest value" in importance(cli, path, "--minimize")[1]
    assert "highest value" in importance(cli, path, "--maximize")[1]


@pytest.mark.parametrize("sampler", [optuna.samplers.RandomSampler, optuna.samplers.TPESampler])
def test_a_reloaded_study_is_called_adaptive_only_if_it_was(sampler, recwarn):
    def objective(trial):
        loss = trial.suggest_float("x", -5, 5) ** 2 + 9 * trial.suggest_float("y", -5, 5) ** 2
        if trial.number % 10 == 9:
            trial.report(0, 1)
            raise optuna.TrialPruned
        return loss

    storage = optuna.storages.InMemoryStorage()
    optuna.create_study(storage=storage, study_name="s", sampler=sampler(seed=0)).optimize(objective, 80)
    study = optuna.load_study(study_name="s", storage=storage)
    for source in (study, study.trials_dataframe()):
        recwarn.clear()
        facts = asel.hyperparameter_importance(source, minimize=source is not study).attrs
        said = " ".join(str(each.message) for each in recwarn)
        assert (facts["trials"], facts["pruned"], facts["failed"]) == (80, 8, 0)
        assert ("adaptive" in said) == (sampler is optuna.samplers.TPESampler)
        assert "8 of 80 trials failed or were pruned" in said


def test_an_export_of_weights_and_biases(cli, tmp_path):
    x, loss = quadratic(300)
    rng = np.random.default_rng(1)
    own = {
        "Name": [f"run-{n}" for n in range(300)],
        "State": "finished",
        "Notes": "-",
        "Created": "2024-01-01T00:00",
    }
    table = pd.DataFrame(own).assign(Runtime=rng.integers(99, size=300), Sweep="abc", **x)
    table = table.assign(**{"val/loss": loss, "val/acc": 1 / (1 + loss), "dice": rng.random(300)})
    table.loc[:4, "State"] = "crashed"
    table.to_csv(tmp_path / "t.csv", index=False)
    shares, said = importance(cli, tmp_path / "t.csv", "--loss", "val/loss")
    assert list(shares) == ["x1", "x0", "dice"]
    assert all(words in said for words in ("results of a trial: Runtime, val/acc", "x1, dice", "5 failed"))


def test_a_second_metric_under_any_name_is_asked_about(cli, tmp_path):
    x, loss = quadratic(300)
    x.assign(gap=np.log(loss), loss=loss, rank=loss.rank()).to_csv(tmp_path / "t.csv", index=False)
    shares, said = importance(cli, tmp_path / "t.csv")
    assert not shares
    assert "other results of a trial: rank" in said
    assert "set or measured: gap." in said


SMAC_ENTRIES = {
    "1.x": lambda n, cost, code: [
        [n, None, 0, 0.0],
        [cost, 1, {"__enum__": f"StatusType.{('SUCCESS', 'CRASHED')[code - 1]}"}],
    ],
    "2.0": lambda n, cost, code: [n, None, 0, None, cost, 1, code, 0, 0, {}],
    "2.3": lambda n, cost, code: {
        "config_id": n,
        "instance": None,
        "budget": None,
        "cost": cost,
        "status": code,
    },
}


@pytest.mark.parametrize("version", SMAC_ENTRIES)
def test_smacs_run_history(cli, tmp_path, version):
    x, loss = quadratic(300)
    data = [SMAC_ENTRIES[version](n, cost if n > 2 else 2**31, 1 if n > 2 else 2) for n, cost in loss.items()]
    history = {"data": data, "configs": x.to_dict("index"), "config_origins": {"1": "Local Search"}}
    (tmp_path / "runhistory.json").write_text(json.dumps(history))
    shares, said = importance(cli, tmp_path)
    assert shares == pytest.approx(asel.ped_anova(x, loss.mask(x.index < 3))["share"].to_dict())
    assert all(words in said for words in ("lowest cost", "3 failed", "adaptive"))


def test_a_table_whose_column_may_be_a_clock_says_how_to_name_it():
    trials = pd.DataFrame({"x": np.linspace(0, 1, 300)}).eval("loss = (x - 0.7) ** 2")
    with pytest.raises(asel.InputError, match="set or measured: x"):
        asel.hyperparameter_importance(trials.assign(idle=np.arange(300) % 3))
    assert asel.hyperparameter_importance(trials, parameters="x")["share"].tolist() == [1]
