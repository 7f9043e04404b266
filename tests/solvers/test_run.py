"""Single runs: placeholders, the output file, grace, functions and steps."""

import os
import shlex
import sys
import threading
import time
from pathlib import Path

import pytest

import asel
from asel.jobs import Server
from asel.solvers._command import Command
from asel.solvers._function import returned_value
from asel.solvers._pieces import pieces_of
from asel.solvers._portfolio import read_portfolio
from asel.solvers._tree import Limits
from tests.solvers.portfolios import eventually, write_portfolio

SPIN = "while :; do :; done"


@pytest.fixture(scope="module")
def watcher():
    server = Server("The watcher", "asel.solvers._run")
    yield server
    server.close()


@pytest.fixture
def run(watcher, tmp_path):
    def run(script, cpu=5, wall=30, grace=0, spool=None, **more):
        if callable(script):
            command = Command((), str(tmp_path), function=script, **more)
        else:
            command = Command(("sh", "-c", script), str(tmp_path), **more)
        return watcher.call("run_command", command, "/x/a.cnf", 1, Limits(cpu, wall, grace=grace), spool)

    return run


def sh(script, **more):
    return {"command": f"sh -c {shlex.quote(script)} {{instance}}", **more}


def test_placeholders_are_filled_once_and_braces_can_be_text():
    words = ("{dir}/{stem}", "-t={cutoff}", "{output}", "{{dir}}", "${dir}", "{'a': {'b': 1}}")
    filled = Command(words, ".").filled("/x/{seed}.v1.mps.GZ", 1, 0.25, "OUT")
    assert filled == ["/x/{seed}.v1", "-t=0.25", "OUT", "{dir}", "${dir}", "{'a': {'b': 1}}"]
    assert Command(("{cutoff}",), ".", whole_cutoff=True).filled("a", 1, 9.2) == ["10"]


def test_an_unknown_placeholder_is_refused(tmp_path):
    with pytest.raises(asel.InputError, match=r"line 5: Unknown placeholder 'print'.*write \{\{print\}\}"):
        read_portfolio(write_portfolio(tmp_path, {"a": {"command": "awk {print} {instance}"}}))


@pytest.mark.parametrize("word", ["{dir}/*.mzn", "--model={dir}/m.mzn", "'cat {dir}/m.mzn'", "{dir}"])
def test_a_model_beside_the_instance_is_part_of_the_run(tmp_path, word):
    path = write_portfolio(tmp_path, {"a": {"command": f"echo {word} {{instance}}"}})

    def key():
        return [each.key for each in pieces_of(read_portfolio(path), ["in/0.json"]) if not each.is_step]

    (tmp_path / "in/m.mzn").write_text("old")
    before = key()
    (tmp_path / "in/7.json").write_text("another instance")
    assert key() == before
    (tmp_path / "in/m.mzn").write_text("new")
    assert key() != before


def test_a_pattern_in_a_command_must_match_one_file(tmp_path):
    folder = tmp_path / "[a]"
    folder.mkdir()
    command = Command(("--model={dir}/*.mzn",), ".")
    (folder / "m.mzn").touch()
    assert command.filled(str(folder / "1.dzn"), 1) == [f"--model={folder}/m.mzn"]
    (folder / "n.mzn").touch()
    with pytest.raises(asel.InputError, match=r"must match one file.*m\.mzn, n\.mzn"):
        command.filled(str(folder / "1.dzn"), 1)


def test_the_output_file_is_fresh_required_and_searched(run, tmp_path):
    spool = str(tmp_path / "spool")
    assert run("printf 'a\\ro 7\\rb' > {output}", spool=spool, answer=r"^o (\d+)$").answer == "7"
    assert Path(f"{spool}.output").exists()
    assert run("true {output}", spool=spool).status == "crash"
    assert run("echo o 1; echo o 2 > {output}", answer=r"^o (\d+)").answer == "1"
    scratch = run("echo {output} | tee {output}", answer="(.+)").answer
    assert not Path(scratch).parent.exists()


@pytest.mark.parametrize("code", [0, 1])
def test_a_solver_that_stops_by_the_clock_without_its_cpu_time_is_starved(run, code):
    ended = run(f"sleep {{cutoff}}; echo o 3; exit {code}", cpu=0.1, quality=r"o (\d)")
    assert (ended.status, ended.quality) == ("starved", 3)


