import arff
import numpy as np
import pandas as pd
import pytest

import asel
from asel.scenario._arff import read_arff
from asel.scenario._problems import Problems
from tests.scenarios import edit, experiment_of, task_of, write_arff, write_scenario


def rewrite(folder, change, pattern="*.arff"):
    for path in folder.glob(pattern):
        path.write_bytes(change(path.read_text()).encode())


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("@DATA", "@data,\n% a comment\n\n").replace("@ATTRIBUTE", "@attribute"),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace("i1,", "'i1',").replace("i2,", '"i2",'),
        lambda text: text.replace("\ni3", " % it's a note, really\ni3"),
        lambda text: text.replace("?", "NaN"),
        lambda text: text.replace("fold NUMERIC", "fold {1,2}").replace(
            "repetition NUMERIC", "repetition {1}"
        ),
        lambda text: text.replace("instance_id STRING", "Instance_ID NUMERIC").replace(",ok", ",OK"),
        lambda text: text.partition("@DATA")[0] + "@DATA" + text.partition("@DATA")[2].replace(",", "\t"),
        lambda text: "@DATA\n".join(
            [text.split("@DATA\n")[0], "\n".join(text.split("@DATA\n")[1].split("\n")[::-1])]
        ),
    ],
)
def test_ways_of_saving_arff_give_the_same_task(tiny, change):
    clean = experiment_of(tiny).digest
    rewrite(tiny, change)
    assert experiment_of(tiny).digest == clean


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("algorithm_runs.arff", "i1,1,b,50,ok", "i1,1,b,50", "line 9: 4 values, but the header declares 5"),
        ("algorithm_runs.arff", "i1,1,b,50,ok", "i1,1,b,5,0,ok", "line 9: 6 values"),
        ("algorithm_runs.arff", "50,ok", "50,fine", "line 9: the status 'fine'"),
        ("algorithm_runs.arff", "50,ok", "5o,ok", "line 9: value is '5o'"),
        ("algorithm_runs.arff", "50,ok", "-50,ok", "line 9: the runtime -50 is negative"),
        ("algorithm_runs.arff", "i1,1,b", "i1,1,a", "line 9: a duplicate of line 8"),
        ("algorithm_runs.arff", "i1,1,b,50,ok\n", "", "no run of 'b' on 'i1'"),
        ("algorithm_runs.arff", "i1,1,b", "'i1,1,b", "line 9: a quote is not closed"),
        ("algorithm_runs.arff", "@DATA", "", "line 8: expected @ATTRIBUTE or @DATA"),
        ("feature_values.arff", "i4,1,4,12\n", "", "line 14: the instance 'i4' is not in feature_values"),
        ("feature_values.arff", "i4,1,4,12", "i4,1,4,True", "line 10: f1 is 'True'"),
        (
            "feature_costs.arff",
            "i4,1,4,8\n",
            "",
            "feature_costs.arff: the instance 'i4' is in feature_values",
        ),
        ("feature_costs.arff", "s1 NUMERIC", "z1 NUMERIC", "no attribute for the step 's1'"),
        ("cv.arff", "i3,1,2\ni4,1,2", "i3,1,1\ni4,1,1", "no training rows"),
        ("feature_runstatus.arff", "s0 {", "z0 {", "no attribute for the step 's0'"),
        (
            "description.txt",
            "false\nperformance_type:\n- runtime",
            "false\nperformance_type: ['?', runtime]",
            "is missing",
        ),
        ("description.txt", "default_steps", "  s0: {provides: [f1]}\ndefault_steps", "'s0' is given twice"),
        ("cv.arff", "i3,1,2", "i3,1,?", "line 8: the fold must be a whole number"),
        ("description.txt", "time: 100", "time: 100 s", "line 8: algorithm_cutoff_time is '100 s'"),
        ("description.txt", "- false", "- [false", "not valid YAML"),
        ("description.txt", "- false", "- maybe", "line 4: maximize of 'value' is 'maybe'"),
        ("description.txt", "- s1", "- s11", "Did you mean 's1'"),
        ("description.txt", "  s0:\n", "  s0:\n    requires: s0\n", "require each other"),
    ],
)
def test_mistakes_name_their_place(tiny, file, old, new, message):
    edit(tiny / file, old, new)
    with pytest.raises(asel.InputError, match=message):
        asel.read_scenario(tiny)


