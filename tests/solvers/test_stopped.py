"""Runs that are cut short: by their own clock on a busy machine, or in the middle of their solution file."""

import shlex

import pytest
import tomli_w

import asel
from tests.helpers.fitted import selector
from tests.solvers.portfolios import eventually, launched

# It gives up, as if it had succeeded, unless it is told more than a second. Sleeping stands for a busy machine.
BY_THE_CLOCK = 'if [ {cutoff} -gt 1 ]; then echo "s found"; else sleep 1; echo "s unknown"; fi'
SPIN = "while :; do :; done"


def portfolio(folder, script, pattern, **settings):
    for name in "xy":
        (folder / f"{name}.in").write_text(name)
    solvers = {"a": {"command": f"sh -c {shlex.quote(script)} {{instance}}", **pattern}}
    content = {"instances": "*.in", "cutoff": 1, "wall": 60, "features": {}, **settings, "solvers": solvers}
    (folder / "p.toml").write_text(tomli_w.dumps(content))
    return folder / "p.toml"


def solved(path, **more):
    content = path.read_text().replace("[features]", "[features.size]\ncommand = 'false {instance}'")
    path.write_text(content)
    with pytest.warns(match="The step size failed"):
        return asel.solve(path, selector(None, names=("a",)), path.with_name("x.in"), **more)


@pytest.mark.filterwarnings("ignore:This budget")
@pytest.mark.parametrize("budget", [None, 30])
def test_a_starved_run_is_repeated_and_paid_for(tmp_path, budget):
    path = portfolio(tmp_path, BY_THE_CLOCK, {"answer": "^s (found)"})
    scenario = asel.collect(path, tmp_path / "out", budget=budget)
    assert list(scenario.runs["runstatus"]) == ["ok", "ok"]
    if budget:
        attempts = (tmp_path / "out/attempts.csv").read_text()
        assert (attempts.count("capped") >= 2, attempts.count(",ok")) == (True, 2)


def test_a_stored_false_timeout_is_measured_again(tmp_path):
    path, log = portfolio(tmp_path, "echo {cutoff}", {}, cutoff=30), tmp_path / "out/measurements.jsonl"
    asel.collect(path, log.parent)
    log.write_text(log.read_text().replace('"ok"', '"timeout"'))
    assert list(asel.collect(path, log.parent).runs["runstatus"]) == ["ok", "ok"]


def test_solve_charges_a_starved_run_only_its_cpu_time(tmp_path):
    solution = solved(portfolio(tmp_path, BY_THE_CLOCK, {"answer": r"^s (\w+)"}))
    assert solution.stdout == b"s found\n"
    assert [status for name, status, _ in solution.runs if name == "a"] == ["starved", "ok"]


@pytest.mark.parametrize(
    ("script", "delivered"),
    [
        (": {output}", None),
        (": > {output}", None),
        ("exec 3> {output}; echo half >&3", None),
        ("trap '' TERM; exec 3> {output}; echo half >&3", None),
        ("trap '' TERM; echo whole > {output}", "whole\n"),
        ("trap 'echo rest >&3; exit' TERM; exec 3> {output}; echo half >&3", "half\nrest\n"),
    ],
)
def test_a_stopped_solver_wins_only_with_a_finished_file(tmp_path, script, delivered):
    grace = 30 if "exit" in script else 0.05
    path = portfolio(
        tmp_path, f"echo o 5; {script}; {SPIN}", {"quality": r"^o (\d)"}, cutoff=0.05, grace=grace
    )
    solution = solved(path, output=tmp_path / "x.sol")
    assert (solution.output and solution.output.read_text()) == delivered
    assert solution.code == (0 if delivered else 124)


def test_a_killed_collection_leaves_no_folder(tmp_path, monkeypatch):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    path = portfolio(tmp_path, "echo 1 > {output}; sleep 60", {})
    with launched("collect", path, "--out", tmp_path / "out") as process:
        eventually(lambda: list(temporary.rglob("output")))
        process.kill()
    eventually(lambda: not list(temporary.iterdir()))
