"""Nothing that was not measured passes for a measurement."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import asel
from asel.scenario import Measure, train_and_test

FEATURES = pd.DataFrame({"id": ["p", "q", "r"], "size": [3, 9, 5]})


def anytime(worst, **options):
    runs = pd.DataFrame({"id": list("pqrpqr"), "solver": list("aaabbb")})
    runs["value"] = [2.5, worst, None, 3.5, 4.5, 5.5]
    runs["status"] = ["ok", "timeout", "timeout", "timeout", "ok", "ok"]
    return asel.import_scenario(runs, FEATURES, **options)


@pytest.mark.parametrize(("worst", "option"), [(9.5, "quality"), (1e-7, "maximize"), (0.0, "maximize")])
def test_a_filler_differs_from_the_worst_quality_that_a_timeout_recorded(tmp_path, worst, option):
    built = anytime(worst, **{option: True}, out=tmp_path / "s")
    read = asel.read_scenario(tmp_path / "s")
    np.testing.assert_array_equal(read.runs["performance"], [2.5, worst, np.nan, 3.5, 4.5, 5.5])
    assert "?" not in (tmp_path / "s/algorithm_runs.arff").read_text()
    assert read.data_hash == built.data_hash


def test_an_older_folders_filler_is_no_recorded_quality_and_its_hash_stays(tmp_path):
    anytime(1.5, quality=True, out=tmp_path / "s")
    path = tmp_path / "s/description.txt"
    text = re.sub(r"no_value_recorded:\n.*\n", "", path.read_text())
    path.write_text(text.partition("\n")[2])
    as_written = asel.read_scenario(tmp_path / "s")
    path.write_text(re.sub(r"version \d+", "version 2", text))
    older = asel.read_scenario(tmp_path / "s")
    assert older.runs["runstatus"].tolist() == ["ok", "timeout", "other", "timeout", "ok", "ok"]
    assert older.data_hash == as_written.data_hash != older.subset(instances=["p", "q"]).data_hash


def timed(ids, **costs):
    runs = pd.DataFrame({"id": ids, "a": [1.5, 2.5, 30.5], "b": [4.5, 5.5, 6.5]})
    return asel.import_scenario(runs, FEATURES.assign(id=ids, **costs), cutoff=60)


def test_features_that_were_not_timed_are_not_free_beside_timed_ones():
    costed, untimed = timed(list("pqr"), feature_time=0.5), timed(list("xyz"))
    for join in (train_and_test, asel.Scenario.merge, lambda first, second: second.merge(first)):
        with pytest.raises(asel.InputError, match="the features of x, y, z would be free"):
            join(costed, untimed)


def test_a_lower_cutoff_forgets_the_quality_of_a_run_that_ended_later():
    scenario = timed(list("pqr"))
    measures = (*scenario.measures, Measure("gap", False, False))
    scenario = replace(scenario, measures=measures, runs=scenario.runs.assign(gap=1.0))
    assert scenario.subset(cutoff=10).runs["gap"].isna().tolist() == [False, False, True, False, False, False]


def test_a_copy_that_would_hide_a_mistake_is_refused(tmp_path):
    scenario = timed(list("pqr"))
    measures = (*scenario.measures, Measure("gap", False, False))
    replace(scenario, measures=measures, runs=scenario.runs.assign(gap=7.75)).write(tmp_path / "s")
    path = tmp_path / "s/algorithm_runs.arff"
    path.write_text(path.read_text().replace("7.75", "7.7.5", 1))
    with pytest.raises(asel.InputError, match="would hide a mistake"):
        asel.read_scenario(tmp_path / "s").write(tmp_path / "copy")
