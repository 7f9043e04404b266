"""One definition of mcp serves every model."""

import json

import pandas as pd
import pytest

import asel
from tests.scenarios import write_scenario


@pytest.fixture
def dear(tmp_path):
    """The features take 10 seconds, and a is the best on both instances."""
    runs = {"i": {"a": 1, "b": 4}, "j": {"a": 20, "b": 30}}
    costs = {"i": [10], "j": [10]}
    return write_scenario(tmp_path / "dear", runs, {"i": [1], "j": [2]}, costs, folds=[1, 2])


@pytest.mark.parametrize(
    ("columns", "mcp"),
    [
        ({"algorithm": "b"}, [3, 10]),
        ({"schedule": '[[["b", 50], ["a", null]]]'}, [3, 10]),
        ({"schedule": '[[["a", null]], [["b", null]]]'}, [0, 0]),
        ({"algorithm": "a", "presolvers": '[["b", 5]]'}, [3, 5]),
        ({"schedule": '[[["b", 5], "s0", ["a", null]]]', "steps": "[]"}, [3, 5]),
    ],
)
def test_no_model_is_charged_for_its_features(dear, columns, mcp):
    picks = pd.DataFrame({"instance_id": ["i", "j"], **columns})
    assert asel.score(dear, picks).predictions["mcp"].tolist() == mcp


def test_over_repeated_runs_the_features_count_as_often_as_they_are_reached(tmp_path):
    runs = {name: {"a": 2, "b": [4, 50]} for name in "ij"}
    folder = write_scenario(tmp_path / "s", runs, {"i": [1], "j": [2]}, {"i": [10], "j": [10]}, folds=[1, 2])
    picks = pd.DataFrame({"instance_id": ["i", "j"], "algorithm": "a", "presolvers": '[["b", 5]]'})
    # Half the time 4 against 2, and half the time 5 + 10 + 2 against 10 + 2.
    assert asel.score(folder, picks, repeated_runs="mean").predictions["mcp"].tolist() == [3.5, 3.5]


def test_a_stored_mcp_of_the_earlier_kind_is_not_ranked_until_it_is_run_again(dear, tmp_path):
    models, out = ["sbs-cv", "presolve(schedule=[('b', 5)]):py.regr.lm"], tmp_path / "out"
    asel.benchmark(dear, models, out=out)
    record = json.loads((out / "run.json").read_text())
    (out / "run.json").write_text(json.dumps({**record, "format": 2}))
    asel.benchmark(dear, "vbs", out=out)
    assert asel.table(out, metric="par10").values.shape == (3, 3)
    with pytest.raises(asel.InputError, match="includes the cost of its features"):
        asel.table(out, metric="mcp")
    asel.benchmark(dear, models, out=out)
    assert asel.table(out, metric="mcp").values.shape == (3, 3)
