"""`asel.collect`."""

import math
import platform
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import joblib

from asel.common import (
    Execution,
    InputError,
    PathLike,
    Scheduler,
    __version__,
    listing,
    locked,
    to_csv,
    warn,
    write_text,
    writing,
)
from asel.jobs import Job, executor, progress_bar, resumed
from asel.scenario import Scenario, read_scenario, write_files
from asel.solvers._log import Log
from asel.solvers._pieces import Piece, named_files, pieces_of
from asel.solvers._portfolio import Portfolio, check_utf8, read_portfolio
from asel.solvers._record import RECORD, Collection, read_collection, write_collection
from asel.solvers._run import Command, Run, run_command
from asel.solvers._scenario import failure_table, scenario_of, with_new_folds, without_contradictions


class _Patience:
    """Stops the collection for a command that has crashed on all its first instances."""

    def __init__(self, portfolio: Portfolio, log: Log, pieces: Iterable[Piece]) -> None:
        self._patience, self._log = portfolio.patience, log
        self._crashes: defaultdict[tuple[str, bool], list[Piece]] = defaultdict(list)
        self._working: set[tuple[str, bool]] = set()
        for piece in pieces:
            stored = log.load(piece)
            if stored and stored.value.status != "crash":
                self._working.add(piece.owner)

    def check(self, piece: Piece, run: Run) -> None:
        if run.status != "crash" or piece.owner in self._working:
            self._working.add(piece.owner)
            return
        crashes = self._crashes[piece.owner]
        crashes.append(piece)
        if len({each.instance for each in crashes}) >= self._patience:
            # The cause may lie outside the command, such as a missing library, so these are no measurements.
            for each in crashes:
                self._log.forget(each)
            raise InputError(
                f"{piece.name} crashed on each of its first {self._patience} instances. Mend it and run the same command "
                f"again, or raise patience in the portfolio file. On {piece.instance}: {run.output}"
            )


def _waves(portfolio: Portfolio, pieces: Sequence[Piece]) -> list[list[Piece]]:
    """A step runs after those that it requires, since it may use what they left behind."""
    depth: dict[str, int] = {}
    for name, needed in portfolio.requires.items():
        depth[name] = max((depth[other] + 1 for other in needed), default=0)
    waves: list[list[Piece]] = [[] for _ in range(max(depth.values()) + 1)]
    for piece in pieces:
        waves[depth[piece.name] if piece.is_step else -1].append(piece)
    return waves


def _command(portfolio: Portfolio, piece: Piece) -> Command:
    return (portfolio.steps if piece.is_step else portfolio.solvers)[piece.name]


class _FileGuard:
    """A run is stored under the files that its command names, so they must stay as they were."""

    def __init__(self, portfolio: Portfolio, log: Log) -> None:
        self._portfolio, self._log = portfolio, log
        commands = [*portfolio.solvers.values(), *portfolio.steps.values()]
        self._before = {command: self._stamps(command) for command in commands}

    @staticmethod
    def _stamps(command: Command) -> set[tuple[Path, int]]:
        return {(path, path.stat().st_mtime_ns) for path in named_files(command)}

    def check(self, piece: Piece) -> None:
        command = _command(self._portfolio, piece)
        changed = {path for path, _ in self._stamps(command) ^ self._before[command]}
        if changed:
            self._log.forget(piece)
            raise InputError(
                f"{listing(sorted(changed))} changed while {piece.name} was measured. If you edited it, run the same "
                "command again. If the solver writes it, name /dev/null in its place."
            )


class _CpuGuard:
    """Times from different models of CPU do not compare."""

    def __init__(self, portfolio: Portfolio, log: Log, pieces: Iterable[Piece]) -> None:
        self._is_allowed, self._log = portfolio.mixed_cpus, log
        self._cpus = {stored.value.cpu for stored in map(log.load, pieces) if stored}

    def check(self, piece: Piece, run: Run) -> None:
        is_new = run.cpu not in self._cpus
        self._cpus.add(run.cpu)
        if len(self._cpus) == 1 or self._is_allowed:
            return
        if is_new:
            self._log.forget(piece)
        raise InputError(
            f"The runs would come from different CPUs, whose times do not compare: {listing(sorted(self._cpus))}. "
            "Measure on one kind, or put mixed_cpus = true in the portfolio file."
        )


