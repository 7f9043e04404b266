"""The errors that asel raises, and the helpers that word them."""

import difflib
import importlib
import traceback
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from types import ModuleType

from asel.common._origin import is_users_module


class AselError(Exception):
    """The root of every error that asel raises on purpose."""


class InputError(AselError, ValueError):
    """A file, name or option cannot be used."""


class MissingBackendError(AselError):
    """Java, R or an optional package is needed and absent."""


class FitError(AselError):
    """A model failed to fit or to predict."""


class AselWarning(UserWarning):
    """Something is odd, but the result stands."""


_listeners: list[list[str]] = []


def warn(message: str) -> None:
    for heard in _listeners:
        heard.append(message)
    warnings.warn(message, AselWarning, stacklevel=3)


@contextmanager
def noted_warnings() -> Iterator[list[str]]:
    """Yields a list that also gets every warning of asel's meanwhile."""
    _listeners.append([])
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


def listing(names: Iterable[object], most: int = 8) -> str:
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest or "none"


def unknown(what: str, name: object, valid: Iterable[str]) -> InputError:
    """An error that offers the nearest valid name, or else lists them."""
    by_lower = {choice.lower(): choice for choice in valid}
    typed = str(name).lower()[:200]
    longer = [choice for choice in by_lower if choice.startswith(f"{typed}-")]
    near = longer or difflib.get_close_matches(typed, by_lower, n=1)
    hint = f"Did you mean {by_lower[near[0]]!r}?" if near else f"Valid: {listing(by_lower.values(), 12)}."
    return InputError(f"Unknown {what} {name!r}. {hint}")


def check_choice(what: str, value: object, valid: Iterable[object]) -> None:
    choices = list(valid)
    if value not in choices:
        raise InputError(f"{what} must be one of {listing(choices)}; got {value!r}.")


def check_switch(what: str, value: object) -> None:
    """Any text would count as true, "no" too."""
    if hasattr(value, "__len__") or value not in (True, False, None):
        raise InputError(f"{what} must be True or False; got {value!r}.")


def check_switches(**switches: object) -> None:
    for name, value in switches.items():
        check_switch(name, value)


def check_format(path: object, found: int, newest: int) -> None:
    """Refuse a stored file that a later release wrote."""
    if found > newest:
        raise InputError(f"{path} has format {found}, and this asel reads up to {newest}. Upgrade asel.")


def check_integer(what: str, value: object, least: int, most: int = 2**31 - 1) -> None:
    whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not whole or not least <= value <= most:  # type: ignore[operator]
        raise InputError(f"{what} must be a whole number from {least} to {most}; got {value!r}.")


def check_number(what: str, value: object, least: float, most: float = 1e300) -> None:
    if not isinstance(value, Real) or isinstance(value, bool) or not least <= float(value) <= most:
        limits = f"of at least {least:g}" if most == 1e300 else f"from {least:g} to {most:g}"
        raise InputError(f"{what} must be a number {limits}; got {value!r}.")


def _place_in_users_code(error: BaseException) -> str:
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_users_module(frame.f_globals.get("__name__") or "builtins"):
            place = f" ({frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name})"
    return place


def describe_failure(error: BaseException) -> str:
    """One line that says what went wrong, and where if it was in the user's own code."""
    text = " ".join(str(error).split())
    if not isinstance(error, AselError):
        text = f"{type(error).__name__}: {text}"
    return text + _place_in_users_code(error)


def require(module: str, install: str) -> ModuleType:
    """Import an optional dependency."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingBackendError(f"{module} is needed here ({error}). Install it with {install}.") from None
