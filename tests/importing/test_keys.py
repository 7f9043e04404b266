"""Which columns are the ids, the algorithm, the repetitions and the features."""

import pandas as pd
import pytest

import asel
from tests.importing.usual import FEATURES, IDS, LONG, WIDE

BY_ROW = WIDE.drop(columns="instance")
LAYOUTS = pd.DataFrame({"layout": ["open"] * 4 + ["maze"] * 2, "size": FEATURES["size"]})


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("method-column", ["--ok-status", "OPTIMAL_SOLUTION"]),
        ("framework-column", []),
        ("joined-by-index", []),
    ],
)
def test_shared_cases_give_the_usual(case, assert_usual, name, arguments):
    assert_usual(case(name, *arguments))


SAME_RUNS = {
    "one solver's configurations": (
        LONG.rename(columns={"solver": "configuration"}).assign(solver="z3"),
        FEATURES,
    ),
    "a model for each instance": (
        LONG.rename(columns={"solver": "Planner"}).assign(model=LONG["instance"] + ".mzn", method="satisfy"),
        FEATURES,
    ),
    "an algorithm column of any name": (LONG.rename(columns={"solver": "contender"}), FEATURES),
    "a method beside a wide table": (WIDE.assign(method=["minimize", "maximize"] * 3), FEATURES),
    "indexes in another order": (BY_ROW.to_csv(), LAYOUTS[::-1].to_csv()),
    "indexes under a name": (BY_ROW.reset_index(), LAYOUTS.to_csv(index_label="Unnamed: 0")),
    "a category in both tables": (BY_ROW.assign(layout=LAYOUTS["layout"]).to_csv(), LAYOUTS.to_csv()),
}


@pytest.mark.parametrize(("runs", "features"), SAME_RUNS.values(), ids=SAME_RUNS)
def test_other_shapes_give_the_usual(imported, assert_usual, runs, features):
    assert_usual(imported(runs, features=features))


def test_a_solver_and_its_configuration_name_the_algorithm_together():
    tuned = LONG.assign(configuration="tuned", runtime=LONG["runtime"] * 0.75 + 15)
    runs = pd.concat([LONG.assign(configuration="default"), tuned]).assign(seed=range(100, 124))
    scenario = asel.import_scenario(runs, FEATURES, cutoff=60)
    assert scenario.algorithms == ("alpha default", "alpha tuned", "beta default", "beta tuned")


def assert_usual_means(scenario):
    assert scenario.runs["repetition"].max() == 2
    table = asel.benchmark(scenario, ["vbs", "sbs-par10"], average="instances", repeated_runs="mean").table
    assert table["par10"].tolist() == pytest.approx([4.75, 111.0])


def test_the_shared_case_of_folds_that_are_repetitions(case, tmp_path):
    assert case("fold-as-repeat").status == 0
    assert_usual_means(asel.read_scenario(tmp_path / "s"))


@pytest.mark.parametrize("table", [WIDE, LONG, LONG.rename(columns={"solver": "framework"}).assign(seed=1)])
def test_folds_that_every_instance_has_are_repetitions(table):
    runs = pd.concat([table.assign(Fold=0), table.assign(Fold=1)])
    assert_usual_means(asel.import_scenario(runs, FEATURES, cutoff=60))


def test_automlbenchmarks_result_is_no_status_and_its_absence_a_failure():
    runs = LONG.rename(columns={"instance": "task", "solver": "framework", "runtime": "duration"})
    runs = runs.assign(id="openml.org/t/" + runs["task"], result=[None] + [0.75] * 11, metric="auc")
    scenario = asel.import_scenario(runs, FEATURES, cutoff=60, value="duration")
    assert scenario.runs["runstatus"].value_counts().to_dict() == {"ok": 9, "timeout": 2, "other": 1}


def test_one_table_with_its_algorithms_named(imported, assert_usual, shared):
    path = shared / "cases/one-table-algorithms/table.csv"
    assert_usual(imported(path, "--algorithms", "alpha,beta", features=path))


def test_no_result_in_one_table_becomes_a_feature():
    table = WIDE.assign(size=FEATURES["size"], alpha_solved=WIDE["alpha"] < 60)
    options = {"cutoff": 60, "algorithms": ["alpha", "beta"]}
    assert list(asel.import_scenario(table, table, **options).features) == ["size"]
    table = table.assign(gamma=WIDE["beta"], VBS=1.5, beta_memory=7)
    with pytest.raises(asel.InputError, match="gamma, VBS, beta_memory may be results"):
        asel.import_scenario(table, table, **options)


@pytest.mark.parametrize("options", [[], ["--drop-unmatched"]])
@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        (["01", "02", "03", "04", "10", "11"], [1, 2, 3, 4, 10, 11], "4 differ only by leading zeros"),
        (["t00", "t01", "t02", "t03", "t4", "t5"], IDS, "such as 't00' in"),
        (["T0", "T1", "T2", "T3", "t4", "t5"], IDS, "letter case"),
        ([f"sat/{name}.cnf" for name in IDS], IDS, "a folder or an ending"),
        (range(6), range(1, 7), "numbers its rows from 0"),
    ],
)
def test_ids_that_are_only_written_differently_are_never_dropped(imported, ours, theirs, cause, options):
    run = imported(WIDE.assign(instance=ours), *options, features=FEATURES.assign(instance=theirs))
    assert (run.status, cause in run.err, "--drop-unmatched" in run.err) == (2, True, False)


@pytest.mark.parametrize("name", ["cost", "Time", "cpu time", "basic-featuretime"])
def test_a_column_that_may_be_a_cost_is_no_feature_by_default(name):
    features = FEATURES.assign(**{name: 0.25})
    with pytest.raises(asel.InputError, match=f"is {name} what the features took"):
        asel.import_scenario(WIDE, features, cutoff=60)
    scenario = asel.import_scenario(WIDE, features, cutoff=60, costs=name)
    assert (list(scenario.features), scenario.feature_costs.sum().sum()) == (["size"], 1.5)


def test_several_columns_of_costs():
    features = FEATURES.assign(a_featuretime=0.25, b_featuretime=0.5)
    scenario = asel.import_scenario(WIDE, features, cutoff=60, costs="a_featuretime,b_featuretime")
    assert (list(scenario.features), scenario.feature_costs.sum().sum()) == (["size"], 4.5)


@pytest.mark.parametrize("values", [[1, 2, 10, None, 4, 1], ["1", "2", "10", None, "4", "1"]])
def test_a_categorical_with_digit_levels_stays_one(tmp_path, values):
    asel.import_scenario(WIDE, FEATURES.assign(x=pd.Categorical(values)), cutoff=60, out=tmp_path / "s")
    column = asel.read_scenario(tmp_path / "s").features["x"]
    assert column.cat.add_categories("gap").fillna("gap").tolist() == ["1", "2", "10", "gap", "4", "1"]


def test_whole_numbers_among_runtimes_are_no_algorithm_by_default():
    with pytest.raises(asel.InputError, match="depth holds only whole numbers"):
        asel.import_scenario(WIDE.assign(depth=[3, 9, 4, 7, 12, 5]), FEATURES, cutoff=60)