def _job(portfolio: Portfolio, piece: Piece) -> Job:
    command = _command(portfolio, piece)
    return Job(
        run_command, (command, str(portfolio.folder / piece.instance), piece.repetition, portfolio.limits)
    )


def _measured(
    portfolio: Portfolio, pieces: Sequence[Piece], log: Log, execution: Execution
) -> dict[Piece, Run]:
    runs, patience, files = {}, _Patience(portfolio, log, pieces), _FileGuard(portfolio, log)
    cpus = _CpuGuard(portfolio, log, pieces)
    with (
        executor(execution) as run,
        progress_bar(sum(log.load(piece) is None for piece in pieces)) as advance,
    ):
        for wave in _waves(portfolio, pieces):
            for piece, reply in resumed(run, {piece: _job(portfolio, piece) for piece in wave}, log):
                if reply.error:
                    raise InputError(f"{piece.name} could not be run on {piece.instance}: {reply.error}")
                if log.load(piece) is None:
                    files.check(piece)
                    advance(piece.name)
                cpus.check(piece, reply.value)
                runs[piece] = reply.value
                patience.check(piece, reply.value)
    return runs


def _described(portfolio: Portfolio, cpus: list[str], folds: dict[str, int]) -> Collection:
    machine = {"cpus": cpus, "system": platform.platform(), "cores": joblib.cpu_count(), "asel": __version__}
    limits = {name: value for name, value in portfolio.limits._asdict().items() if math.isfinite(value)}
    return Collection(folds, machine, limits, portfolio.file.content)


def _write(folder: Path, portfolio: Portfolio, runs: Mapping[Piece, Run], folds: dict[str, int]) -> None:
    cpus = sorted({run.cpu for run in runs.values()})
    runs = without_contradictions(runs)
    write_text(folder / "failures.csv", to_csv(failure_table(runs)))
    scenario = scenario_of(folder.absolute().name, portfolio, runs, folds)
    has_result = any(run.has_result for piece, run in runs.items() if not piece.is_step)
    if not scenario.features.shape[1] or not has_result:
        raise InputError(
            f"No step gave a feature, or no solver solved an instance. {folder / 'failures.csv'} says why."
        )
    readme = (
        f"Measured by asel collect on {listing(cpus)}, in CPU seconds summed over each command's "
        f"processes.\n{RECORD} has the machine, the commands and the limits, and failures.csv each failed run's output.\n"
    )
    write_collection(folder, _described(portfolio, cpus, folds))
    # Without it, old and new files cannot be read as one scenario.
    (folder / "description.txt").unlink(missing_ok=True)
    write_files(scenario, folder, readme)


def collect(portfolio: PathLike, out: PathLike, *, jobs: int = 1, scheduler: Scheduler = None) -> Scenario:
    """Run every solver and feature step on every instance. Runs that `out` holds already are not repeated.

    Args:
        portfolio: The portfolio file.
        out: The scenario's folder: a new one, or that of an earlier collection.
        jobs: How many commands run at once, up to one per core; -1 for that many.
        scheduler: A Dask scheduler, whose workers see the same files.

    Returns:
        The `Scenario` that was written.
    """
    plan, folder = read_portfolio(portfolio), Path(out)
    if not plan.steps:
        raise InputError(
            f'{portfolio} has no feature step. Add a table such as [features.cnf], with builtin = "cnf".'
        )
    # With a timeout, even one job gets a worker process, which is what outlives asel long enough to end its command.
    execution = Execution(jobs, scheduler, timeout=min(2 * plan.limits.wall + 600, 9e8))
    cores = joblib.cpu_count()
    if jobs > cores and scheduler is None:
        warn(f"{cores} commands run at once, not {jobs}, since sharing a core would change their times.")
        execution = replace(execution, jobs=cores)
    check_utf8([folder.absolute().name])
    instances = plan.instances()
    pieces = pieces_of(plan, instances)
    with writing(folder):
        read_collection(folder)
    with locked(folder):
        record = read_collection(folder)
        folds = with_new_folds(record.folds, instances)
        write_collection(folder, replace(record, folds=folds))
        _write(folder, plan, _measured(plan, pieces, Log(folder, plan.limits), execution), folds)
    return read_scenario(folder)
