"""`solve` in a solver's place: its file, its signals, its exit codes, and many instances."""

import io
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import psutil
import pytest
import tomli_w

import asel
from asel.solvers import PortfolioSolver, PythonPortfolio
from tests.helpers.fitted import selector
from tests.solvers.portfolios import eventually

WRITES = 'echo "$0 on $(cat "$1")" > "$2"; echo "o 5"; echo "said $0"'
CRASHES = 'echo rubbish > "$2"; echo "no licence for $0" >&2; exit 3'
SPINS = "while :; do :; done"
IMPROVES = """trap 'echo best > "$2"; echo "o 1"; exit 1' TERM; echo "o 9"; : > began; """ + SPINS
QUALITY = r"^o (\d+)"
TWO_CORES = [[("a", None)], [("b", None)]]


def arguments(folder, scripts, schedule=None, step="""echo '{"size": 1}'""", quality=None, **settings):
    """Shell scripts as solvers, which get their name, the instance and the output file."""
    solvers = {}
    for name, script in zip("abc", scripts, strict=False):
        (folder / f"{name}.sh").write_text(script)
        solvers[name] = {"command": f"sh -c '. ./$0.sh' {name} {{instance}} {{output}}"}
        solvers[name] |= {"quality": quality} if quality else {}
    (folder / "step.sh").write_text(step)
    features = {"size": {"command": "sh step.sh {instance}"}}
    content = {"instances": "*.in", "cutoff": 30, **settings, "solvers": solvers, "features": features}
    (folder / "p.toml").write_text(tomli_w.dumps(content))
    selector(schedule, names=tuple(solvers)).save(folder / "s.asel")
    for name in "xy":
        (folder / f"{name}.in").write_text(name)
    return folder / "p.toml", folder / "s.asel"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files, which every test must leave empty."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.chdir(tmp_path)
    yield folder
    assert not list(folder.iterdir())


@contextmanager
def running(*given):
    command = [sys.executable, "-m", "asel", "solve", *given]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_file_is_the_winners(cli, tmp_path):
    run = cli("solve", *arguments(tmp_path, [CRASHES, WRITES]), "x.in", "--output", "new/x.sol")
    assert (run.status, run.out, run.err) == (0, "o 5\nsaid b\n", "")
    assert [path.read_text() for path in (tmp_path / "new").iterdir()] == ["b on x\n"]


def test_if_all_fail_it_says_why_and_leaves_no_file(cli, tmp_path):
    (tmp_path / "x.sol").write_text("of an earlier run")
    run = cli("solve", *arguments(tmp_path, [CRASHES, CRASHES]), "x.in", "--output", "x.sol")
    assert (run.status, run.out, (tmp_path / "x.sol").exists()) == (125, "", False)
    assert all(text in run.err for text in ("the code 3", "no licence for a", "no licence for b"))


def test_a_reserve_that_was_cut_short_gets_the_rest(cli, tmp_path):
    slow_at_first = f"[ -e tried ] || {{ : > tried; {SPINS}; }}; {WRITES}"
    given = arguments(tmp_path, [CRASHES, CRASHES, slow_at_first], [("a", 0.1), ("b", None)])
    assert cli("solve", *given, "x.in").out == "o 5\nsaid c\n"


@pytest.mark.parametrize(
    "output", ["x.in", "p.toml", "s.asel", "step.sh", "link", "scratch", "pipe", "x.in/sol", ""]
)
def test_a_file_that_cannot_take_the_result_is_refused_first(cli, tmp_path, output):
    given = arguments(tmp_path, [f": > began; {WRITES}"])
    (tmp_path / "link").symlink_to("x.in")
    os.mkfifo(tmp_path / "pipe")
    before = set(tmp_path.iterdir())
    run = cli("solve", *given, "x.in", "--output", output)
    assert (run.status, run.err[:6], set(tmp_path.iterdir())) == (2, "error:", before)


def test_an_output_needs_a_command_that_writes_one(cli, tmp_path):
    portfolio, fitted = arguments(tmp_path, [WRITES])
    portfolio.write_text(portfolio.read_text().replace(" {output}", ""))
    run = cli("solve", portfolio, fitted, "x.in", "--output", "y.in")
    assert (run.status, "Put {output} into" in run.err, (tmp_path / "y.in").exists()) == (2, True, True)


def test_a_solver_that_is_stopped_at_the_cutoff_delivers(cli, tmp_path):
    given = arguments(tmp_path, [IMPROVES], quality=QUALITY, cutoff=0.1, grace=10)
    run = cli("solve", *given, "x.in", "--output", "x.sol")
    assert (run.status, run.out, (tmp_path / "x.sol").read_text()) == (0, "o 9\no 1\n", "best\n")


