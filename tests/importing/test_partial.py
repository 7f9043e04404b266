import numpy as np
import pandas as pd
import pytest

import asel
from asel.common import InputError

ATTEMPTS = """instance_id,algorithm,limit,seconds,status
p,a,1,1,capped
p,b,1,1,capped
q,a,1,0.25,ok
p,a,4,2.5,ok
p,b,4,4.01,timeout
q,b,4,4,killed
q,b,60,60,timeout
"""


def imported(tmp_path, text, ids="pq", **options):
    (tmp_path / "runs.csv").write_text(text)
    features = pd.DataFrame({"id": list(ids), "size": np.arange(len(ids)) ** 2 + 0.5})
    return asel.import_scenario(tmp_path / "runs.csv", features, **{"cutoff": 60} | options)


def known(scenario):
    runs = scenario.runs.sort_values(["instance_id", "algorithm"]).fillna({"runtime": -1})
    return list(runs[["runstatus", "runtime", "limit"]].itertuples(index=False, name=None))


def test_attempts_give_what_is_known_in_the_end(tmp_path):
    header, *lines = ATTEMPTS.splitlines()
    for text in (ATTEMPTS, "\n".join([header.upper(), *reversed(lines)]).replace(",", ";")):
        scenario = imported(tmp_path, text)
        assert known(scenario) == [("ok", 2.5, 4), ("capped", -1, 4), ("ok", 0.25, 1), ("timeout", 60, 60)]
    assert scenario.understood[["timeouts", "other failures", "capped"]].tolist() == ["1", "0", "1"]


def test_an_instance_without_attempts_is_unmeasured(tmp_path):
    scenario = imported(tmp_path, ATTEMPTS, "pqr", missing_runs="unmeasured", out=tmp_path / "s")
    assert known(asel.read_scenario(tmp_path / "s"))[4:] == [("unmeasured", -1, 0)] * 2
    assert scenario.understood["unmeasured"] == "2"


@pytest.mark.parametrize("text", ["id,solver,time\np,a,1.5\nq,b,60\n", "id,a,b\np,1.5,\nq,,60\n"])
def test_a_log_of_chosen_solvers_imports_as_advised(tmp_path, text):
    with pytest.raises(InputError, match=r"never run.*unmeasured"):
        imported(tmp_path, text)
    scenario = imported(tmp_path, text, missing_runs="unmeasured")
    assert known(scenario) == [("ok", 1.5, 60), *[("unmeasured", -1, 0)] * 2, ("timeout", 60, 60)]
    with pytest.raises(InputError, match="needs a cutoff"):
        imported(tmp_path, text, missing_runs="unmeasured", cutoff=None)


def test_limits_explain_runs_that_pile_up(tmp_path):
    ids = [f"i{number}" for number in range(20)]
    lines = [
        f"{name},{a},8,{min(8, 0.37 + row * speed)}"
        for row, name in enumerate(ids)
        for a, speed in (("a", 0.7), ("b", 0.9))
    ]
    text = "\n".join(["id,algorithm,limit,time", *lines])
    assert imported(tmp_path, text, ids).understood["capped"] == "20"
    with pytest.raises(InputError, match="as if stopped there"):
        imported(tmp_path, text, ids, ignore="limit")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p,a,4,2.6,ok", "a second run"),
        ("p,a,,,capped", "needs its seconds"),
        ("p,a,-1,2,ok", "negative"),
        ("p,a,0,2,ok", "never made"),
        ("p,a,soon,2,ok", "soon"),
    ],
)
def test_a_bad_attempt_is_refused_by_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 9.*{message}"):
        imported(tmp_path, ATTEMPTS + line)


def log_with(timeouts, column="", cell=""):
    """The solver a times out after these times, and b solves every instance."""
    lines = [f"id,solver,runtime,status{column}"]
    for row, seconds in enumerate(timeouts):
        lines += [f"i{row},a,{seconds},timeout{cell}", f"i{row},b,{1.5 + row / 7},ok{cell}"]
    return "\n".join(lines), [f"i{row}" for row in range(len(timeouts))]


@pytest.mark.parametrize("times", [[10] * 2, [10] * 6, [5, 10, 20, 60], [10, 10.1, 10.02, 10.05, *[60] * 9]])
def test_timeouts_well_below_the_cutoff_are_refused_unless_they_state_their_limit(tmp_path, times):
    with pytest.raises(InputError, match=r"line 2.*well below the cutoff of 60.*column called limit"):
        imported(tmp_path, *log_with(times))
    for limit, status in ((10, "capped"), (60, "timeout")):
        scenario = imported(tmp_path, *log_with(times, ",limit", f",{limit}"))
        assert set(scenario.runs["runstatus"]) == {"ok", status}


def test_early_timeouts_in_a_wide_table_are_refused(tmp_path):
    with pytest.raises(InputError, match="well below the cutoff"):
        imported(tmp_path, "id,a,a_status,b,b_status\np,10,timeout,2.5,ok\nq,1.5,ok,10,timeout\n")


@pytest.mark.parametrize("times", [[0] * 5, [""] * 5, [58.2, 57, 59.9], [12, 31, 47, 60, 60, 60.2, 61]])
def test_timeouts_by_the_wall_clock_or_without_a_time_are_timeouts(tmp_path, times):
    assert imported(tmp_path, *log_with(times)).understood["timeouts"] == str(len(times))


def test_a_lower_limit_under_another_name_is_refused(tmp_path):
    log = log_with([""] * 3, ",Time Limit", ",10")
    with pytest.raises(InputError, match=r"Time Limit is 10.*call the column limit"):
        imported(tmp_path, *log)
    assert imported(tmp_path, *log, ignore="Time Limit").understood["timeouts"] == "3"
