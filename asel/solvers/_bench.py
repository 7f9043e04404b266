"""Where runs are made: in workers, under the guards, and into the log."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import joblib

from asel.common import Execution, InputError, Scheduler, warn
from asel.jobs import Executor, Job, progress_bar
from asel.scenario import CAPPED
from asel.solvers._command import Command
from asel.solvers._cores import physical_cores
from asel.solvers._guards import CpuGuard, FileGuard, Patience
from asel.solvers._judging import STARVED
from asel.solvers._log import Log
from asel.solvers._measuring import measured
from asel.solvers._pieces import Piece
from asel.solvers._portfolio import Portfolio
from asel.solvers._run import Run
from asel.solvers._starving import LEAST_SECONDS, stretched
from asel.solvers._tree import Limits

# A piece, and the CPU seconds that it may take if it is a solver's.
Request = tuple[Piece, float]


def _most_at_once(portfolio: Portfolio) -> int:
    cores = joblib.cpu_count()
    if portfolio.pin:
        cores = min(cores, len(physical_cores()) or cores)
    return max(1, cores // portfolio.cores)


def execution_for(portfolio: Portfolio, jobs: int, scheduler: Scheduler) -> Execution:
    # With a timeout, even one job gets a worker process, which is what outlives asel long enough to end its command.
    timeout = min(2 * (portfolio.limits.wall + portfolio.limits.grace) + 600, 9e8)
    execution = Execution(jobs, scheduler, timeout=timeout)
    most = _most_at_once(portfolio)
    if scheduler is not None or 0 < jobs <= most:
        return execution
    if jobs > most:
        warn(f"{most} commands run at once, not {jobs}, since sharing a core would change their times.")
    return replace(execution, jobs=most)


def _waves(portfolio: Portfolio, pieces: Sequence[Piece]) -> list[list[Piece]]:
    """A step runs after those that it requires, since it may use what they left behind."""
    depth: dict[str, int] = {}
    for name, needed in portfolio.requires.items():
        depth[name] = max((depth[other] + 1 for other in needed), default=0)
    waves: list[list[Piece]] = [[] for _ in range(max(depth.values(), default=0) + 1)]
    for piece in pieces:
        waves[depth[piece.name] if piece.is_step else -1].append(piece)
    return waves


class Bench:
    """Measures any of `pieces`. `starved` lists the requests that a busy machine has cut short."""

    def __init__(
        self,
        portfolio: Portfolio,
        pieces: Sequence[Piece],
        log: Log,
        executor: Executor,
        execution: Execution,
    ) -> None:
        self.portfolio, self.pieces, self.log = portfolio, pieces, log
        self._executor = executor
        is_parallel = execution.jobs > 1 or execution.scheduler is not None
        self._own_cores = portfolio.cores if portfolio.pin and is_parallel else 0
        self.starved: list[Request] = []
        self._stretched: dict[Piece, Command] = {}
        self._had_quality: set[Piece] = set()
        log.review(portfolio, pieces)
        stored = self.known(pieces)
        self._files = FileGuard(portfolio, pieces)
        self._cpus = CpuGuard(portfolio, stored.values())
        self._patience = Patience(portfolio, log, stored)

    @property
    def dropped(self) -> dict[str, str]:
        """The combinations that always crash, each with the output of a crash."""
        return self._patience.dropped

    def is_dropped(self, piece: Piece) -> bool:
        return not piece.is_step and piece.name in self.dropped

    def known(self, pieces: Iterable[Piece]) -> dict[Piece, Run]:
        runs = {}
        for piece in pieces:
            run = self.log.known(piece)
            if run is not None:
                runs[piece] = run
        return runs

    def _command(self, piece: Piece) -> Command:
        return self._stretched.get(piece, self.portfolio.command(*piece.owner))

    def _limits(self, piece: Piece, limit: float, longest_grace: float = math.inf) -> Limits:
        if piece.is_step:
            return self.portfolio.step_limits(piece.name)
        # The wall limit stays whole, so that a run which it stops is the timeout that it would be at the cutoff.
        limits = self.portfolio.limits
        return limits._replace(cpu=limit, grace=min(limits.grace, longest_grace))

    def _job(self, piece: Piece, limit: float, longest_grace: float) -> Job:
        limits = self._limits(piece, limit, longest_grace)
        instance = self.portfolio.instance(piece.instance)
        return Job(measured, (self._command(piece), instance, piece.repetition, limits, self._own_cores))

    def _note_starving(self, piece: Piece, run: Run, limit: float) -> None:
        if run.status == STARVED:
            self.starved.append((piece, limit))
            self._stretched[piece] = stretched(self._command(piece), self._limits(piece, limit), run)
            if run.has_result:
                self._had_quality.add(piece)
        elif piece in self._had_quality and run.status == "timeout" and not run.has_result:
            raise InputError(
                f"The machine is too busy to measure {piece.name} on {piece.instance}: it keeps {{cutoff}} by the "
                "clock, and has no result if it is stopped. Run the same command again when the machine is quiet, "
                "or raise grace."
            )

    def _as_logged(self, piece: Piece, run: Run, limit: float) -> Run:
        limits = self.portfolio.limits
        if run.status == STARVED:
            # It shows only that the run needs as much as it got.
            reached = max(run.seconds, LEAST_SECONDS)
            return replace(run, limit=reached, status=CAPPED, quality=None, output="")
        if piece.is_step:
            # A step's wall limit follows from the portfolio's, and it is that one which the log compares.
            wall = run.wall and limits.wall
            return replace(run, limit=self.portfolio.step_seconds[piece.name], wall=wall)
        if run.status == "timeout" and run.wall is None and limit < limits.cpu:
            return replace(run, limit=limit, status=CAPPED, output="")
        return replace(run, limit=limit)

    def measure(self, requests: Iterable[Request]) -> Iterator[tuple[Piece, Run]]:
        """Yields the runs as they end. One that was starved is capped, and follows again with a longer {cutoff}."""
        before = len(self.starved)
        yield from self.attempt_once(requests)
        while repeats := self.starved[before:]:
            before = len(self.starved)
            yield from self.attempt_once(repeats)

    def attempt_once(
        self, requests: Iterable[Request], longest_grace: float = math.inf
    ) -> Iterator[tuple[Piece, Run]]:
        """Yields the runs as they end. A request is taken only shortly before it starts."""
        work = ((request, self._job(*request, longest_grace)) for request in requests)
        for (piece, limit), reply in self._executor(work):
            if reply.error:
                raise InputError(f"{piece.name} could not be run on {piece.instance}: {reply.error}")
            run, transcript = reply.value
            self._note_starving(piece, run, limit)
            run = self._as_logged(piece, run, limit)
            self.log.save(piece, run, transcript)
            self._files.check(piece, self.log)
            self._cpus.check(piece, run, self.log)
            self._patience.check(piece, run)
            yield piece, run

    def _missing(self, pieces: Iterable[Piece]) -> list[Piece]:
        return [piece for piece in pieces if not self.log.is_measured(piece) and not self.is_dropped(piece)]

    def complete(self, pieces: Sequence[Piece]) -> None:
        """Runs to the cutoff whichever of them is not measured yet."""
        cutoff = self.portfolio.limits.cpu
        with progress_bar(len(self._missing(pieces))) as advance:
            for wave in _waves(self.portfolio, pieces):
                # A dropped combination comes back if one of its last runs works after all.
                while missing := self._missing(wave):
                    requests = ((piece, cutoff) for piece in missing if not self.is_dropped(piece))
                    for piece, run in self.measure(requests):
                        if run.status != CAPPED:
                            advance(piece.name)
