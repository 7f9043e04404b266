import numpy as np
import pandas as pd
import pytest

import asel
from tests.helpers.names import HOSTILE
from tests.helpers.programs import r
from tests.scenarios import experiment_of, task_of

RUNS = "instance,a,b\n007,1.5,timeout\n7,100,20.25\nx,3,1000\n"
FEATURES = "instance,size,kind\n007,2000.5,p\n7,3,p\nx,,p\n"


@pytest.fixture
def imported(tmp_path):
    def run(runs=RUNS, features=FEATURES, **options):
        for name, text in (("runs.csv", runs), ("features.csv", features)):
            (tmp_path / name).write_bytes(text.encode())
        return asel.import_scenario(
            tmp_path / "runs.csv", tmp_path / "features.csv", **{"cutoff": 100, **options}
        )

    return run


def assert_as_clean(scenario):
    task = task_of(scenario)
    assert (scenario.instances, scenario.algorithms) == (("007", "7", "x"), ("a", "b"))
    assert task.outcome.par10.tolist() == [[1.5, 1000], [1000, 20.25], [3, 1000]]
    np.testing.assert_array_equal(task.feature_table.raw[:, 0], [2000.5, 3, np.nan])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", ";").replace(".", ",").replace("2000,5", "2.000,5"),
        lambda text: text.replace("2000.5", '"2,000.5"'),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "My results, December\n\n" + text.replace("\n7", "\n\n,,\n7"),
        lambda text: "Results,,\nExported,2024-01-01,\n" + text,
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace("instance", '""'),
        lambda text: text.replace("instance,", ""),
        lambda text: text.replace("instance", "Instance ID ").replace("\n", ",\n"),
        lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines()),
        *(
            lambda text, marker=marker: text.replace("timeout", marker)
            for marker in ("TO", "inf", "100", "1e3")
        ),
    ],
)
def test_ways_of_saving_a_table(imported, change):
    assert_as_clean(imported(change(RUNS), change(FEATURES)))


def test_long_runs_markers_workbooks_and_frames(imported, tmp_path):
    long = "Solver,ID,Time,Status\na,007,1.5,SAT\nb,007,2,crash\na,7,100,timeout\nb,7,20.25,ok\na,x,3,UNSAT\n"
    assert_as_clean(imported(",id,a,b,b_solved\n0,007,1.5,2,no\n1,7,100,20.25,yes\n2,x,3,1,no\n"))
    assert_as_clean(imported(long, missing_runs="timeout"))
    assert_as_clean(imported(RUNS.replace("timeout", "-1.0"), timeout_marker="-1"))
    frames = [pd.read_csv(tmp_path / name, dtype={"instance": str}) for name in ("runs.csv", "features.csv")]
    assert_as_clean(
        asel.import_scenario(frames[0].set_index("instance"), frames[1], cutoff=100, timeout_marker="-1")
    )
    frames[1].to_excel(tmp_path / "features.xlsx", index=False, startrow=2, startcol=1)
    assert_as_clean(
        asel.import_scenario(frames[0], tmp_path / "features.xlsx", cutoff=100, timeout_marker="-1")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"runs": "id,solver,time,exit_code\nx,a,1,139\n"}, "status '139' mean success"),
        ({"runs": "id,a,b,VBS\nx,1,2,1\n"}, "VBS looks like no algorithm"),
        ({"runs": "id,a,b,c\nx,1,2,0:01:02\n"}, "c is '0:01:02'"),
        ({"features": FEATURES.replace("size", "a")}, "a would give the answer away"),
        ({"features": FEATURES.replace(",p", ",6%")}, "kind is '6%'"),
        ({"cutoff": None}, "seems to need a cutoff.*`cutoff`"),
        ({"runs": "id,a,b\n007,1,60\n7,60,2\nx,3,60\n", "cutoff": None}, "60, occurs again"),
        ({"runs": RUNS.replace("007", "y")}, "do not join.*drop_unmatched=True"),
        ({"runs": RUNS + "x,4,4\n"}, "line 5: a second run of 'a' on 'x'"),
        ({"features": FEATURES + "7,1,p\n"}, "line 5: '7' is also on line 3"),
        ({"runs": RUNS.replace("timeout", "DNF")}, "line 2: b is 'DNF'.*`timeout_marker`"),
        ({"runs": RUNS.replace("timeout", "-1")}, "line 2: b is negative"),
        ({"runs": RUNS.replace("1.5", '"1,500"')}, "line 2: a is '1,500'.*decimal="),
        ({"runs": RUNS.replace("7,100,20.25", "7,100")}, "line 3: 2 cells"),
        ({"runs": RUNS + "Total,1,1\n"}, "line 5: this looks like a row of totals"),
        (
            {"runs": "id,solver,time,status\nx,a,1,0\n"},
            "line 2: does the status '0' mean success.*ok_status",
        ),
        ({"runs": "id,solver,p,q\nx,a,1,0\n"}, "`value`"),
        ({"runs": "id,solver,time\nx,a,1\n7,b,1\n"}, "missing_runs="),
        ({"runs": "id,solver,time\nx,a,1\n7,A,1\n"}, "has both 'a' and 'A'"),
    ],
)
def test_what_is_ambiguous_is_refused(imported, arguments, message):
    with pytest.raises(asel.InputError, match=message):
        imported(**arguments)


