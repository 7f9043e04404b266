"""The portfolio file: instances, limits, solvers and feature steps."""

import glob
import graphlib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asel.common import InputError, PathLike, TomlFile, check_limit, file_hash, listing, unknown
from asel.solvers._command import Command
from asel.solvers._entries import read_algorithms, read_steps
from asel.solvers._tree import Limits

_KEYS = {
    "instances": str | list,
    "cutoff": int | float,
    "wall": int | float,
    "grace": int | float,
    "memory": str,
    "tolerance": int | float,
    "cores": int,
    "pin": bool,
    "repetitions": int,
    "patience": int,
    "maximize": bool,
    "mixed_cpus": bool,
    "solvers": dict,
    "features": dict,
}
_UNITS = {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40}
_DEFAULT_STEPS = {"text": {"builtin": "text"}}
# A step may take this share of the cutoff. Under a short cutoff that would not start an interpreter, so there it may
# take these seconds, as long as they leave the solvers half.
_STEP_SHARE, _STEP_SECONDS = 0.1, 2.0
# Enough to write a solution. Where runtimes are measured, nothing after the limit is of use, and the default is 0.
_GRACE_FOR_A_QUALITY = 1.0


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


def content_hash(path: Path) -> str:
    """Of a file, or of all that a folder holds. Empty for what cannot be read."""
    if not path.is_dir():
        return file_hash(path)
    files = sorted(each for each in path.rglob("*") if each.is_file())
    return repr([(each.relative_to(path).as_posix(), file_hash(each)) for each in files])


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
    step_seconds: dict[str, float]
    repetitions: int
    patience: int
    maximize: bool
    mixed_cpus: bool
    tolerance: float | None
    cores: int
    pin: bool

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

    def step_limits(self, name: str) -> Limits:
        return self.limits.shortened(self.step_seconds[name])._replace(grace=0.0)

    @property
    def has_objects(self) -> bool:
        """Whether its instances are Python's objects, and no files."""
        return False

    def holds(self, name: str) -> bool:
        return (self.folder / name).exists()

    def instance(self, name: str) -> object:
        """What a command gets for this id."""
        return str(self.folder / name)

    def instance_hashes(self, names: Iterable[str]) -> dict[str, str]:
        """Empty for one that is gone."""
        return {name: content_hash(self.folder / name) for name in names}

    def _globbed(self, pattern: str) -> tuple[set[Path], set[Path]]:
        """The files and the folders that it matches."""
        matches = set(map(Path, glob.glob(pattern, root_dir=self.folder, recursive=True)))  # noqa: PTH207
        files = {match for match in matches if (self.folder / match).is_file()}
        return files, {match for match in matches - files if (self.folder / match).is_dir()}

    def _check_unambiguous(self, pattern: str, files: set[Path], folders: set[Path]) -> None:
        """Folders whose files the pattern leaves out may be the instances. One alone would be too few."""
        holding = {parent for file in files for parent in file.parents}
        others = []
        for folder in sorted(folders - holding):
            if self._globbed(f"{glob.escape(str(folder))}/**")[0]:
                others.append(folder.as_posix())
        if len(others) > 1:
            raise InputError(
                f"the pattern {pattern} matches both files ({listing(sorted(map(str, files)), 3)}) and folders "
                f"({listing(others, 3)}). For the folders, write {pattern}/. For the files, add their ending."
            )

    def matching(self, pattern: str) -> set[str]:
        """Folders are instances only for a pattern that matches no file, such as one that ends in a slash."""
        files, folders = self._globbed(pattern)
        if not files and not folders:
            raise InputError(f"the pattern {pattern} matches no file in {self.folder}.")
        if files:
            self._check_unambiguous(pattern, files, folders)
        return {path.as_posix() for path in files or folders}

    @property
    def _patterns(self) -> list[str]:
        given = self.file.content.get("instances", [])
        return [given] if isinstance(given, str) else list(map(str, given))

    def instance_files(self) -> list[Path]:
        """The files that `instances` matches, if any. Nothing is checked."""
        return [self.folder / file for pattern in self._patterns for file in self._globbed(pattern)[0]]

    def _given_instances(self) -> set[str]:
        found: set[str] = set()
        for pattern in self._patterns:
            try:
                found |= self.matching(pattern)
            except InputError as error:
                raise self.file.error("instances", str(error)) from None
        if len(found) < 2:
            raise self.file.error(
                "instances", 'instances must match two files or more, as in instances = "cnf/*.cnf".'
            )
        return found

    def instances(self) -> list[str]:
        """Their ids. A file's is its path as it is matched."""
        found = self._given_instances()
        check_limit("instances", len(found), self.file.path)
        check_limit("runs", len(found) * len(self.solvers) * self.repetitions, self.file.path)
        check_utf8(sorted(found))
        return sorted(found)


