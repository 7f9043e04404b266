import os
import subprocess
import sys
from pathlib import Path

import pytest

import asel
from asel.common._files import shipped

pytestmark = pytest.mark.mlr
PACKAGE = shipped("r_bridge")


def r(*words, folder):
    environment = {**os.environ, "RETICULATE_PYTHON": sys.executable, "LC_ALL": "C.UTF-8"}
    run = subprocess.run(list(map(str, words)), cwd=folder, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_it_passes_r_cmd_check(tmp_path):
    r("R", "CMD", "build", PACKAGE, folder=tmp_path)
    assert "Status: OK" in r("R", "CMD", "check", "--no-manual", *tmp_path.glob("*.tar.gz"), folder=tmp_path)


@pytest.mark.weka
def test_a_session_benchmarks_fits_and_predicts(tmp_path):
    r("R", "CMD", "INSTALL", "-l", tmp_path, PACKAGE, folder=tmp_path)
    r("Rscript", Path(__file__).with_name("session.R"), tmp_path, tmp_path, folder=tmp_path)
    assert asel.load(tmp_path / "s.asel").algorithms == ["b ig", "small"]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    r("R", "CMD", "INSTALL", "-l", folder, PACKAGE, folder=folder)
    return r("Rscript", Path(__file__).with_name("rows.R"), folder, folder=folder)


@pytest.mark.parametrize("case", ["groups", "folds", "split", "labels", "factors", "shapes"])
def test_data_as_r_users_hold_it(outcomes, case):
    assert f"{case}: right" in outcomes.splitlines(), outcomes
