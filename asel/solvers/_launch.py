"""Starting a program, or a function in a copy of this process. Either gets a process group of its own."""

import os
import signal
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from typing import NoReturn

from asel.jobs import users_environment
from asel.solvers._guardian import guarded_variables

# Takes the descriptors for standard output and standard error, and returns the new process's id.
Launch = Callable[[int, int], int]


def start_program(words: Sequence[str], folder: str, out: int, err: int) -> int:
    # In a group of its own, since wrappers clean up with `kill 0`.
    process = subprocess.Popen(
        words,
        cwd=folder,
        env=users_environment() | guarded_variables(),
        process_group=0,
        stdin=subprocess.DEVNULL,
        stdout=out,
        stderr=err,
    )
    # The caller waits for it, so subprocess must never do so.
    process.returncode = 0
    return process.pid


def _leave_the_watcher(folder: str, out: int, err: int) -> None:
    os.setpgid(0, 0)
    os.chdir(folder)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    nothing = os.open(os.devnull, os.O_RDWR)
    for number, stream in enumerate((nothing, out, err)):
        os.dup2(stream, number)
    # Others learn of the watcher's end when its pipes close. Their objects live on, so their numbers stay taken.
    for inherited in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        if inherited not in (0, 1, 2, nothing):
            os.dup2(nothing, inherited, inheritable=False)
    sys.stdout = os.fdopen(1, "w", buffering=1, closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)


def _as_copy(main: Callable[[], None], folder: str, out: int, err: int) -> NoReturn:
    code = 1
    try:
        _leave_the_watcher(folder, out, err)
        main()
        sys.stdout.flush()
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def start_copy(main: Callable[[], None], folder: str, out: int, err: int) -> int:
    variables = guarded_variables()
    # Python warns of any other thread, but the watcher's only one waits for requests.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    if not pid:
        os.environ.update(variables)
        _as_copy(main, folder, out, err)
    return pid
