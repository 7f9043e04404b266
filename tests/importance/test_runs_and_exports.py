"""Searches that race, prune or crash, and the tables that tools export."""

import json

import numpy as np
import pandas as pd
import pytest

import asel
from tests.importance.trials import importance, quadratic

SUCCESS, CRASHED = 1, 2


def configurations(count=200):
    """`good` decides the loss, and `idle` does nothing."""
    rng = np.random.default_rng(0)
    return pd.DataFrame({"good": rng.random(count), "idle": rng.random(count)})


def write_history(folder, table, runs):
    """`runs` holds a configuration's row, an instance, a budget, a cost and a status."""
    data = [
        [int(row), name, 0, budget, cost, 1, status, 0, 0, {}] for row, name, budget, cost, status in runs
    ]
    (folder / "runhistory.json").write_text(json.dumps({"data": data, "configs": table.to_dict("index")}))
    return folder


def assert_ranked_by_good(found, table):
    expected = asel.ped_anova(table, table["good"])
    assert found["importance"].to_dict() == pytest.approx(expected["importance"].to_dict())


@pytest.mark.parametrize(
    ("file", "arguments", "names", "share", "words"),
    [
        ("smac-survivors/runhistory.json", [], ["model", "scaler"], 0.9, "10 of 100"),
        ("smac-partly-crashed/runhistory.json", [], ["search", "cache"], 0.9, "; 10 failed"),
        ("budget-column/runhistory.csv", ["--loss", "cost"], ["model", "depth"], 0.9, "parameters: budget"),
        ("ray-tune-export/results.csv", ["--loss", "loss"], ["model", "width"], 0.9, "10 of 100"),
    ],
)
def test_the_cases(cli, shared, file, arguments, names, share, words):
    shares, said = importance(cli, shared / "cases" / file, *arguments)
    assert list(shares) == names
    assert shares[names[0]] > share
    assert words in said


def test_survivors_of_a_race_over_instances_are_the_best(tmp_path):
    table, runs = configurations(), []
    for name, hardness, worst in (("easy", 1, 1), ("hard", 100, 0.3), ("harder", 5000, 0.15)):
        racing = table["good"][table["good"] <= worst]
        runs += [(row, name, None, hardness * (1 + good), SUCCESS) for row, good in racing.items()]
    assert_ranked_by_good(asel.hyperparameter_importance(write_history(tmp_path, table, runs)), table)


@pytest.mark.parametrize("column", ["cost", "accuracy"])
def test_a_bracket_that_starts_at_the_highest_budget_earns_nothing_by_that(column):
    table = configurations()
    first, late = table[:150], table[150:]
    runs = pd.concat(
        [first.assign(budget=1), first.nsmallest(40, "good").assign(budget=9), late.assign(budget=9)]
    )
    cost = runs["good"] + 1 / runs["budget"]
    runs[column] = cost if column == "cost" else 2 - cost
    found = asel.hyperparameter_importance(runs, loss=column, maximize=column == "accuracy")
    assert_ranked_by_good(found, table)


def test_a_budget_that_the_user_lists_is_a_parameter(shared):
    path = shared / "cases/budget-column/runhistory.csv"
    assert set(asel.hyperparameter_importance(path).index) == {"model", "depth"}
    assert "budget" in asel.hyperparameter_importance(path, parameters="budget,model").index


def test_a_missing_cost_does_not_undo_a_grid_of_budgets(shared):
    runs = pd.read_csv(shared / "cases/budget-column/runhistory.csv")
    runs.loc[0, "cost"] = np.nan
    assert asel.hyperparameter_importance(runs)["share"]["model"] > 0.9


def test_the_highest_budget_decides():
    table = configurations()
    runs = pd.concat([table.assign(budget=1, loss=table["idle"]), table.assign(budget=9, loss=table["good"])])
    assert_ranked_by_good(asel.hyperparameter_importance(runs), table)


def test_a_halving_search_of_scikit_learn():
    table = configurations()
    runs = pd.concat([table.assign(trees=10), table.nsmallest(60, "good").assign(trees=30)])
    results = runs.add_prefix("param_").assign(
        n_resources=runs["trees"], mean_test_score=runs["trees"] / 10 - runs["good"]
    )
    assert_ranked_by_good(asel.hyperparameter_importance(results), table)


