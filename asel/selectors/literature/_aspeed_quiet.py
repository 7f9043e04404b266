"""Keeps what HiGHS prints, whatever its options say, out of a table on standard output."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STDOUT = 1
# Threads share the descriptor, and one must not restore what another has put there.
_LOCK = threading.Lock()


def _flush_c_streams() -> None:
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)


@contextmanager
def without_stdout() -> Iterator[None]:
    """Compiled code writes past `sys.stdout`, so the descriptor itself is redirected."""
    # If standard output is closed, this file takes its number, and there is still something to restore.
    with _LOCK, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        original = os.dup(_STDOUT)
        _flush_c_streams()
        os.dup2(nowhere.fileno(), _STDOUT)
        try:
            yield
        finally:
            _flush_c_streams()
            os.dup2(original, _STDOUT)
            os.close(original)
