"""Mistakes found in a scenario's files. Whether one stops a run depends on what the run uses."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from asel.common import InputError, warn

Part = tuple[str, str]

ALWAYS: Part = ("always", "")
NEVER: Part = ("never", "")
RUNTIME: Part = ("runtime", "")
ALGORITHM_FEATURES: Part = ("algorithm features", "")

_MOST_OF_A_KIND = 10


@dataclass(frozen=True)
class Problem:
    path: Path
    line: int | None
    message: str
    part: Part = ALWAYS

    def __str__(self) -> str:
        return f"{self.path}{f', line {self.line}' if self.line else ''}: {self.message}"


class Problems(list[Problem]):
    def add(self, path: Path, line: int | None, message: str, part: Part = ALWAYS) -> None:
        self.append(Problem(path, line, message, part))

    def add_each(self, path: Path, cases: Iterable[tuple[int | None, str]], part: Part = ALWAYS) -> None:
        """Add the first cases of one kind of mistake, and count the rest."""
        remaining = iter(cases)
        shown = [case for _, case in zip(range(_MOST_OF_A_KIND), remaining, strict=False)]
        if more := sum(1 for _ in remaining):
            shown[-1] = (shown[-1][0], f"{shown[-1][1]} ({more} more like it follow.)")
        for line, message in shown:
            self.add(path, line, message, part)


class FatalProblem(InputError):
    """A mistake that ends the reading of its file."""

    def __init__(self, path: Path, line: int | None, message: str) -> None:
        self.problem = Problem(path, line, message)
        super().__init__(str(self.problem))


def raise_if_used(problems: Iterable[Problem], used: Collection[Part]) -> None:
    for problem in problems:
        if problem.part == ALWAYS or problem.part in used:
            raise InputError(str(problem))


def warn_once_per_file(problems: Iterable[Problem]) -> None:
    by_file: dict[Path, list[Problem]] = {}
    for problem in problems:
        by_file.setdefault(problem.path, []).append(problem)
    for first, *rest in by_file.values():
        warn(f"{first} (`asel check` lists {len(rest)} more in this file.)" if rest else str(first))
