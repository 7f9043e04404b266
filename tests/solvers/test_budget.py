import json
from collections import Counter

import pandas as pd
import pytest

import asel
from asel.solvers import _spending
from asel.solvers._log import Log
from tests.scenarios import edit
from tests.solvers.portfolios import solver, started, write_portfolio, write_shell_portfolio


def attempts(folder):
    return pd.read_csv(folder / "s/attempts.csv")


def assert_paid_once_within(folder, budget):
    table = attempts(folder)
    assert budget / 4 < table["seconds"].sum() <= budget
    for _, own in table.groupby(["instance_id", "algorithm"]):
        assert own["limit"].is_monotonic_increasing and own["limit"].is_unique
        assert set(own["status"][:-1]) <= {"capped"}
    return table


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_attempts_add_up_to_no_more_than_the_budget(cli, tmp_path, jobs):
    path = write_shell_portfolio(tmp_path, 12)
    run = cli("collect", path, "--out", tmp_path / "s", "--budget", "1s", "--jobs", jobs)
    assert run.status == 0, run.err
    table = assert_paid_once_within(tmp_path, 1)
    made = Counter((f"in/{name}", algorithm) for algorithm, name in started(tmp_path))
    assert made == Counter(zip(table["instance_id"], table["algorithm"], strict=True))
    assert f"{len(table)} attempts took" in run.out and "asel verify" in run.out
    assert "of 1 CPU seconds: " in run.err

    runs = asel.read_scenario(tmp_path / "s").runs.set_index(["instance_id", "algorithm"])
    last = table.groupby(["instance_id", "algorithm"]).last().reindex(runs.index)
    assert runs["runstatus"].tolist() == last["status"].fillna("unmeasured").tolist()
    assert runs["limit"].tolist() == pytest.approx(last["limit"].fillna(0).tolist())
    assert {"ok", "capped"} <= set(runs["runstatus"])


def test_it_continues_after_an_interruption_with_a_larger_budget_and_with_none(tmp_path, monkeypatch):
    path = write_shell_portfolio(tmp_path, 6, cutoff=0.2)
    save = Log.save

    def interrupted(log, piece, run, transcript):
        save(log, piece, run, transcript)
        if len(log.attempts) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Log, "save", interrupted)
        asel.collect(path, tmp_path / "s", budget=0.6)
    before = attempts(tmp_path)
    assert len(before) == 3
    # No budget comes last, with room for every run.
    for budget, most in ((0.6, 0.6), (1.0, 1.0), (None, 2.4)):
        scenario = asel.collect(path, tmp_path / "s", budget=budget)
        table = assert_paid_once_within(tmp_path, most)
        assert len(table) > len(before) and table[: len(before)].equals(before)
        assert scenario.is_partial == (budget is not None)
        before = table
    assert Counter(scenario.runs["runstatus"]) == {"ok": 6, "timeout": 6}
    assert not asel.collect(path, tmp_path / "s", budget="1h").is_partial
    assert attempts(tmp_path).equals(before)


def test_attempts_of_a_solver_that_has_changed_still_count(tmp_path):
    path = write_shell_portfolio(tmp_path, 12, cutoff=0.1)
    asel.collect(path, tmp_path / "s", budget=0.6)
    before = len(attempts(tmp_path))
    edit(tmp_path / "shell.sh", "exit 0", "exit 0 # mended")
    asel.collect(path, tmp_path / "s", budget=0.9)
    table = attempts(tmp_path)
    assert len(table) > before and table["seconds"].sum() <= 0.9


def test_runs_that_overshoot_get_a_larger_reserve(tmp_path, monkeypatch):
    reserves = []
    plan = _spending.plan

    def watched(*arguments, overshoot, shortest):
        reserves.append(overshoot)
        return plan(*arguments, overshoot=overshoot, shortest=shortest)

    monkeypatch.setattr(_spending, "plan", watched)
    monkeypatch.setattr(_spending, "_LEAST_RESERVE", 1e-6)
    asel.collect(write_shell_portfolio(tmp_path, 12), tmp_path / "s", budget=0.6)
    table = attempts(tmp_path)
    assert reserves[0] < reserves[-1] == pytest.approx(2 * (table["seconds"] - table["limit"]).max())


