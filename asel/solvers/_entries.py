"""A solver's or a step's table in the portfolio file, as commands."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from asel.common import TomlFile, check_limit, listing, unknown
from asel.solvers._command import OWN_PLACEHOLDERS, Command
from asel.solvers._grid import combinations, read_grid

_SOLVER_KEYS = {"command": str, "ok": list, "answer": str, "quality": str, "options": dict}
_STEP_KEYS = {"command": str, "builtin": str, "requires": list, "ok": list, "limit": int | float}
_SHELL_OPERATORS = ("|", "<", ">", ">>", "2>&1", "&&", ";")


def program_of(command: Command) -> str | None:
    name = command.words_with_options[0].replace("{python}", sys.executable)
    return shutil.which(str(Path(command.folder, name)) if os.sep in name else name)


def _words(file: TomlFile, name: str, text: str) -> tuple[str, ...]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise file.error(
            "command", f"the command of {name} cannot be split into words: {error}.", name
        ) from None
    for word in words:
        if word in _SHELL_OPERATORS:
            raise file.error(
                "command",
                f"no shell runs the command of {name}, so {word} would be an argument. Use a script.",
                name,
            )
    return tuple(words)


def _check_placeholders(file: TomlFile, name: str, command: Command, options: Iterable[str]) -> None:
    known = [*options, *OWN_PLACEHOLDERS]
    for placeholder in sorted(command.placeholders.difference(known)):
        advice = f"For the text {{{placeholder}}} itself, write {{{{{placeholder}}}}}."
        raise file.error("command", f"{unknown('placeholder', placeholder, known)} {advice}", name)
    if len(command.words) < 2 or not command.placeholders & {"instance", "dir", "stem"}:
        raise file.error(
            "command",
            f"the command of {name} needs a program, and then {{instance}}, or {{dir}} and {{stem}}.",
            name,
        )


def _builtin(file: TomlFile, name: str, kind: str, folder: str) -> Command:
    from asel.extractors import BUILTINS

    if kind not in BUILTINS:
        raise file.error("builtin", str(unknown("builtin", kind, BUILTINS)), name)
    builtin = BUILTINS[kind]
    return Command(
        (kind,), folder, True, function=builtin.extract, prepare=builtin.prepare, version=builtin.version
    )


def _command(file: TomlFile, name: str, entries: Any, is_step: bool) -> Command:
    if not isinstance(entries, dict):
        raise file.error(name, f"{name} must be a table with a command.")
    file.check_keys(entries, _STEP_KEYS if is_step else _SOLVER_KEYS, name)
    if ("command" in entries) == ("builtin" in entries):
        raise file.error(name, f"{name} needs a command, or as a feature step either a command or a builtin.")
    folder = str(file.path.absolute().parent)
    if "builtin" in entries:
        return _builtin(file, name, entries["builtin"], folder)
    ok = entries.get("ok", [0])
    if not ok or not all(type(code) is int for code in ok):
        raise file.error("ok", "ok must list exit codes, such as [10, 20].", name)
    for key in entries.keys() & {"answer", "quality"}:
        try:
            re.compile(entries[key])
        except re.error as error:
            raise file.error(key, f"{key} is no regular expression: {error}.", name) from None
    command = Command(
        _words(file, name, entries["command"]),
        folder,
        is_step,
        tuple(ok),
        entries.get("answer"),
        entries.get("quality"),
        # A solver that reads the file's cutoff must be able to read a shorter attempt's too.
        whole_cutoff=isinstance(file.content.get("cutoff"), int),
    )
    _check_placeholders(file, name, command, entries.get("options", ()))
    return command


def _check_programs(file: TomlFile, name: str, commands: Iterable[Command]) -> None:
    by_program = {command.words_with_options[0]: command for command in commands if not command.function}
    for program, command in by_program.items():
        if program_of(command) is None:
            raise file.error(
                "command", f"the program {program} of {name} is not found, or is not executable.", name
            )


def read_steps(file: TomlFile, tables: Mapping[str, object]) -> dict[str, Command]:
    steps = {}
    for name, entries in tables.items():
        steps[name] = _command(file, name, entries, True)
        _check_programs(file, name, [steps[name]])
    return steps


def read_algorithms(file: TomlFile) -> tuple[dict[str, Command], dict[str, str]]:
    """Each algorithm's command, and the solver that it belongs to."""
    commands: dict[str, Command] = {}
    solver_of: dict[str, str] = {}
    for solver, entries in file.content.get("solvers", {}).items():
        command = _command(file, solver, entries, False)
        own = {solver: command}
        if "options" in entries:
            grid = read_grid(file, solver, command, entries["options"])
            own = combinations(file, solver, command, grid, len(commands))
        _check_programs(file, solver, own.values())
        if taken := own.keys() & commands.keys():
            raise file.error(solver, f"two algorithms have the name {listing(sorted(taken))}.")
        commands |= own
        solver_of |= dict.fromkeys(own, solver)
        check_limit("algorithms", len(commands), file.path)
    return commands, solver_of
