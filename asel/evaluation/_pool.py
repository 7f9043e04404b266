"""Worker processes, lent to one job at a time, so that a crash or a hang costs that job alone."""

import threading

from asel.backends._process import CrashError, Server
from asel.errors import AselError
from asel.evaluation._worker import Job, Reply
from asel.task._task import Task

_ATTEMPTS = 3


class WorkerPool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Server] = []
        self._busy: set[Server] = set()
        self._closed = False

    def perform(self, task: Task, job: Job, versions: dict[str, str], timeout: float | None) -> Reply:
        with self._lock:
            worker = self._idle.pop() if self._idle else Server("The worker", "asel.evaluation._worker")
            self._busy.add(worker)
        try:
            return self._attempt(worker, task, job, versions, timeout)
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle.append(worker)
                if self._closed:
                    worker.close()

    def _attempt(
        self, worker: Server, task: Task, job: Job, versions: dict[str, str], timeout: float | None
    ) -> Reply:
        cause = "the run was stopped"
        for _ in range(_ATTEMPTS):
            if self._closed:
                break
            try:
                if not worker.call("holds", task._digest):
                    worker.call("keep", task._digest, task)
                return worker.call("perform_on_kept", task._digest, job, versions, timeout=timeout)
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
            for worker in self._idle:
                worker.close()
