"""The portfolio file: instances, limits, solvers and feature steps."""

import glob
import graphlib
import importlib.util
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asel.common import InputError, MissingBackendError, PathLike, TomlFile, check_limit, listing, unknown
from asel.solvers._grid import combinations, read_grid
from asel.solvers._run import Command
from asel.solvers._tree import Limits

_KEYS = {
    "instances": str | list,
    "cutoff": int | float,
    "wall": int | float,
    "memory": str,
    "repetitions": int,
    "patience": int,
    "maximize": bool,
    "mixed_cpus": bool,
    "solvers": dict,
    "features": dict,
}
_SOLVER_KEYS = {"command": str, "ok": list, "answer": str, "quality": str, "options": dict}
_STEP_KEYS = {"command": str, "builtin": str, "requires": list, "ok": list}
_UNITS = {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40}
# gbdc's own timing is no feature of the instance.
_CNF_FEATURES = (
    "import gbdc, json, sys; found = gbdc.extract_base_features(sys.argv[1]); "
    "print(json.dumps({name: value for name, value in found.items() if 'runtime' not in name}))"
)


def check_utf8(names: Iterable[str]) -> None:
    """A scenario is UTF-8 text, and holds these names of files."""
    unwritable = []
    for name in names:
        shown = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
        if shown != name:
            unwritable.append(shown)
    if unwritable:
        raise InputError(
            f"These names are not UTF-8, so a scenario cannot hold them: {listing(unwritable)}. Rename them."
        )


@dataclass(frozen=True)
class Portfolio:
    """`steps` are in an order in which each follows those that it `requires`.

    `solvers` has an algorithm for each combination of a solver's options, and `solver_of` names the table of each.
    """

    file: TomlFile
    limits: Limits
    solvers: dict[str, Command]
    solver_of: dict[str, str]
    steps: dict[str, Command]
    requires: dict[str, tuple[str, ...]]
    repetitions: int
    patience: int
    maximize: bool
    mixed_cpus: bool

    @property
    def folder(self) -> Path:
        return self.file.path.absolute().parent

    @property
    def has_quality(self) -> bool:
        return any(command.quality for command in self.solvers.values())

    def check_runtimes_once(self, needed_by: object) -> None:
        """Only then does a run under a lower limit tell something about the whole run."""
        if self.has_quality:
            raise self.file.error(
                "quality", f"{needed_by} works with runtimes, and these solvers have a quality."
            )
        if self.repetitions > 1:
            raise self.file.error(
                "repetitions", f"{needed_by} measures each run once. Leave repetitions out."
            )

    def check_has(self, solvers: Iterable[str], steps: Iterable[str], wanted_by: str) -> None:
        for what, needed, known in (("solvers", solvers, self.solvers), ("feature steps", steps, self.steps)):
            absent = [name for name in needed if name not in known]
            if absent:
                raise InputError(f"{self.file.path} lacks the {what} {listing(absent)}, which {wanted_by}.")

    def command(self, name: str, is_step: bool) -> Command:
        return (self.steps if is_step else self.solvers)[name]

    def files_matching(self, pattern: str) -> set[str]:
        matches = glob.glob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207
        files = {Path(match).as_posix() for match in matches if (self.folder / match).is_file()}
        if not files:
            raise InputError(f"the pattern {pattern} matches no file in {self.folder}.")
        return files

    def instances(self) -> list[str]:
        """The paths as they are matched."""
        given = self.file.content.get("instances", [])
        found: set[str] = set()
        for pattern in [given] if isinstance(given, str) else given:
            try:
                found |= self.files_matching(str(pattern))
            except InputError as error:
                raise self.file.error("instances", str(error)) from None
        if len(found) < 2:
            raise self.file.error(
                "instances", 'instances must match two files or more, as in instances = "cnf/*.cnf".'
            )
        check_limit("instances", len(found), self.file.path)
        check_limit("runs", len(found) * len(self.solvers) * self.repetitions, self.file.path)
        check_utf8(sorted(found))
        return sorted(found)


def program_of(command: Command) -> str | None:
    name = command.filled("instance", 0)[0]
    return shutil.which(str(Path(command.folder, name)) if os.sep in name else name)


