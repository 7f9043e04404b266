"""The program's entry, and how errors and warnings reach the user."""

import atexit
import gc
import io
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from asel.cli._app import INTERRUPTED, app
from asel.common import AselError, AselWarning, FitError, command_line


def _print_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        print(message, file=sys.stderr)
    sys.exit(status)


def _run_command() -> None:
    try:
        app(prog_name="asel")
    except SystemExit as stop:
        # Buffered output fails only now if the disk is full.
        sys.stdout.flush()
        if stop.code == INTERRUPTED:
            _fail("Interrupted. With --out, the same command continues from here.", INTERRUPTED)
        raise


def _prepare_streams() -> None:
    """Python has None for a stream that the caller closed."""
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    if sys.stdout is None:
        _fail("error: Standard output is closed. To discard the output, send it to /dev/null.", 2)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def main() -> None:
    # Collecting garbage while libraries load, and again at exit, would slow every short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    _prepare_streams()
    with warnings.catch_warnings(), command_line():
        warnings.simplefilter("default", AselWarning)
        warnings.showwarning = _print_warning
        try:
            _run_command()
        except AselError as error:
            _fail(f"error: {error}", 1 if isinstance(error, FitError) else 2)
        except OSError as error:
            # Python would try the unwritten output again at exit, and complain.
            with suppress(OSError):
                sys.stdout.close()
            _fail(f"error: {error.filename or 'Cannot write the output'}: {error.strerror or error}.", 2)
