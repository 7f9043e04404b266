"""`asel.solve`: a selector's decision, carried out on one instance."""

import math
import shutil
import tempfile
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from asel.common import (
    InputError,
    PathLike,
    check_switches,
    is_command_line,
    warn,
)
from asel.deploy import FittedSelector, load
from asel.jobs import CrashError, Server
from asel.runtime import Slot
from asel.solvers._portfolio import Portfolio, read_portfolio
from asel.solvers._run import Command, Run
from asel.solvers._tree import Limits

UNSOLVED = 124


@dataclass(frozen=True)
class Solution:
    """The winner with its exit `code` and output, or no `algorithm` and the code 124.

    `runs` lists what ran, as (name, status, CPU seconds).
    """

    algorithm: str | None
    code: int
    stdout: bytes
    stderr: bytes
    runs: list[tuple[str, str, float]]


def _passed_on(spool: Path, stream: BinaryIO | None) -> bytes:
    """The spooled output, or nothing if a stream takes it."""
    if stream is None:
        return spool.read_bytes()
    with spool.open("rb") as output:
        shutil.copyfileobj(output, stream)
    return b""


class _Core:
    """A child process that runs one command at a time, and the CPU seconds that it has left."""

    def __init__(self, seconds: float) -> None:
        self.server = Server("The process that watches a solver", "asel.solvers._run")
        if is_command_line():
            self.server.fork()
        self.seconds = seconds


class _Attempt:
    def __init__(self, portfolio: Portfolio, instance: Path, scratch: Path) -> None:
        self._portfolio, self._instance, self._scratch = portfolio, instance, scratch
        self._lock = threading.Lock()
        self.cores = [_Core(portfolio.limits.cpu)]
        self.runs: list[tuple[str, str, float]] = []
        self.answers: list[tuple[str, Run, str]] = []
        self._given_up: set[str] = set()

    @property
    def is_over(self) -> bool:
        """With a quality, every core runs to its end."""
        return bool(self.answers) and not self._portfolio.has_quality

    def _run(self, core: _Core, name: str, command: Command, seconds: float, spool: str | None = None) -> Run:
        limits = self._portfolio.limits
        limits = Limits(seconds, max(limits.wall * seconds / limits.cpu, min(limits.wall, 2)), limits.memory)
        try:
            run = core.server.call("run_command", command, str(self._instance), 1, limits, spool)
        except CrashError:
            if not self.is_over:
                raise
            run = Run("stopped", math.nan)
        # A solver that sleeps uses up its slot all the same. A step that does must leave the solvers their time.
        core.seconds -= seconds if run.status == "timeout" and not command.is_step else run.seconds
        self.runs.append((name, run.status, run.seconds))
        return run

    def features(self, steps: Iterable[str]) -> tuple[dict[str, object], list[str]]:
        """What the steps printed, and which of them failed or found no time left."""
        core = self.cores[0]
        values: dict[str, object] = {}
        failed = []
        for name in steps:
            if core.seconds <= 0:
                failed.append(name)
                continue
            run = self._run(core, name, replace(self._portfolio.steps[name], as_printed=True), core.seconds)
            values |= run.features
            if run.status != "ok":
                failed.append(name)
                warn(f"The step {name} failed, so its features are missing. {run.output.splitlines()[0]}")
        # Steps cost nothing where a quality is measured.
        core.seconds = self._portfolio.limits.cpu if self._portfolio.has_quality else core.seconds
        return values, failed

    def slot(self, core: _Core, name: str, seconds: float | None) -> float:
        """Runs a solver. If it gives up, or has done so before, this returns the time that it left unused."""
        allowed = min(core.seconds, math.inf if seconds is None else seconds)
        if self.is_over or allowed <= 0:
            return 0
        if name in self._given_up:
            return allowed
        spool = str(self._scratch / str(self.cores.index(core)))
        run = self._run(core, name, self._portfolio.solvers[name], allowed, spool)
        if run.status in ("crash", "memout"):
            self._given_up.add(name)
            return allowed - run.seconds
        if run.has_result:
            self.answers.append((name, run, spool))
            core.seconds = 0
        return 0

    def _work(self, core: _Core, slots: Sequence[Slot], reserves: list[str]) -> None:
        for name, seconds in slots:
            unused = self.slot(core, name, seconds)
            while unused > 0:
                with self._lock:
                    reserve = reserves.pop(0) if reserves else None
                unused = self.slot(core, reserve, unused) if reserve else 0
        # With no reserve left, those that were cut short get what remains.
        for name, _ in slots:
            self.slot(core, name, None)

    def schedule(self, schedule: Sequence[Any], ranking: Sequence[str]) -> None:
        planned = {name for slots in schedule for name, _ in slots}
        reserves = [name for name in ranking if name not in planned]
        self.cores += [_Core(self.cores[0].seconds) for _ in schedule[1:]]
        with ThreadPoolExecutor(len(schedule)) as threads:
            working = {
                threads.submit(self._work, *each, reserves) for each in zip(self.cores, schedule, strict=True)
            }
            try:
                while working:
                    done, working = wait(working, 0.01 if self.is_over else None, FIRST_COMPLETED)
                    for each in done:
                        each.result()
                    if self.is_over:
                        self._stop()
            finally:
                self._stop()

    def _stop(self) -> None:
        for core in self.cores:
            core.seconds = 0
            core.server.kill()

    def solution(self, stdout: BinaryIO | None, stderr: BinaryIO | None) -> Solution:
        if not self.answers:
            return Solution(None, UNSOLVED, b"", b"", self.runs)
        sign = -1 if self._portfolio.maximize else 1
        name, run, spool = min(self.answers, key=lambda answer: sign * (answer[1].quality or 0))
        err = _passed_on(Path(f"{spool}.err"), stderr)
        out = _passed_on(Path(f"{spool}.out"), stdout)
        # A solver that was stopped with a quality has no exit code of its own.
        return Solution(name, max(run.code or 0, 0), out, err, self.runs)


