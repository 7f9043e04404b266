"""A solver's `options`: an algorithm for each combination of their values."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from asel.common import InputError, TomlFile, check_limit
from asel.solvers._command import OWN_PLACEHOLDERS, PLACEHOLDER_NAME, Command

# Any other value is quoted in an algorithm's name, so that the name splits in only one way.
_PLAIN_VALUE = re.compile(r"[\w.,:=+/-]+")

# For each option, its values as they appear in a command.
Grid = dict[str, list[str]]


def _texts(option: str, values: object) -> list[str]:
    if not isinstance(values, list) or not values:
        raise InputError(f'the option {option} needs a list of values, such as ["on", "off"].')
    texts = []
    for value in values:
        if not isinstance(value, str | int | float):
            raise InputError(f"a value of {option} must be text, a number, true or false; got {value!r}.")
        texts.append(str(value).lower() if isinstance(value, bool) else str(value))
    commonest, count = Counter(texts).most_common(1)[0]
    if count > 1:
        raise InputError(f"the option {option} lists the value {commonest!r} twice.")
    return texts


def _check_name(option: str, command: Command) -> None:
    if not re.fullmatch(PLACEHOLDER_NAME, option):
        raise InputError(f"an option's name is a letter, and then letters, digits, _ or -; got {option!r}.")
    if option in OWN_PLACEHOLDERS:
        raise InputError(f"asel fills in {{{option}}} itself, so the option needs another name.")
    if option not in command.placeholders:
        raise InputError(f"the option {option} is not used. Put {{{option}}} into the command.")


def read_grid(file: TomlFile, solver: str, command: Command, options: Mapping[str, object]) -> Grid:
    if not options:
        raise file.error("options", 'options is empty. Write it as { method = ["a", "b"] }.', solver)
    grid = {}
    for option, values in options.items():
        try:
            _check_name(option, command)
            grid[option] = _texts(option, values)
        except InputError as error:
            raise file.error("options", str(error), solver) from None
    return grid


def _name(solver: str, options: tuple[tuple[str, str], ...]) -> str:
    settings = []
    for option, value in options:
        shown = value if _PLAIN_VALUE.fullmatch(value) else repr(value)
        settings.append(f"{option}={shown}")
    return f"{solver}({', '.join(settings)})"


def combinations(
    file: TomlFile, solver: str, command: Command, grid: Grid, before: int
) -> dict[str, Command]:
    """By name. `before` is the number of algorithms that the file has made so far."""
    count = math.prod(map(len, grid.values()))
    try:
        check_limit("algorithms", before + count, f"the options of {solver} have {count:,} combinations")
    except InputError as error:
        raise file.error("options", str(error), solver) from None
    commands = {}
    for values in itertools.product(*grid.values()):
        options = tuple(zip(grid, values, strict=True))
        commands[_name(solver, options)] = replace(command, options=options)
    return commands
