"""Which runs count as solved, and with what value."""

import numpy as np
import pandas as pd
import pytest

import asel
from tests.importing.usual import ALPHA, BETA, FAILED, FEATURES, IDS, LONG, QUICK, WIDE


def failures(scenario):
    if not isinstance(scenario, asel.Scenario):
        scenario = asel.read_scenario(scenario)
    runs = scenario.runs[scenario.runs["runstatus"] != "ok"]
    return dict(zip(runs["algorithm"] + " " + runs["instance_id"], runs["runstatus"], strict=True))


TIMEOUTS = {"alpha t3": "timeout", "beta t2": "timeout"}


def test_the_shared_case_of_a_run_without_an_answer(case, assert_usual, tmp_path):
    assert_usual(case("ended-without-answer", "--ok-status", "complete"), timeouts=1)
    assert failures(tmp_path / "s") == {"alpha t3": "other", "beta t2": "timeout"}


@pytest.mark.parametrize(
    ("column", "answer", "nothing"),
    [
        ("result", "sat", "--"),
        ("Answer", "UNSAT", ""),
        ("SZSStatus", "Theorem", "GaveUp"),
        ("output", "sat", "?"),
    ],
)
def test_a_run_that_ended_without_an_answer_failed(imported, assert_usual, column, answer, nothing):
    runs = QUICK.assign(status="complete", **{column: np.where(FAILED, nothing, answer)})
    assert_usual(imported(runs, "--ok-status", "complete"), timeouts=0)


def test_a_word_that_may_be_no_answer_is_refused(imported):
    runs = QUICK.assign(status="ok", result=np.where(FAILED, "parse problem", "sat"))
    assert "line 5: is 'parse problem' in result an answer?" in imported(runs).err


def test_false_as_a_status_is_refused_unless_something_settles_it(imported):
    assert "an answer or a failure?" in imported(QUICK.assign(status=~FAILED)).err


def test_the_shared_case_of_an_unexpected_answer(case, tmp_path):
    run = case("wrong-against-expected", "--status", "result", "--ok-status", "sat,unsat")
    assert "contradict expected, so they count as failed: alpha on t6" in run.err
    assert failures(tmp_path / "s") == TIMEOUTS | {"alpha t6": "other", "beta t6": "timeout"}


@pytest.mark.parametrize("name", ["Expected Result", "expected_status", "ground_truth"])
def test_the_expected_answer_settles_a_dispute(name):
    answers = np.where(FAILED, "timeout", ["UNSATISFIABLE"] + ["SATISFIABLE"] * 11)
    long = LONG.assign(**{name: "sat"}, result=answers)
    wide = WIDE.assign(alpha_result=answers[:6], beta_result=answers[6:], **{name: "sat"})
    for runs in (long, wide):
        assert failures(asel.import_scenario(runs, FEATURES, cutoff=60)) == TIMEOUTS | {"alpha t0": "other"}


def test_the_shared_case_of_answers_without_a_majority(case, tmp_path):
    assert "disagree on the answer to t1;" in case("answers-disagree", "--ok-status", "SAT,UNSAT").err
    assert failures(tmp_path / "s") == TIMEOUTS | {"alpha t1": "other", "beta t1": "other"}


def test_a_majority_is_of_algorithms_and_not_of_repetitions():
    rows = [("t0", "alpha", seed, 1.5 + seed, 20) for seed in range(3)]
    rows += [("t0", "beta", 0, 4.5, 10), ("t0", "gamma", 0, 5.5, 10)]
    rows += [("t1", name, 0, 6.5 + len(name), 10) for name in ("alpha", "beta", "gamma")]
    runs = pd.DataFrame(rows, columns=["id", "solver", "seed", "time", "exit_code"])
    scenario = asel.import_scenario(runs, FEATURES[:2], cutoff=60, ok_status="10,20")
    assert failures(scenario) == {"alpha t0": "other"}


def test_numbers_in_a_column_of_results_are_no_exit_codes():
    runs = LONG.assign(status=np.where(FAILED, "timeout", "ok"), result=[10] * 6 + [20] * 6)
    assert failures(asel.import_scenario(runs, FEATURES, cutoff=60)) == TIMEOUTS


@pytest.mark.parametrize(
    "runs",
    [
        WIDE.replace(60.0, np.nan),
        WIDE.replace(60.0, "NA"),
        LONG.replace(60.0, np.nan),
        LONG.replace(60.0, np.nan).assign(status=np.where(FAILED, "", "ok")),
    ],
)
def test_empty_cells_are_missing_runs(imported, assert_usual, runs):
    assert "lacks runs, 2 in all, such as 'alpha' on 't3' (empty in line 5)" in imported(runs).err
    assert "lacks runs" in imported(runs, "--quality").err
    assert_usual(imported(runs, "--missing-runs", "timeout"))


def test_an_empty_cell_beside_a_failure_is_no_missing_run(imported, assert_usual):
    assert_usual(imported(LONG.replace(60.0, np.nan).assign(timed_out=FAILED)))


