"""A process that runs one command at a time for `solve`, and that can be asked to stop it early."""

import signal

from asel.common import is_command_line
from asel.jobs import Server
from asel.solvers._command import Command
from asel.solvers._judging import Run
from asel.solvers._run import run_command
from asel.solvers._tree import Limits

_SEED = 1


def watched_run(command: Command, instance: object, limits: Limits, spool: str) -> Run:
    """In the watching process."""
    # A batch system signals all processes of a job at once, and the solution so far must outlive that.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGUSR1))
    return run_command(command, instance, _SEED, limits, spool)


class Core(Server):
    """It serves one instance after another. `seconds` is the CPU time that it has left for the present one."""

    def __init__(self) -> None:
        super().__init__("The process that watches a solver", __name__)
        if is_command_line():
            self.fork()
        self.seconds = 0.0

    def run(self, command: Command, instance: object, limits: Limits, spool: str) -> Run:
        return self.call("watched_run", command, instance, limits, spool)
