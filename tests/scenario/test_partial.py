from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import asel
from asel.common import InputError
from asel.scenario import write_files

COLUMNS = ["instance_id", "algorithm", "runtime", "runstatus", "limit"]
KNOWN = [
    ("p", "a", 1.5, "ok", 2.0),
    ("p", "b", np.nan, "capped", 4.0),
    ("q", "a", np.nan, "unmeasured", 0.0),
    ("q", "b", 60.0, "timeout", 60.0),
]


def whole():
    runs = pd.DataFrame({"id": ["p", "q"], "a": [1.5, 7.5], "b": [9.5, 60]})
    return asel.import_scenario(runs, pd.DataFrame({"id": ["p", "q"], "size": [3, 40]}), cutoff=60)


def with_runs(rows):
    return replace(whole(), runs=pd.DataFrame(rows, columns=COLUMNS).assign(repetition=1))


def rows_of(scenario):
    runs = scenario.runs.sort_values(["instance_id", "algorithm"])
    return list(runs[["runstatus", "limit"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("first", [KNOWN[0], ("p", "a", np.nan, "capped", 1.0)])
def test_unknown_runs_read_back_from_a_file_that_other_tools_do_not_open(tmp_path, first):
    scenario = with_runs([first, *KNOWN[1:]])
    scenario.write(tmp_path / "s")
    read = asel.read_scenario(tmp_path / "s")
    assert read.is_partial
    assert rows_of(read) == rows_of(scenario)
    assert read.data_hash == scenario.data_hash
    assert not (tmp_path / "s" / "algorithm_runs.arff").exists()
    assert not asel.check(tmp_path / "s")["file"].str.contains("runs").any()


def test_a_folder_holds_one_file_of_runs_as_it_changes(tmp_path):
    for scenario in (whole(), with_runs(KNOWN), whole()):
        write_files(scenario, tmp_path, "")
        assert asel.read_scenario(tmp_path).data_hash == scenario.data_hash


@pytest.mark.parametrize(
    ("typed", "message"),
    [("capped,?", "line 10: a capped run needs a limit"), ("timeout,4", "must have the status capped")],
)
def test_a_status_must_agree_with_its_limit(tmp_path, typed, message):
    write_files(with_runs(KNOWN), tmp_path, "")
    path = tmp_path / "algorithm_runs_partial.arff"
    path.write_text(path.read_text().replace("capped,4", typed))
    with pytest.raises(InputError, match=message):
        asel.read_scenario(tmp_path)