def test_runs_that_pile_up_below_the_cutoff_are_refused():
    with pytest.raises(asel.InputError, match=r"2 runs end at exactly 60, .*cutoff=60"):
        asel.import_scenario(WIDE, FEATURES, cutoff=100)
    assert failures(asel.import_scenario(WIDE, FEATURES, cutoff=100, timeout_marker="60")) == TIMEOUTS
    assert failures(asel.import_scenario(WIDE, FEATURES, cutoff=100, ok_status="60")) == {}


def test_a_limit_of_one_algorithm_and_a_late_runner_are_noticed():
    rng = np.random.default_rng(0)
    times, features = rng.exponential(40, (100, 2)), rng.random((100, 1))
    assert not failures(asel.import_scenario(times.round(), features, cutoff=1000))
    with pytest.raises(asel.InputError, match="end at exactly 50,"):
        asel.import_scenario(np.minimum(times, [50, 1000]), features, cutoff=1000)
    with pytest.raises(asel.InputError, match=r"end at 60\.0\d* or just after"):
        asel.import_scenario(np.minimum(times, rng.uniform(60, 60.2, (100, 2))), features, cutoff=1000)


def benchexec(tasks, unit="s", factor=1):
    """Beta answers false(unreach-call) on t0, and all other answers are true."""
    lines = ["tool\t\t\talpha\talpha\tbeta\tbeta", "run set\t\t\tmain\tmain\tmain\tmain"]
    lines.append(f"tasks/\t\t\tstatus\tcputime (s)\tstatus\tcputime ({unit})")
    for row, (task, alpha, beta) in enumerate(zip(tasks, ALPHA, BETA, strict=True)):
        first = "TIMEOUT" if alpha == 60 else "true"
        second = "TIMEOUT" if beta == 60 else "true" if row else "false(unreach-call)"
        lines.append(f"{task}\t{first}\t{alpha}\t{second}\t{beta * factor}")
    return "\n".join(lines)


def test_benchexecs_expected_verdicts_and_units(imported, tmp_path):
    expected = ["false", "true", "true", "false", "true", ""]
    tasks = [f"{name}\tunreach-call\t{verdict}" for name, verdict in zip(IDS, expected, strict=True)]
    assert "cannot convert the units" in imported(benchexec(tasks, "ticks")).err
    assert imported(benchexec(tasks, "ms", 1000)).status == 0
    assert failures(tmp_path / "s") == TIMEOUTS | {"alpha t0": "other", "beta t3": "other"}
    assert asel.read_scenario(tmp_path / "s").runs["runtime"].tolist() == ALPHA + BETA


def test_benchexecs_verdicts_in_the_names_of_tasks(imported, tmp_path):
    names = [f"{name}_false-termination_true-unreach-call.c" for name in IDS]
    imported(
        benchexec([f"{name}\tunreach-call\t" for name in names]), features=FEATURES.assign(instance=names)
    )
    assert [run for run, status in failures(tmp_path / "s").items() if status == "other"] == [
        f"beta {names[0]}"
    ]


def test_benchexecs_tools_that_contradict_each_other_on_a_task(imported, tmp_path):
    imported(benchexec([f"{name}\tunreach-call\t" for name in IDS]))
    assert failures(tmp_path / "s") == TIMEOUTS | {"alpha t0": "other", "beta t0": "other"}


@pytest.mark.parametrize("status", ["timeout", "TIME_LIMIT", "killed"])
def test_an_anytime_solver_keeps_its_quality_and_a_run_without_one_gets_none(tmp_path, status):
    runs = LONG.assign(gap=QUICK["runtime"], status=np.where(FAILED, status, "ok"))
    runs.loc[3, "gap"] = np.nan
    asel.import_scenario(runs, FEATURES, quality=True, cutoff=60, value="gap", out=tmp_path / "s")
    scenario = asel.read_scenario(tmp_path / "s")
    assert failures(scenario) == TIMEOUTS
    np.testing.assert_array_equal(scenario.runs["performance"], runs["gap"])
    assert "t3,1,alpha,40.25,timeout" in (tmp_path / "s/algorithm_runs.arff").read_text()


def test_a_wrong_solution_at_the_cutoff_is_no_timeout():
    runs = QUICK.assign(status=np.where(FAILED, "timeout", "ok"), valid=QUICK.index != 3)
    assert failures(asel.import_scenario(runs, FEATURES, quality=True)) == TIMEOUTS | {"alpha t3": "other"}


def test_anytime_solvers_that_were_all_stopped_make_a_scenario(tmp_path):
    asel.import_scenario(LONG.assign(status="timeout"), FEATURES, quality=True, out=tmp_path / "s")
    runs = asel.read_scenario(tmp_path / "s").runs
    assert (set(runs["runstatus"]), runs["performance"].tolist()) == ({"timeout"}, ALPHA + BETA)
    with pytest.raises(asel.InputError, match="no run succeeded"):
        asel.import_scenario(LONG.assign(status="timeout"), FEATURES, cutoff=60)