def _words(file: TomlFile, name: str, entries: Mapping[str, Any]) -> list[str]:
    if ("command" in entries) == ("builtin" in entries):
        raise file.error(name, f"{name} needs a command, or as a feature step either a command or a builtin.")
    if "builtin" in entries:
        if entries["builtin"] != "cnf":
            raise file.error("builtin", str(unknown("builtin", entries["builtin"], ["cnf"])), name)
        if importlib.util.find_spec("gbdc") is None:
            raise MissingBackendError(
                "CNF features need gbdc. Install it with `pip install gbdc` (asel's extra `sat`)."
            )
        return ["{python}", "-P", "-c", _CNF_FEATURES, "{instance}"]
    try:
        words = shlex.split(entries["command"])
    except ValueError as error:
        raise file.error(
            "command", f"the command of {name} cannot be split into words: {error}.", name
        ) from None
    if not any("{instance}" in word for word in words[1:]):
        raise file.error("command", f"the command of {name} needs a program, and then {{instance}}.", name)
    for word in words:
        if word in ("|", "<", ">", ">>", "2>&1", "&&", ";"):
            raise file.error(
                "command",
                f"no shell runs the command of {name}, so {word} would be an argument. Use a script.",
                name,
            )
    return words


def _command(file: TomlFile, name: str, entries: Any, is_step: bool) -> Command:
    if not isinstance(entries, dict):
        raise file.error(name, f"{name} must be a table with a command.")
    file.check_keys(entries, _STEP_KEYS if is_step else _SOLVER_KEYS, name)
    ok = entries.get("ok", [0])
    if not ok or not all(type(code) is int for code in ok):
        raise file.error("ok", "ok must list exit codes, such as [10, 20].", name)
    for key in entries.keys() & {"answer", "quality"}:
        try:
            re.compile(entries[key])
        except re.error as error:
            raise file.error(key, f"{key} is no regular expression: {error}.", name) from None
    words, folder = tuple(_words(file, name, entries)), str(file.path.absolute().parent)
    return Command(words, folder, is_step, tuple(ok), entries.get("answer"), entries.get("quality"))


def _check_programs(file: TomlFile, name: str, commands: Iterable[Command]) -> None:
    by_program = {command.words_with_options[0]: command for command in commands}
    for program, command in by_program.items():
        if program_of(command) is None:
            raise file.error(
                "command", f"the program {program} of {name} is not found, or is not executable.", name
            )


def _algorithms(file: TomlFile) -> tuple[dict[str, Command], dict[str, str]]:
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


def _positive(file: TomlFile, key: str, default: float | None = None) -> Any:
    value = file.content.get(key, default)
    if value is None or isinstance(value, bool) or not 0 < value < 1e9:
        raise file.error(key, f"{key} must be given, as a number above 0.")
    return value


def _limits(file: TomlFile) -> Limits:
    cutoff = float(_positive(file, "cutoff"))
    # On a busy machine, wall time can be six times CPU time.
    limits = Limits(cutoff, float(_positive(file, "wall", 10 * cutoff + 2)))
    if "memory" not in file.content:
        return limits
    size = re.fullmatch(r"\s*(\d+\.?\d*)\s*([kmgt]i?)b?\s*", file.content["memory"].lower())
    if not size or not float(size[1]):
        raise file.error("memory", 'memory needs a unit, as in "2GB" or "512MiB".')
    return limits._replace(memory=float(size[1]) * _UNITS[f"{size[2]}b"])


def _requirements(file: TomlFile, steps: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    requires = {name: tuple(map(str, entries.get("requires", ()))) for name, entries in steps.items()}
    for name, needed in requires.items():
        for other in needed:
            if other not in steps:
                raise file.error("requires", str(unknown("feature step", other, steps)), name)
    try:
        return {name: requires[name] for name in graphlib.TopologicalSorter(requires).static_order()}
    except graphlib.CycleError as cycle:
        raise file.error("requires", f"these steps require each other: {listing(cycle.args[1])}.") from None


def read_portfolio(path: PathLike) -> Portfolio:
    if os.name != "posix":
        raise InputError("Running solvers needs Linux or macOS. On Windows, use WSL.")
    file = TomlFile(Path(path))
    content = file.content
    file.check_keys(content, _KEYS)
    solvers, solver_of = _algorithms(file)
    steps = {name: _command(file, name, each, True) for name, each in content.get("features", {}).items()}
    for name, step in steps.items():
        _check_programs(file, name, [step])
    if not solvers:
        raise InputError(f"{path} has no solver. Add a table such as [solvers.minisat], with a command.")
    if len({bool(command.quality) for command in solvers.values()}) > 1:
        raise file.error("quality", "either every solver has a quality, or none has.")
    requires = _requirements(file, content.get("features", {}))
    portfolio = Portfolio(
        file=file,
        limits=_limits(file),
        solvers=solvers,
        solver_of=solver_of,
        steps={name: steps[name] for name in requires},
        requires=requires,
        repetitions=_positive(file, "repetitions", 1),
        patience=_positive(file, "patience", 5),
        maximize=content.get("maximize", False),
        mixed_cpus=content.get("mixed_cpus", False),
    )
    if portfolio.maximize and not portfolio.has_quality:
        raise file.error("maximize", "maximize is for solvers with a quality.")
    return portfolio