def test_time_settles_a_tie_in_quality(cli, tmp_path):
    dear = f"i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done; {WRITES}; : > done"
    cheap_but_later = f"until [ -e done ]; do sleep 0.3; done; sleep 0.1; {WRITES}"
    given = arguments(tmp_path, [dear, cheap_but_later], TWO_CORES, quality=QUALITY)
    assert cli("solve", *given, "x.in").out == "o 5\nsaid b\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_brings_the_best_so_far(tmp_path, number):
    given = arguments(tmp_path, [WRITES, IMPROVES], TWO_CORES, quality=QUALITY, grace=10)
    with running(*given, "x.in", "--output", "x.sol") as process:
        eventually((tmp_path / "began").exists)
        process.send_signal(number)
        assert (process.stdout.read(), process.wait()) == ("o 9\no 1\n", 0)
    assert (tmp_path / "x.sol").read_text() == "best\n"


def test_a_signal_to_the_whole_job_does_so_too(tmp_path):
    with running(*arguments(tmp_path, [IMPROVES], quality=QUALITY, grace=10), "x.in") as process:
        eventually((tmp_path / "began").exists)
        for each in [process, *psutil.Process(process.pid).children()]:
            each.send_signal(signal.SIGTERM)
        assert (process.stdout.read(), process.wait()) == ("o 9\no 1\n", 0)


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_before_any_answer_leaves_nothing(tmp_path, scratch, number, code):
    with running(*arguments(tmp_path, [IMPROVES, WRITES]), "x.in", "--output", "x.sol") as process:
        eventually((tmp_path / "began").exists)
        assert list(scratch.iterdir())
        process.send_signal(number)
        assert (process.stdout.read(), process.wait()) == ("", code)
    eventually(lambda: not list(scratch.iterdir()))
    assert not (tmp_path / "x.sol").exists()


def test_the_start_counts_against_the_cutoff_of_one_instance_alone(tmp_path):
    given = arguments(tmp_path, [WRITES], cutoff=0.05, wall=60)
    with running(*given, "x.in") as process:
        assert process.wait() == 124
    with running(*given, "-") as process:
        # Each answer comes before the next path is given.
        for name in ("x.in", "y.in"):
            print(name, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["algorithm"] == "a"
        process.terminate()
        assert process.wait() == 143


def test_many_instances_get_a_line_and_a_file_each(cli, tmp_path, monkeypatch):
    given = arguments(tmp_path, [WRITES])
    (tmp_path / "x.other").write_text("another")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"absent\r\n\r\nx.other\ny.in")))
    run = cli("solve", *given, "x.in", "-", "--output", "{stem}.sol")
    lines = [json.loads(line) for line in run.out.splitlines()]
    codes = {line["instance"]: line["code"] for line in lines}
    assert (run.status, codes) == (2, {"x.in": 0, "absent": 2, "x.other": 2, "y.in": 0})
    assert (lines[3]["stdout"], lines[3]["output"]) == ("o 5\nsaid a\n", str(tmp_path / "y.sol"))
    assert [(tmp_path / f"{name}.sol").read_text() for name in "xy"] == ["a on x\n", "a on y\n"]
    assert "{stem}" in cli("solve", *given, "x.in", "y.in", "--output", "one.sol").err


def test_a_solver_keeps_its_watchers_and_forgets_the_last_instance(tmp_path):
    by_instance = (
        f'echo $PPID >> watchers; [ "$0$(cat "$1")" = ax ] || [ "$0$(cat "$1")" = by ] || sleep 60; {WRITES}'
    )
    with PortfolioSolver(*arguments(tmp_path, [by_instance] * 2, TWO_CORES)) as solver:
        assert [solver.solve(f"{name}.in").algorithm for name in "xyxy"] == list("abab")
        solver.stop()
        assert solver.solve("x.in").code == 143
    watchers = set((tmp_path / "watchers").read_text().split())
    assert len(watchers) == 2
    assert not any(psutil.pid_exists(int(pid)) for pid in watchers)


def test_a_step_that_never_ends_takes_only_its_own_time(cli, tmp_path):
    run = cli("solve", *arguments(tmp_path, [WRITES], step=SPINS, cutoff=0.4), "x.in")
    assert (run.status, "The step size failed" in run.err) == (0, True)


def test_a_step_that_ends_well_with_rubbish_is_refused(tmp_path):
    with pytest.raises(asel.InputError, match=r"(?s)step size ended well.*size=1"):
        asel.solve(*arguments(tmp_path, [WRITES], step="echo size=1"), "x.in")


def test_a_functions_value_comes_back():
    solvers = {"a": lambda values: {"inverse": 1 / values[0]}, "b": lambda values: sorted(values)}
    portfolio = PythonPortfolio(solvers, features={"size": lambda values: {"size": len(values)}}, cutoff=30)
    with PortfolioSolver(portfolio, selector(None, names=("a", "b"))) as solver:
        first, second, third = map(solver.solve, ([4, 1], [0, -1], None))
        with pytest.raises(asel.InputError, match="`value`"):
            solver.solve([1], output="x.sol")
    assert (first.value, second.value, third.value) == ({"inverse": 0.25}, [-1, 0], None)
    assert (third.code, "ZeroDivisionError" in second.failures["a"]) == (125, True)
