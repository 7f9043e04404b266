"""A process that runs one command at a time for `solve`, and that can be asked to stop it early."""

import os
import signal
from contextlib import suppress

from asel.common import is_command_line
from asel.jobs import Server
from asel.solvers._command import Command
from asel.solvers._judging import Run
from asel.solvers._run import run_command
from asel.solvers._tree import Limits, become_watcher

# What the watching process is asked to call.
__all__ = ["Core", "prepare_watcher", "run_command"]


def prepare_watcher() -> int:
    """In the watching process. Returns its pid."""
    become_watcher()
    # A batch system signals all processes of a job at once, and the solution so far must outlive that.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGUSR1))
    return os.getpid()


class Core:
    """It serves one instance after another. `seconds` is the CPU time that it has left for the present one."""

    def __init__(self) -> None:
        self._server = Server("The process that watches a solver", __name__)
        if is_command_line():
            self._server.fork()
        self._pid: int | None = None
        self._is_busy = False
        self.seconds = 0.0

    def run(self, command: Command, instance: object, limits: Limits, spool: str) -> Run:
        if self._pid is None or not self._server.running:
            self._pid = self._server.call("prepare_watcher")
        self._is_busy = True
        try:
            return self._server.call("run_command", command, instance, 1, limits, spool)
        finally:
            self._is_busy = False

    def interrupt(self) -> None:
        """End the run as at its time limit. One that is only just starting misses this, so ask again."""
        if self._is_busy and self._pid:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGUSR1)

    def kill(self) -> None:
        self._server.kill()

    def close(self) -> None:
        self._server.close()
