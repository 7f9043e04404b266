"""Worker processes, lent to one job at a time, so that a crash or a hang costs that job alone."""

import threading
from dataclasses import replace

from asel.common import AselError
from asel.jobs._process import CrashError, Server
from asel.jobs._worker import Job, Reply

# A crash may be the machine's doing, such as a lack of memory. One that comes every time is the job's.
_ATTEMPTS = 3
# Far longer than any import takes. It only ends one that hangs.
_LOADING_SECONDS = 600


def _new_worker() -> Server:
    return Server("The worker", "asel.jobs._worker")


def _performed(worker: Server, job: Job, timeout: float | None) -> Reply:
    alone = replace(job, shared=None)
    if timeout:
        # Starting Python and importing libraries takes seconds, which are not the job's.
        worker.call("load", alone, timeout=max(timeout, _LOADING_SECONDS))
    if job.shared is None:
        return worker.call("perform", job, timeout=timeout)
    if not worker.call("holds", job.shared.key):
        worker.call("keep", job.shared)
    return worker.call("perform_on_kept", job.shared.key, alone, timeout=timeout)


class WorkerPool:
    """With `idle_seconds`, unused workers end by themselves, in case the run that wanted them was killed."""

    def __init__(self, idle_seconds: float | None = None) -> None:
        self._idle_seconds = idle_seconds
        self._idle_timer: threading.Timer | None = None
        self._lock = threading.Lock()
        self._idle: list[Server] = []
        self._busy: set[Server] = set()
        self._closed = False

    def fork_workers(self, count: int) -> None:
        for _ in range(count):
            worker = _new_worker()
            self._idle.append(worker)
            worker.fork()

    def perform(self, job: Job, timeout: float | None) -> Reply:
        with self._lock:
            worker = self._idle.pop() if self._idle else _new_worker()
            self._busy.add(worker)
        try:
            return self._attempt(worker, job, timeout)
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle.append(worker)
                if self._closed:
                    worker.close()
                elif self._idle_seconds:
                    self._restart_idle_timer(self._idle_seconds)

    def _restart_idle_timer(self, seconds: float) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(seconds, self._close_idle)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _close_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _attempt(self, worker: Server, job: Job, timeout: float | None) -> Reply:
        cause = "the run was stopped"
        for _ in range(_ATTEMPTS):
            if self._closed:
                break
            try:
                return _performed(worker, job, timeout)
            except CrashError as crash:
                cause = str(crash)
            except AselError as error:
                return Reply(error=str(error))
        return Reply(error=cause)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
        self._close_idle()