def test_rays_rows_for_each_iteration_are_one_trial():
    table = configurations()
    rounds = [table.nsmallest(200 // step, "good").assign(step=step) for step in (1, 2, 3)]
    runs = pd.concat(rounds)
    export = runs[["good", "idle"]].add_prefix("config/")
    export = export.assign(
        trial_id=runs.index, training_iteration=runs["step"], loss=runs["good"] / runs["step"]
    )
    assert_ranked_by_good(asel.hyperparameter_importance(export), table)


def test_an_instance_on_which_everything_crashes_counts_against_none(tmp_path):
    table = configurations()
    runs = [(row, "fine", None, good, SUCCESS) for row, good in table["good"].items()]
    runs += [(row, "broken", None, float("inf"), CRASHED) for row in table.index]
    with pytest.warns(asel.AselWarning, match="1 instances are left out"):
        assert_ranked_by_good(asel.hyperparameter_importance(write_history(tmp_path, table, runs)), table)


@pytest.mark.parametrize(("state", "counted"), [("PRUNED", "pruned"), ("FAIL", "failed")])
def test_trials_that_were_stopped_are_the_worst(state, counted):
    table = configurations()
    is_stopped = table["good"] > 0.2
    export = table.add_prefix("params_").assign(
        value=table["good"], state=np.where(is_stopped, state, "COMPLETE")
    )
    found = asel.hyperparameter_importance(export, minimize=True, top=0.1)
    assert_ranked_by_good(found, table)
    assert found.attrs[counted] == found.attrs["pruned"] + found.attrs["failed"] == is_stopped.sum()


def test_smacs_configuration_space_gives_the_scales(tmp_path):
    table = configurations().assign(good=lambda each: 5 ** each["good"], kind=np.arange(200) % 4 * 10)
    write_history(tmp_path, table, [(row, None, None, good, SUCCESS) for row, good in table["good"].items()])
    space = [
        {"name": "good", "type": "uniform_float", "log": True},
        {"name": "idle", "type": "uniform_float", "log": False},
        {"name": "kind", "type": "categorical", "choices": [0, 10, 20, 30]},
        {"name": "never active", "type": "uniform_int", "log": True},
    ]
    (tmp_path / "configspace.json").write_text(json.dumps({"hyperparameters": space}))
    scales = asel.hyperparameter_densities(tmp_path).groupby("parameter")["scale"].first()
    assert scales.to_dict() == {"good": "log", "idle": "linear", "kind": "categorical"}
    (tmp_path / "configspace.json").write_text("{")
    with pytest.raises(asel.InputError, match=r"configspace\.json is not a configuration space"):
        asel.hyperparameter_importance(tmp_path)


def test_a_log_scale_shows_in_the_values():
    x, loss = quadratic(1000)
    x["x1"] = 10 ** x["x1"]
    pd.testing.assert_frame_equal(asel.ped_anova(x, loss), asel.ped_anova(x, loss, log="x1"))


@pytest.mark.parametrize(
    ("prefix", "column", "sign", "options"),
    [
        ("params_", "value_loss", 1, {}),
        ("params_", "value_accuracy", -1, {"maximize": True}),
        ("params_", "value_accuracy", -1, {"maximize": True, "loss": "accuracy"}),
        ("params.", "metrics.rmse", 1, {}),
        ("params.", "metrics.valLoss", 1, {"loss": "valLoss"}),
        ("config:", "metric:accuracy [0.0, 1.0] (maximize)", -1, {}),
        ("config:", "metric:gap (minimize)", 1, {"loss": "gap"}),
    ],
)
def test_exports_that_mark_their_parameters(tmp_path, prefix, column, sign, options):
    table = configurations()
    others = {column: sign * table["good"], "tags.size": table["good"] ** 2, "status": "FINISHED"}
    table.add_prefix(prefix).assign(**others).to_csv(tmp_path / "t.csv", index=False)
    assert_ranked_by_good(asel.hyperparameter_importance(tmp_path / "t.csv", **options), table)


@pytest.mark.parametrize("column", ["objective", "accuracy", "neg_log_loss", "score"])
def test_a_name_that_gives_no_direction_is_asked_about(column):
    table = configurations()
    with pytest.raises(asel.InputError, match=f"a higher or a lower {column} is better"):
        asel.hyperparameter_importance(table.assign(**{column: table["good"]}), loss=column)


def test_a_parameter_may_be_called_rank():
    table = configurations().assign(
        rank=lambda each: (50 * each["idle"]).round(), loss=lambda each: each["good"]
    )
    assert "rank" in asel.hyperparameter_importance(table).index
