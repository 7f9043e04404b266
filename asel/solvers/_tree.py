"""One command under limits that hold for all its processes together.

This runs in the watcher, a child of asel's that has no other children. On Linux it adopts the command's orphans, so
that nothing escapes the sums or the end. If asel dies, the watcher ends them all.
"""

import ctypes
import math
import os
import select
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from typing import NamedTuple

from asel.solvers._guardian import guarded_variables
from asel.solvers._launch import Launch
from asel.solvers._output import Output
from asel.solvers._processes import Tree
from asel.solvers._unfinished import OutputFile

_SET_CHILD_SUBREAPER = 36
_SHORTEST_WAIT, _LONGEST_WAIT = 0.005, 0.05
# By SIGTERM, directly or as a shell reports it.
_TERMINATED = (-15, 143)
# A batch system that cancels a job ends the watcher within this time of the solver.
_CANCELLING_SECONDS = 0.3
# A solver's own clock starts later than the watcher's. One that knows its limit has this share of the grace to keep it.
_SHARE_TO_STOP_ITSELF = 0.5

_is_asked_to_stop = False


class Limits(NamedTuple):
    """`grace` is the seconds between SIGTERM and SIGKILL, on the clock or of CPU, whichever pass first."""

    cpu: float
    wall: float
    memory: float = math.inf
    grace: float = 0.0

    def shortened(self, cpu: float) -> "Limits":
        """With fewer CPU seconds, and as much less time on the clock. That keeps 2 seconds, for a slow start."""
        return self._replace(cpu=cpu, wall=max(self.wall * cpu / self.cpu, min(self.wall, 2)))


class Ending(NamedTuple):
    """`exceeded` is "cpu", "wall" or "memory" if the command passed that limit, and "request" after SIGUSR1."""

    code: int
    seconds: float
    exceeded: str | None
    elapsed: float


def _read(outputs: dict[int, Output], seconds: float) -> bool:
    """Whether a stream had anything. One that has ended leaves `outputs`."""
    ready = select.select(list(outputs), [], [], seconds if outputs else min(seconds, 0.001))[0]
    for stream in ready:
        chunk = os.read(stream, 65536)
        (outputs[stream] if chunk else outputs.pop(stream)).add(chunk)
    return bool(ready)


def _watch(tree: Tree, outputs: dict[int, Output], limits: Limits, is_ending: bool = False) -> str | None:
    """Until a limit is passed, which it names, or the command ends.

    Once it `is_ending`, all its processes are waited for, since a wrapper may go before its solver has had its say.
    """
    start, seconds_before = time.monotonic(), tree.seconds
    next_look = start + min(limits.cpu - tree.seconds, 4 * _SHORTEST_WAIT)
    while tree.reap() and (is_ending or tree.code is None):
        if _is_asked_to_stop and not is_ending:
            return "request"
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
            busy_cores = max(1.0, (tree.seconds - seconds_before) / (now - start))
            until_limit = (limits.cpu - tree.seconds) / busy_cores
            longest = _SHORTEST_WAIT if tree.loses_time else _LONGEST_WAIT
            next_look = now + max(least, min(longest, until_limit / 2))
        _read(outputs, max(0, next_look - now))
    return None


def _let_finish(
    tree: Tree, outputs: dict[int, Output], limits: Limits, file: OutputFile, stops_itself: bool
) -> None:
    def wait(seconds: float) -> None:
        _watch(tree, outputs, Limits(tree.seconds + seconds, seconds, limits.memory), is_ending=True)

    if stops_itself:
        wait(_SHARE_TO_STOP_ITSELF * limits.grace)
    file.send(tree, signal.SIGTERM)
    wait(limits.grace)


def _note_request(*_: object) -> None:
    global _is_asked_to_stop
    _is_asked_to_stop = True


def adopt_orphans(is_on: bool) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, int(is_on), 0, 0, 0)


def become_watcher() -> None:
    """Call it before each run. From then on SIGUSR1 stops the run, and between runs it does nothing."""
    global _is_asked_to_stop
    _is_asked_to_stop = False
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGUSR1, _note_request)
        # Whoever started asel may have ignored it, and then no child could be waited for.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    guarded_variables()
    adopt_orphans(True)


def _limit_in_the_kernel(pid: int, limits: Limits) -> None:
    """The last resort, should the guardian be killed too."""
    if sys.platform == "linux":
        import resource

        seconds = math.ceil(limits.cpu + (1 + _SHARE_TO_STOP_ITSELF) * limits.grace) + 1
        with suppress(OSError, ValueError):
            resource.prlimit(pid, resource.RLIMIT_CPU, (seconds, seconds))


def run_tree(
    launch: Launch, limits: Limits, out: Output, err: Output, file: OutputFile, knows_limit: bool = False
) -> Ending:
    """A command that `knows_limit` was told its CPU limit, and may stop there by itself."""
    (from_out, to_out), (from_err, to_err) = os.pipe(), os.pipe()
    outputs = {from_out: out, from_err: err}
    with ExitStack() as cleanup:
        for stream in outputs:
            cleanup.callback(os.close, stream)
        start = time.monotonic()
        try:
            root = launch(to_out, to_err)
        finally:
            os.close(to_out)
            os.close(to_err)
        tree = Tree(root)
        try:
            _limit_in_the_kernel(root, limits)
            exceeded = _watch(tree, outputs, limits)
            elapsed = time.monotonic() - start
            if limits.grace and exceeded not in (None, "memory"):
                _let_finish(tree, outputs, limits, file, knows_limit and exceeded == "cpu")
            if exceeded and tree.reap():
                file.send(tree, signal.SIGKILL)
        finally:
            tree.end()
        while outputs and _read(outputs, 0):
            pass
    assert tree.code is not None
    if not exceeded and tree.code in _TERMINATED:
        # If the job is being cancelled, this process ends next, and the run must not count as a crash.
        time.sleep(_CANCELLING_SECONDS)
    if not exceeded and tree.seconds > limits.cpu:
        exceeded = "cpu"
    return Ending(tree.code, tree.seconds, exceeded, elapsed)
