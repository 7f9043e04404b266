"""CPU time, cores, and what is left after asel is killed."""

import os
import signal
import sys

import psutil
import pytest

import asel
from asel.jobs import Server
from asel.solvers import _cores
from asel.solvers._command import Command
from asel.solvers._tree import Limits
from tests.solvers.portfolios import eventually, launched, write_portfolio

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux pins and guards.")


def test_children_count_although_their_parent_ignores_them(tmp_path):
    def parent(_):
        import contextlib
        import time

        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(3):
            if not os.fork():
                while time.process_time() < 0.15:
                    pass
                os._exit(0)
            with contextlib.suppress(ChildProcessError):
                os.wait()

    watcher = Server("The watcher", "asel.solvers._run")
    run = watcher.call("run_command", Command((), str(tmp_path), function=parent), "", 1, Limits(5, 60))
    watcher.close()
    assert 0.25 < run.seconds < 0.6


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Three cores of two threads, of which the CPUs 0, 3 and 4 may be used. Yields the present mask."""
    for cpu in range(6):
        (tmp_path / f"cpu{cpu}/topology").mkdir(parents=True)
        (tmp_path / f"cpu{cpu}/topology/thread_siblings_list").write_text(f"{cpu % 3},{cpu % 3 + 3}\n")
    masks = [{0, 3, 4}]
    monkeypatch.setattr(_cores, "_CPUS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: masks[0])
    monkeypatch.setattr(os, "sched_setaffinity", lambda _, cpus: masks.append(cpus))
    return masks


def test_runs_get_separate_physical_cores_within_the_mask(machine):
    with _cores.own_cores(1), _cores.own_cores(1), _cores.own_cores(1):
        assert sorted(map(sorted, machine[1:])) == [[0, 3], [4]]
    assert machine[-1] == {0, 3, 4}
    del machine[1:]
    with _cores.own_cores(2):
        assert machine[1:] == [{0, 3, 4}]


@pytest.mark.skipif(len(_cores.physical_cores()) < 2, reason="It needs two cores.")
def test_pinning_can_be_switched_off(tmp_path):
    solvers = {"a": {"command": "sh -c 'unset OMP_NUM_THREADS; nproc' {instance}", "quality": r"\d+"}}
    path = write_portfolio(tmp_path, solvers, pin=False)
    assert set(asel.collect(path, tmp_path / "s", jobs=2).runs["quality"]) == {len(os.sched_getaffinity(0))}


def test_no_solver_is_left_when_asel_and_its_worker_are_killed_together(tmp_path):
    script = (
        "setsid sleep 60 & a=$!; env -i sleep 60 & echo $PPID $$ $a $! > pids.new; mv pids.new pids; wait"
    )
    path = write_portfolio(tmp_path, {"a": {"command": f"sh -c '{script}' {{instance}}"}}, cutoff=100)
    process = launched("collect", path, "--out", tmp_path / "s")
    eventually((tmp_path / "pids").exists)
    worker, *solvers = (psutil.Process(int(pid)) for pid in (tmp_path / "pids").read_text().split())
    worker.suspend()
    process.kill()
    worker.kill()
    process.wait()
    _, alive = psutil.wait_procs(solvers, timeout=10)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