def test_grace_lets_a_wrapped_solver_speak_and_never_makes_a_success(run):
    wrapped = f"""sh -c 'trap "sleep 0.05; echo o 4; exit 0" TERM; {SPIN}'; true"""
    ended = run(wrapped, cpu=0.05, grace=5, quality=r"o (\d)")
    assert (ended.status, ended.quality) == ("timeout", 4)
    assert run(f"trap 'exit 0' TERM; {SPIN}", cpu=0.05, grace=5).status == "timeout"
    assert run(f"trap '' TERM; {SPIN}", cpu=0.05, grace=0.05).code == -9


def test_a_request_stops_a_run_and_is_ignored_between_runs(run, watcher, tmp_path):
    def ask():
        eventually((tmp_path / "ready").exists)
        watcher.ask_to_stop()

    threading.Thread(target=ask).start()
    ended = run("trap 'echo o 5; exit' TERM; sleep 20 & touch ready; wait", grace=5, quality=r"o (\d)")
    assert (ended.status, ended.quality) == ("timeout", 5)
    watcher.ask_to_stop()
    time.sleep(0.05)
    assert watcher.running and run("sleep 0.1").status == "ok"


def test_a_function_runs_under_the_limits_and_its_value_comes_back(run, tmp_path):
    spool = str(tmp_path / "spool")
    assert run(lambda instance, seed: [instance, seed], spool=spool).status == "ok"
    assert returned_value(Path(f"{spool}.output")) == ["/x/a.cnf", 1]
    assert run(lambda _: sum(range(10**12)), cpu=0.05).status == "timeout"
    assert "ZeroDivisionError" in run(lambda _: 1 / 0).output
    assert run(lambda _: sys.exit(0)).status == run(lambda _: os._exit(0)).status == "crash"
    assert run(lambda path: {"n": len(path)}, is_step=True).features == {"n": 8}


@pytest.mark.parametrize("printed", ["{'a': 1}", 'found {"a": 1}', "[]", '{"a": 1, "a": 2}', ""])
@pytest.mark.parametrize("as_printed", [False, True])
def test_a_malformed_step_differs_from_one_that_crashed(run, printed, as_printed):
    script = f"echo {shlex.quote(printed)}"
    malformed = run(script, is_step=True, as_printed=as_printed)
    crashed = run(f"{script}; exit 1", is_step=True, as_printed=as_printed)
    assert (malformed.status, malformed.is_malformed, crashed.is_malformed) == ("crash", True, False)


def test_a_step_has_a_limit_of_its_own(tmp_path):
    path = write_portfolio(tmp_path, {"a": sh("true")}, cutoff=100, wall=0.3)
    steps = {"spin": SPIN, "nap": "sleep 9"}
    for name, script in steps.items():
        path.write_text(
            f"""{path.read_text()}[features.{name}]\nlimit = 0.05\ncommand = "sh -c '{script}' {{instance}}"\n"""
        )
    assert read_portfolio(path).step_limits("size").cpu == 10
    scenario = asel.collect(path, tmp_path / "s")
    assert set(scenario.feature_status[list(steps)].to_numpy().ravel()) == {"timeout"}
    assert scenario.feature_costs["spin"].max() < 1


@pytest.mark.parametrize("budget", [None, 5])
@pytest.mark.parametrize("features", ["", "features = {}"])
def test_folders_as_instances_with_the_default_step_or_none(tmp_path, features, budget):
    for name in "ab":
        (tmp_path / "in" / name).mkdir(parents=True)
        (tmp_path / "in" / name / "model").write_text(name)
    (tmp_path / "p.toml").write_text(
        f'instances = "in/*/"\ncutoff = 1\n{features}\n[solvers.cat]\ncommand = "cat {{instance}}/model"\n'
    )
    scenario = asel.collect(tmp_path / "p.toml", tmp_path / "s", budget=budget)
    assert (scenario.instances, set(scenario.runs["runstatus"])) == (("in/a", "in/b"), {"ok"})
    assert bool(scenario.features.shape[1]) == (not features)
