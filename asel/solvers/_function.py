"""A function as a solver or a step: its call in a process of its own, and the file that brings its result back.

That file holds two pickles: a short report, which the run is judged by, and then the value itself.
"""

import inspect
import json
import numbers
import pickle
import random
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import cloudpickle

from asel.solvers._command import Command


def _plain(value: object) -> object:
    """numpy's scalars as Python's."""
    is_scalar = getattr(value, "shape", None) == ()
    return value.item() if is_scalar and hasattr(value, "item") else value


def _report(value: object, is_step: bool) -> str | None:
    """A step's features as JSON, or a solver's value as text. Other values cannot be compared, and give none."""
    if is_step:
        if not hasattr(value, "items"):
            return None
        features = {str(name): _plain(each) for name, each in value.items()}
        return json.dumps(features, default=repr)
    value = _plain(value)
    return str(value) if isinstance(value, str | numbers.Number) else None


def _call(call: Callable[[], object], is_step: bool, seed: int, path: str) -> None:
    # Every copy of the watcher would otherwise draw the same numbers.
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)
    value = call()
    with Path(path).open("wb") as stream:
        pickle.dump(_report(value, is_step), stream)
        cloudpickle.dump(value, stream)


def _with_temporary_files_in(folder: Path, call: Callable[[], object]) -> object:
    tempfile.tempdir = str(folder)
    return call()


def _seed_argument(function: Callable[..., object], seed: int) -> Mapping[str, int]:
    # Some compiled functions have no signature.
    with suppress(ValueError, TypeError):
        if "seed" in inspect.signature(function).parameters:
            return {"seed": seed}
    return {}


def prepared_call(command: Command, instance: object, seed: int, path: str) -> Callable[[], None]:
    """All that is left for the function's own process to do."""
    assert command.function
    if command.prepare:
        command.prepare()
    call = partial(command.function, instance, **_seed_argument(command.function, seed))
    if command.is_builtin:
        # It cannot tidy up when it is killed at its limit, and the run's folder goes in any case.
        call = partial(_with_temporary_files_in, Path(path).parent, call)
    return partial(_call, call, command.is_step, seed, path)


def read_report(path: Path) -> str | None:
    """None also if the function was stopped before it had written one."""
    with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as stream:
        return pickle.load(stream)
    return None


def returned_value(path: Path) -> object:
    """What a function returned, from the output file of a run that is ok."""
    with path.open("rb") as stream:
        pickle.load(stream)
        return pickle.load(stream)
