"""Deciding with numpy alone."""

import inspect
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asel
from asel.common import Reading
from asel.deploy._plain_csv import read_plain_csv
from asel.deploy._tables import read_instances
from asel.models._resolve import resolve
from asel.runtime import _trees
from asel.runtime._parts import PARTS
from asel.runtime._policy import Policy
from asel.runtime._scaling import Column
from asel.selectors._registry import all_named
from asel.selectors._training import train
from tests.scenarios import task_of

MODELS = [
    "auto(trees=30)",
    "auto(trees=30, cores=2)",
    "sbs-cv(cores=2)",
    "py.regr.lm",
    "py.classif.rpart",
    "py.regr.randomForest(ntree=5)",
]
WITHOUT_LIBRARIES = """
import sys
sys.modules.update(dict.fromkeys("pandas scipy sklearn numba joblib cloudpickle psutil xopen yaml".split()))
from asel.cli import main
main()
"""


@pytest.mark.parametrize("model", MODELS)
def test_numpy_alone_decides_as_the_benchmark_does(small, tmp_path, model):
    task = task_of(small)
    expected = (
        train(resolve(model), task).decide_rows(task, np.arange(60)).what_runs.as_lists(task.algorithms)
    )
    asel.fit(small, model).save(tmp_path / "s.asel")
    run = subprocess.run(
        [sys.executable, "-c", WITHOUT_LIBRARIES, "predict", tmp_path / "s.asel", "-", "--format", "json"],
        input=asel.read_scenario(small).features.to_csv(),
        capture_output=True,
        text=True,
    )
    assert run.stderr == ""
    assert [json.loads(row["schedule"]) for row in json.loads(run.stdout)] == expected


CELLS = st.sampled_from(["1", "-2.5", "1e3", "7", "0.25", "3", "", "NA", "1e999", '"1,5"', " 4", "x"])
IDS = st.sampled_from(["p", "q.cnf", "dir/r", "s t", "007", "#1", "total", "'=x", ""])


@settings(max_examples=300)
@given(
    header=st.sampled_from(["id,f0,f1", ",f0,f1", "f1,f0,name", "f0,f1,f2", "instance_id,F0,f1", "x,f1,f0"]),
    rows=st.lists(st.tuples(IDS, CELLS, CELLS), min_size=1, max_size=2),
)
def test_the_quick_reader_reads_what_the_full_one_does_or_nothing(tmp_path_factory, header, rows):
    path = tmp_path_factory.mktemp("quick") / "f.csv"
    order = -1 if header.endswith("name") else 1
    path.write_text("\n".join([header, *(",".join(row[::order]) for row in rows)]))
    selector = asel.FittedSelector(Policy(None, (), None, (Column("f0"), Column("f1")), None, ()), {})
    quick = read_plain_csv(path, selector.encoder)
    if quick is not None:
        np.testing.assert_equal(quick, read_instances(selector, path, None, Reading()))


def test_the_names_in_the_format_stay_as_they_are():
    """Files hold these names. A part may be added, or gain a field with a default, but no more."""
    all_named()
    import_module("asel.deploy._recipe")
    for line in (Path(__file__).parent / "parts.txt").read_text().splitlines():
        name, *names = line.split()
        assert list(inspect.signature(PARTS[name]).parameters)[: len(names)] == names


@pytest.mark.parametrize("model", ["py.classif.rpart", "py.regr.randomForest", "auto", "auto(cores=2)"])
@pytest.mark.filterwarnings("ignore:.*unlike those of the training")
def test_an_instance_alone_is_decided_as_among_others(small, model, monkeypatch):
    fitted = asel.fit(small, model)
    # A deployed selector has no compiled walk.
    monkeypatch.setattr(_trees, "_walks", _trees._walks[:1])
    table = asel.read_scenario(small).features.head(12).copy()
    table.iloc[0, 0], table.iloc[1, 1], table.iloc[2] = np.nan, np.inf, 1e9
    rows = table.to_dict("records")
    rows[0][table.columns[0]] = None
    rows[3] = {name.upper(): str(value) for name, value in rows[3].items()}
    assert [fitted.predict(row)[0] for row in rows] == fitted.predict(table).tolist()
    assert [fitted.schedule(row)[0] for row in rows] == fitted.schedule(table).tolist()
    assert np.allclose([fitted.scores(row).loc[0] for row in rows], fitted.scores(table), rtol=1e-12)