def test_a_missing_file_and_a_foreign_encoding_are_named(tiny):
    (tiny / "cv.arff").write_bytes((tiny / "cv.arff").read_text().replace("i2", "ié").encode("latin-1"))
    with pytest.raises(asel.InputError, match=r"cv\.arff, line 7: this is not UTF-8"):
        asel.read_scenario(tiny)
    (tiny / "cv.arff").unlink()
    (tiny / "algorithm_runs.arff").unlink()
    with pytest.raises(asel.InputError, match=r"algorithm_runs\.arff: the file is missing"):
        asel.read_scenario(tiny)


def test_a_mistake_in_what_the_run_does_not_use_is_a_warning(tiny):
    edit(tiny / "feature_values.arff", "i4,1,4,12", "i4,1,4,twelve")
    with pytest.warns(asel.AselWarning, match="f1 is 'twelve'"):
        assert task_of(tiny, steps="s0").feature_names == ("f0",)


def test_ids_stay_text_and_sort_by_code_point(tmp_path):
    names = ["007", "7", "25_04", "a,b", "it's", "x#1", "50%", "NA", "Z", "é"]
    folder = write_scenario(tmp_path / "s", {n: {"1e3": 1} for n in names}, {n: [1] for n in names})
    scenario = asel.read_scenario(folder)
    assert scenario.instances == tuple(sorted(names))
    assert scenario.algorithms == ("1e3",)


def test_a_sloppy_description_means_the_same(tiny):
    clean = experiment_of(tiny).digest
    (tiny / "description.txt").write_text(
        "performance_measures: value\nmaximize: 'False'\nperformance_type: runtime\nalgorithm_cutoff_time: '1e2'\n"
        "algorithm_cutoff_memory: ?\nfeature_steps:\n\ts0:\n\t\tprovides: f0\n\ts1: {provides: [f1], requires: ''}\n"
    )
    assert experiment_of(tiny).digest == clean


def test_in_the_old_format_a_feature_needs_every_step_that_lists_it(tiny):
    (tiny / "description.txt").write_text(
        "performance_measures: value\nmaximize: false\nperformance_type: runtime\nalgorithm_cutoff_time: 100\n"
        "feature_step s0: f0,f1\nfeature_step s1: f1\ndefault_steps: s0"
    )
    assert task_of(tiny).feature_names == ("f0",)
    assert task_of(tiny, steps="s0,s1").feature_names == ("f0", "f1")


def test_categories_are_one_hot_with_a_column_for_missing(tiny):
    rows = [
        ["i1", 1, "x", 1],
        ["i2", 1, "y z", 2],
        ["i3", 1, None, 3],
        ["i4", 1, "x", 4],
        ["i4", 2, "y z", 6],
    ]
    attributes = ["instance_id STRING", "repetition NUMERIC", "f0 {x, 'y z', unused}", "f1 NUMERIC"]
    write_arff(tiny / "feature_values.arff", attributes, rows)
    task = task_of(tiny)
    assert task.feature_names == ("f0=x", "f0=y z", "f0=?", "f1")
    assert task.feature_table.raw.tolist() == [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0.5, 0.5, 0, 5]]


@pytest.mark.parametrize("name", ["aslib/SAT11-HAND", "aslib/CSP-Minizinc-Obj-2016", "aslib-odd/OPENML"])
def test_real_files_read_as_liac_arff_reads_them(shared, name):
    for path in (shared / name).glob("*.arff"):
        expected = pd.DataFrame(arff.loads(path.read_text())["data"]).fillna(np.nan)
        rows = read_arff(path, Problems()).rows
        pd.testing.assert_frame_equal(
            pd.DataFrame(rows.to_numpy()), expected, check_dtype=False, check_exact=True
        )