def _check_fit(portfolio: Portfolio, selector: FittedSelector) -> None:
    portfolio.check_has(selector.algorithms, selector.steps, "the selector needs")
    if selector.origin.get("maximize", portfolio.maximize) != portfolio.maximize:
        raise InputError(f"The selector and {portfolio.file.path} disagree on whether higher is better.")
    _check_cutoff(portfolio, selector)


def _check_cutoff(portfolio: Portfolio, selector: FittedSelector) -> None:
    """Which solver is best, and how long each slot is, depend on the cutoff."""
    # A policy for a quality has no times, but its runs were measured under a cutoff too.
    fitted_for = selector.policy.cutoff or selector.origin.get("cutoff")
    given = portfolio.limits.cpu
    has_choice = len(selector.algorithms) > 1
    if fitted_for is not None and has_choice and not math.isclose(fitted_for, given):
        raise InputError(
            f"The selector was fitted for a cutoff of {fitted_for:.10g}, and {portfolio.file.path} has {given:.10g}. "
            f"Set cutoff = {fitted_for:.10g} there, or fit a selector on runs with the cutoff {given:.10g}."
        )


def _decide_and_run(attempt: _Attempt, selector: FittedSelector, instance: Path) -> None:
    before = attempt.cores[0].seconds
    printed, failed = attempt.features(selector.steps)
    matrix = selector.encode_steps(printed, failed)
    decision = selector.decide(matrix, [instance], before - attempt.cores[0].seconds)
    ranking = [selector.algorithms[position] for position in decision.ranking[0]]
    attempt.schedule(decision.what_runs.as_lists(selector.algorithms)[0], ranking)


def solve(
    portfolio: PathLike,
    selector: FittedSelector | PathLike,
    instance: PathLike,
    *,
    trust: bool = False,
    stdout: BinaryIO | None = None,
    stderr: BinaryIO | None = None,
) -> Solution:
    """Run the presolvers, the feature steps and the schedule on one instance, until the first answer.

    Args:
        portfolio: The portfolio file, from which alone commands come.
        selector: A fitted selector, or its file.
        instance: The instance's file.
        trust: Allow a pickled selector, which can run any code.
        stdout: A binary stream that gets the winner's output piece by piece, in place of the solution.
        stderr: The same for the winner's standard error.

    Returns:
        A solution, with `algorithm`, `code`, `stdout`, `stderr` and `runs`.
    """
    check_switches(trust=trust)
    plan, path = read_portfolio(portfolio), Path(instance).absolute()
    fitted = selector if isinstance(selector, FittedSelector) else load(selector, trust=trust)
    _check_fit(plan, fitted)
    if path.is_relative_to("/dev"):
        # Such as /dev/stdin, which would mean another file to the solver.
        path = path.resolve()
    if not path.is_file():
        raise InputError(f"{instance} is no file.")
    with tempfile.TemporaryDirectory() as scratch:
        attempt = _Attempt(plan, path, Path(scratch))
        try:
            for name, seconds in fitted.presolvers:
                attempt.slot(attempt.cores[0], name, seconds)
            if not attempt.is_over:
                _decide_and_run(attempt, fitted, path)
            return attempt.solution(stdout, stderr)
        finally:
            for core in attempt.cores:
                core.server.close()
