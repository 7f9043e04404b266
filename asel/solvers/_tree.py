"""One command under limits that hold for all its processes together.

This runs in a child of asel's that has no other children. On Linux it adopts the command's orphans, so that nothing
escapes the sums or the end. If asel dies, that child ends them all.
"""

import ctypes
import math
import os
import select
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from asel.jobs import users_environment
from asel.solvers._output import Output

_SET_CHILD_SUBREAPER = 36
_SHORTEST_WAIT, _LONGEST_WAIT = 0.005, 0.05
# By SIGTERM, directly or as a shell reports it.
_TERMINATED, _GRACE = (-15, 143), 0.3


class Limits(NamedTuple):
    cpu: float
    wall: float
    memory: float = math.inf


class Ending(NamedTuple):
    """`exceeded` is "cpu", "wall" or "memory", if the command was stopped."""

    code: int
    seconds: float
    exceeded: str | None


class _Tree:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._reaped_seconds = 0.0
        self.seconds = 0.0
        self.memory = 0

    def reap(self, wait: bool = False) -> bool:
        """Whether any child is left."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, 0 if wait else os.WNOHANG)
            except ChildProcessError:
                return False
            if pid:
                self._reaped_seconds += usage.ru_utime + usage.ru_stime
                self.seconds = max(self.seconds, self._reaped_seconds)
            if pid == self._process.pid:
                self._process.returncode = os.waitstatus_to_exitcode(status)
            if wait or not pid:
                return True

    def measure(self) -> None:
        """Parents come first, so a child that is reaped meanwhile is missed for now, and never counted twice."""
        seconds, self.memory = self._reaped_seconds, 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
                self.memory += process.memory_info().rss
        self.seconds = max(self.seconds, seconds)

    def count_shared_memory_once(self) -> None:
        """This takes too long to do at every look. Only Linux can tell."""
        self.memory = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                self.memory += process.memory_full_info().pss

    def end(self) -> None:
        while self.reap():
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            self.reap(wait=True)


def _read(outputs: dict[int, Output], seconds: float) -> bool:
    """Whether a stream had anything. One that has ended leaves `outputs`."""
    ready = select.select(list(outputs), [], [], seconds if outputs else min(seconds, 0.001))[0]
    for stream in ready:
        chunk = os.read(stream, 65536)
        (outputs[stream] if chunk else outputs.pop(stream)).add(chunk)
    return bool(ready)


def _watch(
    process: subprocess.Popen[bytes], tree: _Tree, outputs: dict[int, Output], limits: Limits
) -> str | None:
    start = time.monotonic()
    next_look = start + min(limits.cpu, 4 * _SHORTEST_WAIT)
    while process.returncode is None:
        now = time.monotonic()
        if now >= next_look:
            before = time.process_time()
            tree.measure()
            if tree.memory > limits.memory and sys.platform == "linux":
                tree.count_shared_memory_once()
            for name, value in (("memory", tree.memory), ("cpu", tree.seconds), ("wall", now - start)):
                if value > getattr(limits, name):
                    return name
            # Looking takes longer on a machine with many processes, and must not take a core of its own.
            least = max(_SHORTEST_WAIT, 5 * (time.process_time() - before))
            busy_cores = max(1.0, tree.seconds / (now - start))
            until_limit = (limits.cpu - tree.seconds) / busy_cores
            next_look = now + max(least, min(_LONGEST_WAIT, until_limit / 2))
        _read(outputs, max(0, next_look - now))
        tree.reap()
    return None


def run_tree(words: Sequence[str], folder: str, limits: Limits, out: Output, err: Output) -> Ending:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    streams: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # In a group of its own, since wrappers clean up with `kill 0`.
    with subprocess.Popen(words, cwd=folder, env=users_environment(), process_group=0, **streams) as process:
        assert process.stdout and process.stderr
        if sys.platform == "linux":
            import resource

            # The last resort, should this process be killed along with asel.
            with suppress(OSError, ValueError):
                resource.prlimit(process.pid, resource.RLIMIT_CPU, (math.ceil(limits.cpu) + 1,) * 2)
        tree, outputs = _Tree(process), {process.stdout.fileno(): out, process.stderr.fileno(): err}
        try:
            exceeded = _watch(process, tree, outputs, limits)
        finally:
            tree.end()
        while outputs and _read(outputs, 0):
            pass
    if not exceeded and process.returncode in _TERMINATED:
        # A batch system that cancels a job ends this process next, and then the run must not count as a crash.
        time.sleep(_GRACE)
    return Ending(
        process.returncode, tree.seconds, exceeded or ("cpu" if tree.seconds > limits.cpu else None)
    )
