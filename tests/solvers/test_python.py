"""Functions as solvers, and objects as instances."""

import os
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest

import asel
from asel.solvers import PythonPortfolio
from asel.solvers._value_hash import value_hash

SCRIPT = """
import dataclasses, functools
import numpy as np
import helper

FACTOR = 2

@dataclasses.dataclass
class Problem:
    size: int
    names: frozenset = frozenset("abcdef")

    @property
    def doubled(self):
        return self.size * 20

def inner(problem):
    return [FACTOR * each for each in range(Problem(1).doubled) if each not in {"x", "y", "z"}]

def solver(problem, offset=300):
    return np.sum(inner(problem)) + helper.more() + offset
"""


def hash_in_a_notebook(text):
    namespace = {"__name__": "__main__"}
    exec(text, namespace)
    return value_hash(namespace["solver"], {})


@pytest.fixture
def helper(tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text("def more():\n    return 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "helper.py"
    sys.modules.pop("helper", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [("FACTOR = 2", "FACTOR = 3"), ("* 20", "* 21"), ("=300", "=301"), ("FACTOR *", "FACTOR +")],
)
def test_an_edit_anywhere_in_a_function_changes_its_hash(helper, old, new):
    assert hash_in_a_notebook(SCRIPT) == hash_in_a_notebook(f"\n{SCRIPT}")
    assert hash_in_a_notebook(SCRIPT) != hash_in_a_notebook(SCRIPT.replace(old, new))


@pytest.mark.parametrize("text", [SCRIPT, "def solver(_):\n    from helper import more\n    return more()"])
def test_an_edit_of_an_imported_module_changes_the_hash(helper, text):
    before = hash_in_a_notebook(text)
    helper.write_text("def more():\n    return 2\n")
    assert hash_in_a_notebook(text) != before


@pytest.mark.slow
def test_a_script_has_the_same_hashes_in_every_process(helper):
    script = helper.with_name("script.py")
    ending = "from asel.solvers._value_hash import value_hash\nprint(value_hash([solver, Problem(3)], {}))"
    script.write_text(SCRIPT + ending)
    hashes = set()
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        hashes.add(subprocess.check_output([sys.executable, script], env=environment))
    assert len(hashes) == 1


def measured(folder):
    return len((folder / "measurements.jsonl").read_text().splitlines())


def test_functions_are_collected_resumed_and_verified(tmp_path):
    def portfolio(offset, count=3):
        solvers = {
            "builtin": sum,
            "numpy": lambda values: values.sum() + 0.0,
            "wrong": partial(lambda values, offset: values.sum() + offset, offset=offset),
        }
        instances = {f"n{size}": np.arange(size) for size in range(1, count + 1)}
        return PythonPortfolio(solvers, instances, lambda values: {"size": values.size}, cutoff=0.5)

    with pytest.warns(asel.AselWarning, match="contradict"):
        scenario = asel.collect(portfolio(1), tmp_path / "s")
    statuses = scenario.runs.groupby("algorithm")["runstatus"].agg(set).to_dict()
    assert statuses == {"builtin": {"ok"}, "numpy": {"ok"}, "wrong": {"other"}}
    assert scenario.features["size"].tolist() == [1, 2, 3] and measured(tmp_path / "s") == 12
    assert set(asel.collect(portfolio(0), tmp_path / "s").runs["runstatus"]) == {"ok"}
    assert measured(tmp_path / "s") == 15
    found = asel.verify(portfolio(0, 5), tmp_path / "s", "py.regr.lm", instances="n[45]")
    assert found.table["solved"].tolist() == [1, 1] and found.instances == 2


def test_a_function_may_return_a_quality(tmp_path):
    solvers = {"seeded": lambda size, seed: size * seed, "never": lambda _: sum(range(10**12))}
    portfolio = PythonPortfolio(solvers, [5, 7], cutoff=0.05, quality=True, maximize=True, repetitions=2)
    runs = asel.collect(portfolio, tmp_path / "s").runs.set_index("algorithm")
    assert runs.loc["seeded", "quality"].tolist() == [5, 10, 7, 14]
    assert set(runs.loc["never", "runstatus"]) == {"timeout"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"solvers": [sum]}, "dict of names and functions"),
        ({"solvers": {"a": "sum"}}, "dict of names and functions"),
        ({"solvers": {"a": partial(print, threading.Lock())}}, "function a cannot be pickled"),
        ({"instances": [1, threading.Lock()]}, "instance 1 cannot be pickled"),
        ({"instances": {1: 1, "1": 2}}, "must be different"),
        ({"instances": "*.cnf"}, "list of objects"),
        ({"memmory": "1GB"}, "Did you mean 'memory'"),
        ({"cutoff": 0}, "above 0"),
    ],
)
def test_bad_arguments_are_refused(tmp_path, arguments, message):
    with pytest.raises(asel.InputError, match=message):
        given = {"solvers": {"a": abs}, "instances": [1, 2], "cutoff": 1} | arguments
        asel.collect(PythonPortfolio(**given), tmp_path / "s")


def test_a_collection_without_features_can_be_verified(tmp_path):
    portfolio = PythonPortfolio({"a": abs, "b": float}, range(4), cutoff=1)
    asel.collect(portfolio, tmp_path / "s")
    assert asel.verify(portfolio, tmp_path / "s", "sbs-cv").table["solved"].tolist() == [1, 1]