def test_hostile_names_repetitions_and_costs_come_back_from_the_folder(tmp_path):
    runs = pd.DataFrame(
        [[name, rep, 1, 2, 3, rep] for name in HOSTILE for rep in (3, 4)], columns=["id", "rep", *HOSTILE]
    )
    features = pd.DataFrame(
        {"id": HOSTILE, "=f": [1, 2, 3, 4], "it's": [f"{name}!" for name in HOSTILE], "feature_time": 0.5}
    )
    options = {"cutoff": 10, "categorical": ["it's"], "out": tmp_path / "s"}
    built, read = asel.import_scenario(runs, features, **options), asel.read_scenario(tmp_path / "s")
    assert read.instances == read.algorithms == tuple(sorted(HOSTILE))
    experiment = experiment_of(read, repeated_runs="mean")
    assert experiment.digest == experiment_of(built, repeated_runs="mean").digest
    assert experiment.task.performance[0].tolist() == [1.5, 2.5, 3.5, 4]
    with pytest.raises(asel.InputError, match="not empty"):
        asel.import_scenario(runs, features, **options)


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_a_real_scenario_through_csv(cli, shared, tmp_path, layout):
    original = asel.read_scenario(shared / "aslib/MAXSAT12-PMS")
    runs = original.runs
    if layout == "wide":
        runs = runs.assign(runtime=runs["runtime"].where(runs["runstatus"] == "ok"))
        runs = runs.pivot(index="instance_id", columns="algorithm", values="runtime").reset_index()
    folds = asel.benchmark(original, "vbs").predictions[["instance_id", "fold"]]
    tables = {"performance": runs, "features": original.features.reset_index(), "folds": folds}
    for name, table in (tables | {"costs": original.feature_costs.reset_index()}).items():
        table.to_csv(tmp_path / name, index=False)
    files = [f"--{name}={tmp_path / name}" for name in (*tables, "costs")]
    assert (
        "876"
        in cli("import", *files, "--missing-runs", "timeout", "--cutoff", 2100, "--out", tmp_path / "s").out
    )
    before, after = (
        asel.benchmark(each, ["vbs", "py.regr.rpart"]).predictions for each in (original, tmp_path / "s")
    )
    pd.testing.assert_frame_equal(
        *(each.drop(columns=["scenario", "steps"]) for each in (before, after)), check_exact=True
    )


@pytest.mark.aslib
def test_the_r_package_aslib_reads_what_asel_wrote(imported, tmp_path):
    imported(out=tmp_path / "s")
    code = "s <- aslib::parseASScenario(commandArgs(TRUE)); cat(aslib::getInstanceNames(s), sum(s$algo.runs$runtime))"
    assert r(code, tmp_path / "s") == "007 7 x 324.75"
