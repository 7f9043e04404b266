"""Calls to the functions of a module that runs in a child process.

Java and R cannot share a process, be forked or be restarted, and either can crash. Children are not
started by multiprocessing, so scripts need no `__main__` guard.
"""

import atexit
import importlib
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any

import cloudpickle
import psutil

from asel.common import COMMAND_LINE, AselError, FitError, describe_failure, is_command_line, warn
from asel.jobs._fork import Forked, can_fork

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_REPLACED = "ASEL_REPLACED_VARIABLES"


class CrashError(FitError):
    """The child process died."""


def users_environment() -> dict[str, str]:
    """In a child, the environment without what was set for the child's own sake."""
    environment = {**os.environ, **json.loads(os.environ.get(_REPLACED, "{}")), _REPLACED: None}
    return {name: value for name, value in environment.items() if value is not None}


def _kill_tree(leader: int) -> None:
    """End a child and all that it started: its descendants, and the orphans that are left in its session."""
    with suppress(psutil.Error):
        process = psutil.Process(leader)
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                if each.pid != os.getpid():
                    each.kill()
    for pid in psutil.pids() if os.name == "posix" else ():
        with suppress(OSError):
            if os.getsid(pid) == leader and pid != os.getpid():
                os.kill(pid, signal.SIGKILL)


class Server:
    """Starts its child on the first call, and again after a crash."""

    def __init__(self, label: str, module: str, environment: Callable[[], dict[str, str]] = dict) -> None:
        self._label, self._module, self._environment = label, module, environment
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | Forked | None = None
        self._owner = 0

    def _prepare(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._owner = os.getpid()
        atexit.register(self.close)

    def _variables(self) -> dict[str, str]:
        search_path = os.pathsep.join(entry or "." for entry in sys.path)
        changes = {**_ONE_THREAD, "PYTHONPATH": search_path, **self._environment()}
        changes[COMMAND_LINE] = str(int(is_command_line()))
        return {**changes, _REPLACED: json.dumps({name: os.environ.get(name) for name in changes})}

    def fork(self) -> None:
        """Start the child now as a copy of this process, where that is safe. After a crash it starts afresh."""
        if can_fork():
            self._prepare()
            self._child = Forked(partial(serve, self._module), self._log, self._variables())

    def _start(self) -> subprocess.Popen[bytes]:
        environment = {**os.environ, **self._variables()}
        self._prepare()
        return subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({self._module!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            # Ctrl-C then reaches the parent alone, which ends its children in order.
            start_new_session=os.name == "posix",
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def call(self, function: str, *arguments: object, timeout: float | None = None) -> Any:
        request = cloudpickle.dumps((function, arguments))
        with self._lock:
            if not self.running:
                self.close()
                self._child = self._start()
            try:
                failed, result, notes = self._exchange(request, timeout)
            except BaseException:
                # An interrupted exchange would leave its answer for the next caller.
                self.close()
                raise
        for note in notes:
            warn(note)
        if failed:
            raise result
        return result

    def _exchange(self, request: bytes, timeout: float | None) -> tuple[bool, Any, list[str]]:
        child = self._child
        assert child and child.stdin and child.stdout
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            _kill_tree(child.pid)

        timer = threading.Timer(timeout or 0, expire)
        timer.daemon = True
        if timeout:
            timer.start()
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            if expired.is_set():
                raise FitError(f"stopped after the timeout of {timeout:g} seconds") from None
            _kill_tree(child.pid)
            raise CrashError(
                f"{self._label} crashed (exit status {child.wait()}). {self._last_words()}"
            ) from None
        finally:
            timer.cancel()

    def _last_words(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
        return " ".join(self._log.read().decode(errors="replace").split())

    @property
    def running(self) -> bool:
        return self._child is not None and self._owner == os.getpid() and self._child.poll() is None

    def kill(self) -> None:
        """End the child from any thread. A call in progress fails."""
        if (child := self._child) and self._owner == os.getpid() and child.returncode is None:
            _kill_tree(child.pid)

    def close(self) -> None:
        self.kill()
        child, self._child = self._child, None
        if child and self._owner == os.getpid():
            atexit.unregister(self.close)
            with suppress(OSError), child:
                self._log.close()


def _read_requests(source: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, so no child outlives it, even in the middle of a fit."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        _kill_tree(os.getpid())
        os._exit(0)


def serve(module: str) -> None:
    source, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever Java, R or a learner reads or prints must stay out of the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(source, requests), daemon=True).start()
    try:
        while True:
            replies.write(cloudpickle.dumps(_answer(module, requests.get())))
            replies.flush()
    except BaseException as error:
        print(describe_failure(error), file=sys.stderr, flush=True)
        os._exit(1)


def _answer(module: str, request: bytes) -> tuple[bool, object, list[str]]:
    try:
        functions = importlib.import_module(module)
        with warnings.catch_warnings(record=True) as caught:
            function, arguments = pickle.loads(request)
            result = getattr(functions, function)(*arguments)
        return False, result, [str(warning.message) for warning in caught]
    except Exception as error:
        return True, error if isinstance(error, AselError) else FitError(describe_failure(error)), []
