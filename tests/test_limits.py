"""Oversized and garbled input ends in a result or in one of asel's own errors."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asel
from asel.common._limits import LIMITS
from asel.importing.tables._sheet import read_sheet
from asel.models._resolve import resolve
from tests.scenarios import task_of, write_scenario

PIECES = [
    *",'\"%?{}[]:-#&*!|\\\t\n\r\x00 é",
    "@DATA\n",
    "@ATTRIBUTE x NUMERIC\n",
    "1e999",
    "nan",
    "-1",
    "i1",
    "ok",
    "0.5",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(["", *PIECES])), min_size=1, max_size=4
)


def garbled(text, edits):
    for place, length, piece in edits:
        at = int(place * len(text))
        text = text[:at] + piece + text[at + length * (length > 6) :]
    return text


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["description.txt", "algorithm_runs.arff", "feature_values.arff", "feature_costs.arff", "cv.arff"]
)
def test_garbled_scenario_files(tiny, name):
    original = (tiny / name).read_text()

    @settings(max_examples=25)
    @given(EDITS)
    def check(edits):
        (tiny / name).write_text(garbled(original, edits), newline="")
        problems = asel.check(tiny)
        try:
            assert task_of(tiny, repeated_runs="mean").performance.shape[0] == 4
        except asel.InputError:
            assert "error" in set(problems["severity"])

    check()


def test_garbled_tables(tmp_path):
    @settings(max_examples=150)
    @given(EDITS)
    def check(edits):
        (tmp_path / "t.csv").write_text(garbled("id,a,b\ni1,1,2.5\ni2,,3\n", edits), newline="")
        with contextlib.suppress(asel.InputError):
            sheet = read_sheet(tmp_path / "t.csv")
            assert all(len(sheet.typed(name)) == len(sheet.cells) for name in sheet.columns)

    check()


@settings(max_examples=200)
@given(
    st.sampled_from(
        [
            "tuned(trials=3):classify(combine='py.classif.rpart'):py.classif.ksvm(C=2)+sklearn.SVC",
            "auto(trees=20)",
        ]
    ),
    EDITS,
)
def test_garbled_model_names(name, edits):
    with contextlib.suppress(asel.InputError):
        assert hasattr(resolve(garbled(name, edits)), "fit")


@pytest.mark.parametrize(
    ("what", "limit"),
    [("bytes", 50), ("instances", 3), ("features", 1), ("algorithms", 1), ("runs", 7), ("feature values", 7)],
)
def test_each_limit_is_enforced(tiny, monkeypatch, what, limit):
    monkeypatch.setitem(LIMITS, what, limit)
    with pytest.raises(asel.InputError, match=f"more than {limit} {what}"):
        task_of(tiny)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("a: " + "[" * 30, "levels of YAML nesting"),
        ("a: &a [x]\nb: [" + "*a, " * 200 + "]", "YAML aliases"),
    ],
    ids=["nesting", "aliases"],
)
def test_yaml_bombs(tiny, text, what):
    (tiny / "description.txt").write_text(text)
    with pytest.raises(asel.InputError, match=what):
        asel.read_scenario(tiny)


def test_ids_with_quoted_commas_are_not_miscounted(tmp_path, monkeypatch):
    names = [f"x,y,{number}" for number in range(200)]
    folder = write_scenario(
        tmp_path / "s", {name: {"a": 1, "b": 2} for name in names}, {name: [1] for name in names}
    )
    monkeypatch.setitem(LIMITS, "algorithms", 2)
    assert asel.read_scenario(folder).algorithms == ("a", "b")


def test_a_table_is_counted_before_it_is_parsed_and_empty_rows_are_free(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "rows", 300)
    rows = "id,a\n" + "".join(f"i{number},1\n" for number in range(300))
    (tmp_path / "t.csv").write_text(rows + ",\n" * 500)
    assert len(read_sheet(tmp_path / "t.csv").cells) == 300
    (tmp_path / "t.csv").write_text(rows + '"unclosed,1\n')
    with pytest.raises(asel.InputError, match="more than 300 rows"):
        read_sheet(tmp_path / "t.csv")