@pytest.mark.slow
def test_it_stays_within_the_budget_on_a_cluster(tmp_path):
    from distributed import LocalCluster

    local = {"processes": False, "protocol": "tcp", "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        asel.collect(write_shell_portfolio(tmp_path, 12), tmp_path / "s", budget=1, scheduler=cluster)
    assert_paid_once_within(tmp_path, 1)


@pytest.mark.parametrize(
    ("budget", "leader"), [(0.01, "no single best yet"), (0.7, "single best so far is odd")]
)
def test_a_budget_too_small_to_learn_from_says_so(tmp_path, budget, leader):
    path = write_shell_portfolio(tmp_path, 8, cutoff=0.1, step=2, first=1)
    with pytest.warns(asel.AselWarning, match=f"too small.*{leader}"):
        asel.collect(path, tmp_path / "s", budget=budget)
    assert attempts(tmp_path)["seconds"].sum() <= budget
    assert json.loads((tmp_path / "s/collection.json").read_text())["seconds"]["features"] > 0


def test_a_combination_that_always_crashes_leaves_the_plan(tmp_path):
    path = write_portfolio(tmp_path, {"s": solver("{how}", options={"how": ["a", "crash"]})}, 5, patience=2)
    with pytest.warns(asel.AselWarning, match="Left out"):
        scenario = asel.collect(path, tmp_path / "s", budget="1m")
    assert scenario.algorithms == ("s(how=a)",)
    assert Counter(attempts(tmp_path)["status"]) == {"ok": 5, "crash": 2}


@pytest.mark.parametrize(
    ("budget", "solver_keys", "settings", "message"),
    [
        ("10%", {}, {}, "A share is for replays"),
        ("soon", {}, {}, "A budget is CPU time"),
        ("1h", {"quality": "o (.)"}, {}, "--budget works with runtimes"),
        ("1h", {}, {"repetitions": 2}, "line 3: --budget measures each run once"),
    ],
)
def test_what_cannot_work_is_refused(cli, tmp_path, budget, solver_keys, settings, message):
    path = write_portfolio(tmp_path, {"a": solver("a", **solver_keys)}, **settings)
    run = cli("collect", path, "--out", tmp_path / "s", "--budget", budget)
    assert (run.status, message in run.err, (tmp_path / "s").exists()) == (2, True, False), run.err


def test_a_scenario_in_place_of_the_portfolio_file_is_replayed(cli, tmp_path):
    run = cli("collect", "sparse-solvers", "--out", tmp_path / "s")
    assert (run.status, "--budget 10% to replay" in run.err) == (2, True)
    run = cli("collect", "sparse-solvers", "--out", tmp_path / "s", "--budget", "10%", "--seed", 3)
    assert (run.status, "single best so far" in run.out) == (0, True), run.err
    again = asel.collect(asel.read_scenario("sparse-solvers"), tmp_path / "t", budget="10%", seed=3)
    assert again.is_partial and again.runs.equals(asel.read_scenario(tmp_path / "s").runs)


def test_a_replay_without_a_success_names_no_single_best_and_keeps_its_seed(cli, tmp_path):
    run = cli("collect", "sparse-solvers", "--out", tmp_path / "s", "--budget", "0.000000001", "--seed", 3)
    assert "no single best yet" in run.err and "so far" not in run.out + run.err
    assert "asel fit" not in run.out and "--seed 3 --budget TOTAL" in run.out
    run = cli("collect", "sparse-solvers", "--out", tmp_path / "s", "--budget", "1%")
    assert (run.status, "Continue it with --seed 3" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("cutoff = 0.2", "a cutoff of 0.1"), ("cutoff = 0.1\nmemory = '900M'", "another memory")],
)
def test_a_budget_is_not_continued_under_limits_that_would_lose_its_runs(tmp_path, setting, cause):
    path = write_shell_portfolio(tmp_path, 3, cutoff=0.1)
    asel.collect(path, tmp_path / "s", budget=0.4)
    before = {each: each.read_bytes() for each in (tmp_path / "s").glob("*.*")}
    edit(path, "cutoff = 0.1", setting)
    with pytest.raises(asel.InputError, match=f"were made with {cause}"):
        asel.collect(path, tmp_path / "s", budget=1)
    assert {each: each.read_bytes() for each in before} == before
