"""What an import writes, as other tools read it."""

import arff
import pandas as pd
import pytest
import yaml

import asel
from tests.helpers.programs import r

IDS = ["a b", "it's", "50%", 'x,"y"', "007", "é/1"]
NAMES = ["n", "y", "horn %", "1e3", "it's", "null"]


@pytest.fixture
def written(tmp_path):
    runs = pd.DataFrame(
        {"id": IDS, "no": [1.5, "crash", 3, 4, 60, 6], "my solver": [2.5, 2, "memout", 1, 1, "timeout"]}
    )
    features = pd.DataFrame({"id": IDS, **{name: [n, 2.5, None, 4, 9, 1] for n, name in enumerate(NAMES)}})
    asel.import_scenario(runs, features.assign(fold=[0, 5, 9] * 2), cutoff=60, out=tmp_path / "s")
    return tmp_path / "s"


def test_liac_arff_and_yaml_read_the_same_names_and_numbers(written):
    tables = {path.stem: arff.loads(path.read_text()) for path in written.glob("*.arff")}
    description = yaml.safe_load((written / "description.txt").read_text())
    assert (
        [name for name, _ in tables["feature_values"]["attributes"][2:]]
        == description["features_deterministic"]
        == NAMES
    )
    assert {row[0]: row[2] for row in tables["cv"]["data"]} == dict(zip(IDS, [1, 2, 3] * 2, strict=True))
    assert sum(row[3] for row in tables["algorithm_runs"]["data"]) == 21 + 4 * 60
    assert "error" not in set(asel.check(written)["severity"])


@pytest.mark.aslib
def test_the_r_package_aslib_reads_the_same_numbers(written):
    code = (
        "s <- aslib::parseASScenario(commandArgs(TRUE)); d <- aslib::convertToLlamaCVFolds(s);"
        "cat(sum(s$algo.runs$runtime), sum(s$algo.runs$runstatus == 'ok'), sum(s$feature.values[-(1:2)], na.rm = TRUE),"
        "lengths(d$test))"
    )
    assert r(code, written) == "261 8 114 2 2 2"


def test_the_shared_case_of_awkward_names(shared, tmp_path):
    case = shared / "cases/names-for-other-readers"
    asel.import_scenario(case / "runs.csv", case / "features.csv", cutoff=60, out=tmp_path / "s")
    assert "- 'n'\n- 'y'" in (tmp_path / "s/description.txt").read_text()
    assert "@ATTRIBUTE 'horn %' NUMERIC" in (tmp_path / "s/feature_values.arff").read_text()
    assert {row[2] for row in arff.loads((tmp_path / "s/cv.arff").read_text())["data"]} == {1, 2, 3}
