"""Whether a command was killed while it wrote its {output}."""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from asel.solvers._processes import Tree, descendants, has_signal_in

# A process halts only when it next gets a core.
_LONGEST_HALTING, _LOOK_AGAIN_AFTER = 0.5, 0.002
_RUNNING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() in _RUNNING
    return False


def _halt(tree: Tree) -> None:
    tree.send(signal.SIGSTOP)
    deadline = time.monotonic() + _LONGEST_HALTING
    while any(map(_is_running, descendants())) and time.monotonic() < deadline:
        time.sleep(_LOOK_AGAIN_AFTER)


class OutputFile:
    """Only Linux tells how a file is open. Without a `path`, there is nothing to watch."""

    def __init__(self, path: Path | None) -> None:
        self._path = path.resolve() if path and sys.platform == "linux" else None
        self._stamp_when_cut: tuple[int, int] | None = None

    def _stamp(self) -> tuple[int, int] | None:
        if self._path is None or not self._path.is_file():
            return None
        status = self._path.stat()
        return status.st_mtime_ns, status.st_size

    def _writers_survive(self, number: signal.Signals) -> list[bool]:
        """For each process that has the file open for writing, whether it catches or ignores the signal."""
        survive = []
        for process in descendants():
            with suppress(psutil.Error, OSError):
                modes = [file.mode for file in process.open_files() if file.path == str(self._path)]
                if set(modes) - {"r"}:
                    survive.append(has_signal_in(process.pid, number, "SigCgt", "SigIgn"))
        return survive

    def send(self, tree: Tree, number: signal.Signals) -> None:
        """Signals all processes, and notes if that ends the file's writers."""
        if self._path is None:
            tree.send(number)
            return
        # None may open the file between the look and the signal.
        _halt(tree)
        survive = self._writers_survive(number)
        if survive and not any(survive):
            self._stamp_when_cut = self._stamp()
        tree.send(number)
        tree.send(signal.SIGCONT)

    @property
    def is_unfinished(self) -> bool:
        """Not if another process has written it anew since."""
        return self._stamp_when_cut is not None and self._stamp_when_cut == self._stamp()
