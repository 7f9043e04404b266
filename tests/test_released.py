"""What users wrote against, and stored with, each release."""

import subprocess
import sys

import pytest


@pytest.mark.weka
@pytest.mark.mlr
@pytest.mark.parametrize("release", ["ff56b02", "9db47c1"])
def test_released_scripts_and_files_still_work(shared, release):
    folder = shared / "released"
    run = subprocess.run(
        [sys.executable, folder / "check.py", folder / release], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
