import numpy as np
import pytest

import asel
from tests.scenarios import edit, experiment_of, task_of, write_scenario


def test_costs_presolving_failures_and_the_cutoff(tiny):
    task = task_of(tiny)
    assert task.performance.tolist() == [[4, 53], [100, 21], [100, 100], [4, 4]]
    assert task.success.tolist() == [[1, 1], [0, 1], [0, 0], [1, 1]]
    assert task.outcome.par10.tolist() == [[4, 53], [1000, 21], [1000, 1000], [4, 4]]


def test_a_step_runs_after_those_it_requires(tiny):
    edit(tiny / "description.txt", "  s0:\n", "  s0:\n    requires: [s1]\n")
    task = task_of(tiny, steps="s0")
    assert task.steps == ("s1", "s0")
    assert task.performance[3].tolist() == [12, 12]


def test_only_the_chosen_steps_are_used_and_paid_for(tiny):
    task = task_of(tiny, steps=["s1"])
    assert task.feature_names == ("f1",)
    assert task.performance[[0, 3]].tolist() == [[3, 52], [48, 18]]
    assert task_of(tiny, steps=["s1"], all_features=True).feature_names == ("f0", "f1")


@pytest.mark.parametrize(("impute", "filled"), [("all", 1), ("train", 0)])
def test_features_are_filled_and_scaled_on_training_rows(tiny, impute, filled):
    training = task_of(tiny, impute=impute).take(np.array([0, 1, 2]))
    assert training.features[1].tolist() == [0, filled]
    assert training.scaling.apply(np.array([[5.0, 5.0]])).tolist() == [[3, -1]]


@pytest.mark.parametrize(
    ("quality", "values", "penalty"), [("min", (2, 7), 70), ("min", (-5, -3), -3), ("max", (2, 7), 2)]
)
def test_the_penalty_without_a_cutoff(tmp_path, quality, values, penalty):
    runs = {"i": {"a": values[0], "b": (None, "crash")}, "j": {"a": values[1], "b": values[1]}}
    task = task_of(
        write_scenario(tmp_path / "s", runs, {"i": [1], "j": [2]}, {"i": [9], "j": [9]}, quality=quality)
    )
    assert task.performance[0].tolist() == [values[0], penalty]
    assert np.isnan(task.outcome.par10).all()


def test_repeated_runs_are_left_out_or_priced_one_by_one(tmp_path, tiny, cli):
    runs = {"i": {"a": [10, (100, "timeout")], "b": 30}, "j": {"a": 1, "b": [2, 4, 6]}}
    folder = write_scenario(tmp_path / "repeats", runs, {"i": [1], "j": [2]})
    outcome = task_of(folder, repeated_runs="mean").outcome
    assert [part.tolist() for part in outcome] == [
        [[55, 30], [1, 4]],
        [[0.5, 1], [1, 1]],
        [[505, 30], [1, 4]],
    ]
    run = cli("run", folder, tiny, "-m", "vbs", "--format", "csv")
    assert run.status == 2
    assert "--repeated-runs mean" in run.err
    assert run.out.splitlines()[1].startswith("tiny,vbs")


def test_baselines_pay_for_no_features(tiny):
    table = asel.benchmark(tiny, ["vbs", "sbs-par10", "sbs-count"]).table.set_index("model")
    assert table.loc["vbs", ["par10", "mcp", "gap_closed"]].tolist() == [32.5, 0, 1]
    assert table.loc["sbs-par10", ["par10", "success", "mcp", "gap_closed"]].tolist() == [270, 0.75, 12.5, 0]
    # Each algorithm is best twice, and b has the better mean.
    assert table.loc["sbs-count", "performance"] == 45


def test_averaging_by_fold_or_by_instance(tiny):
    edit(tiny / "cv.arff", "i3,1,2", "i3,1,1")
    assert asel.benchmark(tiny, "vbs").table["par10"][0] == 25
    assert asel.benchmark(tiny, "vbs", average="instances").table["par10"][0] == 32.5


def test_every_repetition_of_the_folds_is_run(tiny):
    edit(tiny / "cv.arff", "i4,1,2\n", "i4,1,2\ni1,0,0\ni2,0,1\ni3,0,0\ni4,0,1\n")
    predictions = asel.benchmark(tiny, "vbs").predictions
    assert predictions.groupby(["repetition", "fold"]).size().to_dict() == dict.fromkeys(
        [(0, 0), (0, 1), (1, 1), (1, 2)], 2
    )


def test_without_folds_ten_seeded_ones_are_made_and_announced(small):
    (small / "cv.arff").unlink()
    with pytest.warns(asel.AselWarning, match="10 random folds"):
        digests = [experiment_of(small, seed=seed).digest for seed in (0, 0, 1)]
    assert digests[0] == digests[1] != digests[2]


def test_over_repeated_runs_the_virtual_best_still_beats_the_single_best(tmp_path):
    runs = {name: {"a": [1, (100, "timeout")], "b": [60, 60]} for name in "ij"}
    folder = write_scenario(tmp_path / "s", runs, {"i": [1], "j": [2]})
    assert asel.benchmark(folder, "vbs", repeated_runs="mean").table["par10"][0] == 60


def test_each_added_step_can_be_switched_off(tiny, tmp_path):
    assert task_of(tiny, without="costs").performance.tolist() == [[1, 50], [100, 20], [99, 100], [40, 10]]
    assert task_of(tiny, without="costs,penalty").performance[1].tolist() == [3, 20]
    assert task_of(tiny, without="scaling").features[:, 1].tolist() == [5, 8, 7, 12]
    folder = write_scenario(
        tmp_path / "s", {name: {"z": 1, "a": 2} for name in "ij"}, {"i": [1, 5], "j": [2, 5]}
    )
    task = task_of(folder, as_llama=True, normalize=True)
    assert (task.algorithms, task.features.tolist()) == (("z", "a"), [[-1, 0], [1, 0]])