def _positive(file: TomlFile, key: str, default: float | None = None) -> Any:
    value = file.content.get(key, default)
    if value is None or isinstance(value, bool) or not 0 < value < 1e9:
        raise file.error(key, f"{key} must be given, as a number above 0.")
    return value


def _not_negative(file: TomlFile, key: str, default: float) -> float:
    value = file.content.get(key, default)
    if isinstance(value, bool) or not 0 <= value < 1e9:
        raise file.error(key, f"{key} must be a number, 0 or more.")
    return float(value)


def _step_seconds(file: TomlFile, name: str, entries: Mapping[str, Any], cutoff: float) -> float:
    default = max(_STEP_SHARE * cutoff, min(_STEP_SECONDS, cutoff / 2))
    seconds = entries.get("limit", default)
    if isinstance(seconds, bool) or not 0 < seconds <= cutoff:
        raise file.error("limit", f"the limit of {name} must be above 0, and at most the cutoff.", name)
    return float(seconds)


def _limits(file: TomlFile, has_quality: bool) -> Limits:
    cutoff = float(_positive(file, "cutoff"))
    # On a busy machine, wall time can be six times CPU time.
    wall = float(_positive(file, "wall", 10 * cutoff + 2))
    grace = _not_negative(file, "grace", _GRACE_FOR_A_QUALITY if has_quality else 0)
    limits = Limits(cutoff, wall, grace=grace)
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


def assembled(
    file: TomlFile, solvers: dict[str, Command], solver_of: dict[str, str], steps: dict[str, Command]
) -> Portfolio:
    """The commands, with the settings and the steps' tables that `file` has."""
    if os.name != "posix":
        raise InputError("Running solvers needs Linux or macOS. On Windows, use WSL.")
    content = file.content
    file.check_keys(content, _KEYS)
    step_tables = content.get("features", _DEFAULT_STEPS)
    if not solvers:
        raise InputError(f"{file.path} has no solver. Add a table such as [solvers.minisat], with a command.")
    if len({bool(command.quality) for command in solvers.values()}) > 1:
        raise file.error("quality", "either every solver has a quality, or none has.")
    requires = _requirements(file, step_tables)
    limits = _limits(file, any(command.quality for command in solvers.values()))
    portfolio = Portfolio(
        file=file,
        limits=limits,
        solvers=solvers,
        solver_of=solver_of,
        steps={name: steps[name] for name in requires},
        requires=requires,
        step_seconds={name: _step_seconds(file, name, step_tables[name], limits.cpu) for name in steps},
        repetitions=_positive(file, "repetitions", 1),
        patience=_positive(file, "patience", 5),
        maximize=content.get("maximize", False),
        mixed_cpus=content.get("mixed_cpus", False),
        tolerance=_not_negative(file, "tolerance", 0) if "tolerance" in content else None,
        cores=_positive(file, "cores", 1),
        pin=content.get("pin", True),
    )
    if portfolio.maximize and not portfolio.has_quality:
        raise file.error("maximize", "maximize is for solvers with a quality.")
    return portfolio


def read_portfolio(given: Portfolio | PathLike) -> Portfolio:
    """From a file, unless it was given in Python."""
    if isinstance(given, Portfolio):
        return given
    file = TomlFile(Path(given))
    file.check_keys(file.content, _KEYS)
    solvers, solver_of = read_algorithms(file)
    steps = read_steps(file, file.content.get("features", _DEFAULT_STEPS))
    return assembled(file, solvers, solver_of, steps)
