"""A child process with a pipe each way, and how it is ended."""

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import psutil


def kill_tree(leader: int) -> None:
    """End a child and all that it started: its descendants, and the orphans that are left in its session."""
    with suppress(psutil.Error):
        process = psutil.Process(leader)
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                if each.pid != os.getpid():
                    each.kill()
    if os.name != "posix":
        return
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader and pid != os.getpid():
                os.kill(pid, signal.SIGKILL)


@dataclass
class Child:
    """A process of `subprocess` or of `multiprocessing`. `poll` gives its exit status, and `join` waits for it."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    poll: Callable[[], int | None]
    join: Callable[[], object]
    # Once the status has been collected, another process may get the pid.
    status: int | None = None

    def is_running(self) -> bool:
        self.status = self.poll()
        return self.status is None

    def wait(self) -> int | None:
        self.join()
        self.status = self.poll()
        return self.status

    def kill(self) -> None:
        if self.status is None:
            kill_tree(self.pid)

    def close(self) -> None:
        with suppress(OSError):
            self.requests.close()
        self.replies.close()
        self.wait()
