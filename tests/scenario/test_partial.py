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


def test_merging_keeps_the_better_known_run():
    other = [
        ("p", "a", np.nan, "capped", 1.0),
        ("p", "b", np.nan, "capped", 8.0),
        ("q", "a", 7.5, "ok", 60.0),
        ("q", "b", np.nan, "capped", 30.0),
    ]
    for first, second in ((KNOWN, other), (other, KNOWN)):
        both = with_runs(first).merge(with_runs(second))
        assert rows_of(both) == [("ok", 2), ("capped", 8), ("ok", 60), ("timeout", 60)]
    completed = with_runs(KNOWN).merge(whole())
    assert "limit" not in completed.runs
    assert completed.runs.sort_values(["instance_id", "algorithm"])["runtime"].tolist() == [1.5, 9.5, 7.5, 60]


def test_a_run_cannot_have_ended_before_a_limit_that_stopped_it():
    stopped = with_runs([KNOWN[0], ("p", "b", np.nan, "capped", 10.0), *KNOWN[2:]])
    for first, second in ((stopped, whole()), (whole(), stopped)):
        with pytest.raises(InputError, match="conflict: b on p"):
            first.merge(second)


def test_pairs_that_neither_has_are_unmeasured_on_request():
    first, second = whole().subset(["p"], ["a"]), whole().subset(["q"], ["b"])
    with pytest.raises(InputError, match="unmeasured"):
        first.merge(second)
    both = first.merge(second, missing_runs="unmeasured")
    assert rows_of(both) == [("ok", 60), ("unmeasured", 0), ("unmeasured", 0), ("timeout", 60)]


def test_a_run_capped_at_a_lower_cutoff_is_a_timeout():
    scenario = with_runs(KNOWN)
    assert rows_of(scenario.subset(cutoff=5))[1] == ("capped", 4)
    assert rows_of(scenario.subset(cutoff=4)) == [
        ("ok", 2),
        ("timeout", 4),
        ("unmeasured", 0),
        ("timeout", 4),
    ]
    known = scenario.subset(instances=["p"], cutoff=4)
    assert known.runs["runtime"].tolist() == [1.5, 4]
    assert "limit" not in known.runs
