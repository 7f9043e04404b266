"""All descendants of this process: their CPU time, their memory and their end."""

import os
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def _own_seconds(pid: int) -> float:
    """From Linux's clock for that process, which is finer than the hundredths that psutil reads."""
    return time.clock_gettime((~pid << 3) | 2)


def has_signal_in(pid: int, number: signal.Signals, *masks: str) -> bool:
    """Linux lists the signals that a process ignores as SigIgn, and those that it catches as SigCgt."""
    status = Path(f"/proc/{pid}/status").read_text(errors="replace")
    found = re.findall(rf"(?:{'|'.join(masks)}):\s*(\w+)", status)
    return any(int(mask, 16) >> (number - 1) & 1 for mask in found)


def descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


class Tree:
    """A process that ends passes its time on to its parent, unless that ignores SIGCHLD.

    So `seconds` is the greater of two sums, neither of which can be too high: what was passed on or is still held,
    and what each process had used itself when it was last seen.

    Attributes:
        code: The exit code of the root, once it has ended.
        loses_time: Whether a process ignores SIGCHLD, so that what its children use between two looks may be lost.
    """

    def __init__(self, root: int) -> None:
        self._root = root
        self._reaped_seconds = 0.0
        self._last_seen: dict[psutil.Process, float] = {}
        self.loses_time = False
        self.code: int | None = None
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
            if pid == self._root:
                self.code = os.waitstatus_to_exitcode(status)
            if wait or not pid:
                return True

    def _note(self, process: psutil.Process) -> None:
        self._last_seen[process] = _own_seconds(process.pid)
        self.loses_time = self.loses_time or has_signal_in(process.pid, signal.SIGCHLD, "SigIgn")

    def measure(self) -> None:
        """Parents come first, so a child that is reaped meanwhile is missed for now, and never counted twice."""
        seconds, self.memory = self._reaped_seconds, 0
        for process in descendants():
            with suppress(psutil.Error, OSError):
                if sys.platform == "linux":
                    self._note(process)
                seconds += sum(process.cpu_times()[:4])
                self.memory += process.memory_info().rss
        self.seconds = max(self.seconds, seconds, sum(self._last_seen.values()))

    def count_shared_memory_once(self) -> None:
        """This takes too long to do at every look. Only Linux can tell."""
        self.memory = 0
        for process in descendants():
            with suppress(psutil.Error):
                self.memory += process.memory_full_info().pss

    def send(self, number: signal.Signals) -> None:
        for process in descendants():
            with suppress(psutil.Error):
                process.send_signal(number)

    def end(self) -> None:
        while self.reap():
            self.send(signal.SIGKILL)
            self.reap(wait=True)
