"""Results that others recorded: ASlib's published table, and LLAMA's picks."""

import numpy as np
import pandas as pd
import pytest

import asel
from tests.scenarios import picks, task_of

RANDOMISED = ("RandomTree", "JRip", "ksvm", "randomForest")
BACKENDS = [pytest.param(name, marks=getattr(pytest.mark, name)) for name in ("weka", "mlr")]


def assert_same_metrics(table, expected, metrics):
    np.testing.assert_allclose(table[metrics], expected[metrics], rtol=1e-9, atol=1e-12)


def test_baselines(shared):
    reference = pd.read_csv(shared / "reference/baselines.csv")
    assert reference["scenario"].nunique() == 16
    for name, expected in reference.groupby("scenario"):
        table = asel.benchmark(
            shared / "aslib" / name, list(expected["model"]), average="instances", impute="all"
        ).table
        assert_same_metrics(table, expected, ["success", "par10", "mcp", "performance"])


def test_every_scenario_runs(shared):
    folders = [*(shared / "aslib").iterdir(), *(shared / "aslib-odd").iterdir()]
    table = asel.benchmark(folders, "sklearn.DecisionTreeClassifier(max_depth=2)", repeated_runs="mean").table
    assert table["performance"].notna().sum() == 19


@pytest.mark.parametrize("backend", [*BACKENDS, "vbs", "sbs"])
def test_the_published_table(shared, backend):
    published = pd.read_csv(shared / "reference/published-2014.csv")
    exact = published[published["exact"] & published["model"].str.startswith(backend)]
    assert len(exact) >= 6
    for name, expected in exact.groupby("scenario"):
        results = asel.benchmark(
            shared / "aslib" / name,
            list(expected["model"]),
            average="instances",
            all_features=True,
            impute="all",
        )
        assert_same_metrics(results.table, expected, ["success", "par10", "mcp"])


def test_all_features_on_sat11_hand(shared):
    counts = [
        len(task_of(shared / "aslib/SAT11-HAND", all_features=on).feature_names) for on in (False, True)
    ]
    assert counts == [48, 113]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "name", ["CPMP-2015", "MAXSAT12-PMS", "QBF-2011", "SAT11-HAND", "SAT11-INDU", "ASP-POTASSCO"]
)
def test_llamas_picks(shared, name, backend):
    recorded = pd.read_csv(shared / f"reference/llama/{name}.csv", dtype=str, index_col=0).sort_index()
    columns = [
        column for column in recorded if column.startswith(backend) and not column.endswith(RANDOMISED)
    ]
    assert columns
    scenario = asel.read_scenario(shared / "aslib" / name)
    for column in columns:
        model, weights = column.removesuffix("+weights"), column.endswith("+weights")
        assert (
            picks(asel.benchmark(scenario, model, weights=weights, impute="all")).to_dict()
            == recorded[column].to_dict()
        ), column


@pytest.mark.weka
def test_bayes_net_gets_past_duplicate_bin_names(shared):
    assert asel.benchmark(shared / "aslib/QBF-2011", "weka.BayesNet").table["gap_closed"][0] > 0.3


@pytest.mark.weka
@pytest.mark.mlr
def test_a_maximised_measure(shared):
    models = ["weka.J48", "mlr.regr.rpart", "weka.SimpleKMeans"]
    assert (asel.benchmark(shared / "aslib/OPENML-WEKA-2017", models).table["performance"] > 0.8).all()


def test_selection_matters_on_the_bundled_scenario():
    table = asel.benchmark("sparse-solvers", ["vbs", "sbs-par10", "sklearn.DecisionTreeClassifier"]).table
    assert table["par10"][1] > 2 * table["par10"][0]
    assert table["gap_closed"][2] > 0.4
