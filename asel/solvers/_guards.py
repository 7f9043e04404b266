"""What stops a collection whose runs would be no measurements."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from asel.common import InputError, listing
from asel.solvers._log import Log
from asel.solvers._naming import companion_patterns, named_files
from asel.solvers._pieces import Piece
from asel.solvers._portfolio import Portfolio
from asel.solvers._run import Run

# A name, and whether it is a step's.
_Owner = tuple[str, bool]


class Patience:
    """Notices a command that has crashed on all its first instances.

    That stops the collection, unless it is one combination of a solver's options and another may work.
    """

    def __init__(self, portfolio: Portfolio, log: Log, stored: Mapping[Piece, Run]) -> None:
        self._portfolio, self._log = portfolio, log
        self._crashes: defaultdict[_Owner, dict[Piece, Run]] = defaultdict(dict)
        self._working = {piece.owner for piece, run in stored.items() if run.status != "crash"}
        # The combinations that are given up, each with the output of a crash.
        self.dropped: dict[str, str] = {}
        for piece, run in stored.items():
            self.check(piece, run)

    def _whole_solver(self, piece: Piece) -> tuple[str, list[_Owner]]:
        if piece.is_step:
            return piece.name, [piece.owner]
        solver_of = self._portfolio.solver_of
        solver = solver_of[piece.name]
        return solver, [(name, False) for name in solver_of if solver_of[name] == solver]

    def _is_exhausted(self, owners: Iterable[_Owner]) -> bool:
        instances = {piece.instance for owner in owners for piece in self._crashes[owner]}
        return len(instances) >= self._portfolio.patience

    def check(self, piece: Piece, run: Run) -> None:
        if run.status != "crash" or piece.owner in self._working:
            self._working.add(piece.owner)
            if not piece.is_step:
                self.dropped.pop(piece.name, None)
            return
        self._crashes[piece.owner][piece] = run
        if not self._is_exhausted([piece.owner]):
            return
        solver, owners = self._whole_solver(piece)
        may_work = any(owner in self._working or not self._is_exhausted([owner]) for owner in owners)
        if may_work:
            self.dropped[piece.name] = run.output
            return
        # The cause may lie outside the command, such as a missing library, so these are no measurements.
        for owner in owners:
            for each in self._crashes[owner]:
                self._log.forget(each, is_doubted=True)
        who = solver if len(owners) == 1 else f"Every combination of {solver}"
        raise InputError(
            f"{who} crashed on each of its first {self._portfolio.patience} instances. Mend it and run the same "
            f"command again, or raise patience in the portfolio file. On {piece.instance}: {run.output}"
        )


class FileGuard:
    """A run is stored under the files that its command names, so they must stay as they were."""

    def __init__(self, portfolio: Portfolio, pieces: Iterable[Piece]) -> None:
        self._portfolio = portfolio
        self._before: dict[tuple[_Owner, str], set[tuple[Path, int]]] = {}
        for piece in pieces:
            if self._place(piece) not in self._before:
                self._before[self._place(piece)] = self._stamps(piece)

    def _place(self, piece: Piece) -> tuple[_Owner, str]:
        """The pieces at one place name the same files."""
        has_companions = companion_patterns(self._portfolio.command(*piece.owner))
        return piece.owner, piece.instance if has_companions else ""

    def _stamps(self, piece: Piece) -> set[tuple[Path, int]]:
        command = self._portfolio.command(*piece.owner)
        paths = named_files(self._portfolio, command, piece.instance)
        return {(path, path.stat().st_mtime_ns) for path in paths}

    def check(self, piece: Piece, log: Log) -> None:
        changed = {path for path, _ in self._stamps(piece) ^ self._before[self._place(piece)]}
        if changed:
            log.forget(piece)
            raise InputError(
                f"{listing(sorted(changed))} changed while {piece.name} was measured. If you edited it, run the same "
                "command again. If the solver writes it, name {output} in its place."
            )


class CpuGuard:
    """Times from different models of CPU do not compare."""

    def __init__(self, portfolio: Portfolio, stored: Iterable[Run]) -> None:
        self._is_allowed = portfolio.mixed_cpus
        self._cpus = {run.cpu for run in stored}
        if self._is_mixed:
            raise self._error()

    @property
    def _is_mixed(self) -> bool:
        return len(self._cpus) > 1 and not self._is_allowed

    def _error(self) -> InputError:
        return InputError(
            f"The runs would come from different CPUs, whose times do not compare: {listing(sorted(self._cpus))}. "
            "Measure on one kind, or put mixed_cpus = true in the portfolio file."
        )

    def check(self, piece: Piece, run: Run, log: Log) -> None:
        self._cpus.add(run.cpu)
        if self._is_mixed:
            log.forget(piece)
            raise self._error()
