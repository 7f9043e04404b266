"""Nothing that another tool wrote about its decisions is passed over."""

import pandas as pd
import pytest

import asel

IDS = ["i1", "i2", "i3", "i4"]


def scored(scenario, **columns):
    return asel.score(scenario, pd.DataFrame({"instance_id": IDS, **columns})).predictions


@pytest.mark.parametrize(
    ("usual", "other", "value"),
    [
        ("schedule", "Schedules", '[[["b", 25], ["a", null]]]'),
        ("presolvers", "presolver", '[["b", 25]]'),
        ("steps", "feature steps", '["s1"]'),
    ],
)
def test_a_column_counts_under_its_other_names(tiny, usual, other, value):
    expected = scored(tiny, algorithm="a", **{usual: value})
    assert not expected["performance"].equals(scored(tiny, algorithm="a")["performance"])
    assert scored(tiny, algorithm="a", **{other: value}).equals(expected)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"presolving schedule": '[["b", 25]]'}, "would not be priced"),
        ({"pre_solvers": "b"}, "'pre_solvers' would not be priced"),
        ({"Steps used": "1"}, "'Steps used' would not be priced"),
        ({"plan": '[["b",3],["a",null]]'}, "'plan' would not be priced"),
        ({"x": ["", "", "", "[('b', 3), ('a', None)]"]}, "'x' would not be priced"),
        ({"x": "b:3;a:97"}, "'x' would not be priced"),
        ({"x": '{"b": 3}'}, "'x' would not be priced"),
        ({"x": '["s1"]'}, "'x' would not be priced"),
        ({"pick": "b"}, "algorithm, pick disagree"),
        ({"schedule": '[[["b", null]]]'}, "a is not what the schedule runs"),
    ],
)
def test_what_is_unclear_is_refused(tiny, columns, message):
    with pytest.raises(asel.InputError, match=message):
        scored(tiny, algorithm="a", **columns)


def test_an_instance_that_a_submission_has_twice_is_refused(tiny, tmp_path):
    path = tmp_path / "oasc.json"
    path.write_text('{"i1": ["a"], "i2": ["a"], "i3": ["a"], "i4": ["a"], "i2": ["b"]}')
    with pytest.raises(asel.InputError, match="a second entry for i2"):
        asel.score(tiny, path)


def test_columns_that_decide_nothing_pass(tiny):
    others = {"ranking": '["a", "b"]', "second": "b", "explanation": "a is fast", "confidence": 0.5}
    assert scored(tiny, algorithm="a", **others).equals(scored(tiny, algorithm="a"))


def test_asels_own_predictions_pass(small, tmp_path):
    ran = asel.benchmark(small, "presolve:py.regr.lm", ranking=True, out=tmp_path / "out")
    again = asel.score(small, tmp_path / "out/predictions.csv")
    assert again.table["par10"][0] == pytest.approx(ran.table["par10"][0])
