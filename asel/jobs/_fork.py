"""A child that starts as a copy of this process, and so has its libraries loaded already."""

import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import IO

from asel.jobs._child import Child


def can_fork() -> bool:
    """Elsewhere, and beside other threads, a copy may hang. multiprocessing lets a daemon have no children."""
    return (
        sys.platform == "linux"
        and threading.active_count() == 1
        and not multiprocessing.current_process().daemon
    )


def _as_child(
    main: Callable[[], None], streams: tuple[int, int, int], environment: Mapping[str, str]
) -> None:
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    # Locks and other children's pipes must not stay open here. Their objects live on, so their numbers stay taken.
    nothing = os.open(os.devnull, os.O_RDWR)
    for inherited in map(int, os.listdir("/proc/self/fd")):  # noqa: PTH208
        if inherited not in (0, 1, 2, nothing):
            os.dup2(nothing, inherited, inheritable=False)
    os.environ.update(environment)
    main()


def forked(main: Callable[[], None], log: IO[bytes], environment: Mapping[str, str]) -> Child:
    from_parent, to_child = os.pipe()
    from_child, to_parent = os.pipe()
    streams = (from_parent, to_parent, log.fileno())
    process = multiprocessing.get_context("fork").Process(target=_as_child, args=(main, streams, environment))
    # Python warns of any other thread, but those of a BLAS library prepare for forking.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()
    os.close(from_parent)
    os.close(to_parent)
    assert process.pid is not None
    requests = os.fdopen(to_child, "wb")
    replies = os.fdopen(from_child, "rb")
    return Child(process.pid, requests, replies, poll=lambda: process.exitcode, join=process.join)
