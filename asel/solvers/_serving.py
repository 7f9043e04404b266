"""A portfolio and its selector as one solver, for any number of instances."""

import math
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Self

from asel.common import InputError, Option, PathLike, check_number, check_switches, warn
from asel.deploy import FittedSelector, load
from asel.solvers._attempt import Answer, Attempt
from asel.solvers._core import Core
from asel.solvers._delivery import cleared_destination, resembles
from asel.solvers._function import returned_value
from asel.solvers._naming import named_files
from asel.solvers._portfolio import Portfolio, read_portfolio
from asel.solvers._scratch import Scratch

OUT_OF_TIME = 124
ALL_FAILED = 125
# As a shell reports an end by SIGTERM.
STOPPED = 143


@dataclass(frozen=True)
class Solution:
    """What became of one instance.

    Attributes:
        algorithm: The winner, or None.
        code: Its exit code. Without a winner, 124 if time ran out, 125 if every solver failed, and 143 after `stop`.
        stdout: The winner's output, unless a stream took it.
        stderr: The same for its standard error.
        runs: What ran, as (name, status, CPU seconds).
        quality: The winner's, if the portfolio measures one.
        output: The file that the winner delivered, or None.
        failures: Why each solver that gave up did so.
        value: What the winner returned, if it is a function.
    """

    algorithm: str | None
    code: int
    stdout: bytes
    stderr: bytes
    runs: list[tuple[str, str, float]]
    quality: float | None = None
    output: Path | None = None
    failures: dict[str, str] = field(default_factory=dict)
    value: object = None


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


def _instance_path(instance: object) -> Path:
    if not isinstance(instance, str | os.PathLike):
        raise InputError(f"For a portfolio file, an instance is a path; got {instance!r:.60}.")
    path = Path(instance).absolute()
    if path.is_relative_to("/dev"):
        # Such as /dev/stdin, which would mean another file to the solver.
        path = path.resolve()
    if not str(instance) or not (path.is_file() or path.is_dir()):
        raise InputError(f"{instance or 'An empty name'} is no file or folder.")
    return path


def _release(cores: list[Core], scratch: Scratch) -> None:
    for core in cores:
        core.close()
    scratch.close()


class PortfolioSolver:
    """Reads a portfolio and a selector once, and solves one instance after another. Use it in a `with`.

    Args:
        portfolio: The portfolio file, from which alone commands come, or a `PythonPortfolio`.
        selector: A fitted selector, or its file.
        trust: Allow a pickled selector, which can run any code.
    """

    def __init__(
        self, portfolio: Portfolio | PathLike, selector: FittedSelector | PathLike, *, trust: bool = False
    ) -> None:
        check_switches(trust=trust)
        self._portfolio = read_portfolio(portfolio)
        self._inputs = {"the portfolio file": [self._portfolio.file.path.absolute()]}
        if not isinstance(selector, FittedSelector):
            self._inputs["the selector"] = [Path(selector).absolute()]
            selector = load(selector, trust=trust)
        self._selector = selector
        _check_fit(self._portfolio, selector)

        self._one_at_a_time = threading.Lock()
        self._attempt: Attempt | None = None
        self._is_stopped = False
        self._cores = [Core()]
        self._scratch = Scratch()
        self._release = weakref.finalize(self, _release, self._cores, self._scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End its processes, and remove its temporary folder."""
        self._release()

    def stop(self) -> None:
        """Make `solve` return with the best solution so far, and start nothing more.

        A signal handler or another thread may call this.
        """
        self._is_stopped = True
        attempt = self._attempt
        if attempt:
            attempt.stop()

    def check_has_output(self) -> None:
        """Refuse unless a solver that the selector can choose writes a file."""
        if self._portfolio.has_objects:
            raise InputError("A function writes no output file. What it returns is the solution's `value`.")
        commands = [self._portfolio.solvers[name] for name in self._selector.algorithms]
        if not any("output" in command.placeholders for command in commands):
            raise InputError(
                f"{Option('output')} needs a solver that writes a file. "
                f"Put {{output}} into the commands in {self._portfolio.file.path}."
            )

    def _possible_instances(self, output: Path, instance: Path) -> Iterable[Path]:
        """In `--output new/*.mps`, with the name forgotten, the shell makes an instance the output."""
        if not os.path.isfile(output):  # noqa: PTH113
            return ()
        return [output] if resembles(output, instance) or output.resolve() in self._instance_files else ()

    @cached_property
    def _instance_files(self) -> set[Path]:
        return {path.resolve() for path in self._portfolio.instance_files()}

    def _destination(self, output: PathLike, instance: object) -> Path:
        self.check_has_output()
        commands = [*self._portfolio.solvers.values(), *self._portfolio.steps.values()]
        named = {path for each in commands for path in named_files(self._portfolio, each, str(instance))}
        inputs = {
            "the instance": [Path(str(instance))],
            **self._inputs,
            "a file that a command names": filter(os.path.isfile, named),
            "what seems to be another instance": self._possible_instances(Path(output), Path(str(instance))),
        }
        return cleared_destination(output, inputs)

    def _carry_out(self, attempt: Attempt, spent: float) -> None:
        selector, first = self._selector, self._cores[0]
        cutoff = self._portfolio.limits.cpu
        # Where a quality is measured, only the solver's own time counts.
        has_quality = self._portfolio.has_quality
        first.seconds = cutoff if has_quality else cutoff - spent
        if first.seconds <= 0:
            warn(f"Starting took {spent:.2f} CPU seconds, and the cutoff is {cutoff:g}. No solver can run.")
            return
        attempt.presolve(first, selector.presolvers)
        if attempt.is_over:
            return

        before = first.seconds
        printed, failed = attempt.features(first, selector.steps)
        if attempt.is_over:
            return
        costs = spent + before - first.seconds
        decision = selector.decide(selector.encode_steps(printed, failed), [attempt.name], costs)
        schedule = decision.what_runs.as_lists(selector.algorithms)[0]
        ranking = [selector.algorithms[position] for position in decision.ranking[0]]

        while len(self._cores) < len(schedule):
            self._cores.append(Core())
        seconds_left = cutoff if has_quality else first.seconds
        for core in self._cores:
            core.seconds = seconds_left
        attempt.schedule(dict(zip(self._cores, schedule, strict=False)), ranking)

    def _without_winner(self, attempt: Attempt) -> Solution:
        code = OUT_OF_TIME
        if attempt.is_stopped:
            code = STOPPED
        elif attempt.failures.keys() >= set(self._selector.algorithms):
            code = ALL_FAILED
        return Solution(None, code, b"", b"", attempt.runs, failures=attempt.failures)

    def _code_of(self, winner: Answer) -> int:
        """A solver that was stopped with a quality may end in any way, and has still delivered."""
        code = winner.run.code
        return code if code is not None and code in self._portfolio.solvers[winner.algorithm].ok else 0

    def _value_of(self, winner: Answer) -> object:
        has_returned = self._portfolio.solvers[winner.algorithm].function and winner.run.status == "ok"
        return returned_value(winner.spool.written) if has_returned else None

    def solve(
        self,
        instance: object,
        *,
        output: PathLike | None = None,
        stdout: BinaryIO | None = None,
        stderr: BinaryIO | None = None,
        spent: float = 0.0,
    ) -> Solution:
        """Run the presolvers, the feature steps and the schedule on one instance, until the first answer.

        Args:
            instance: The instance's file or folder. For a `PythonPortfolio`, the object itself.
            output: Gets the file that the winner wrote to {output}. An earlier file of this name is removed first.
            stdout: A binary stream that gets the winner's output piece by piece, in place of the solution.
            stderr: The same for the winner's standard error.
            spent: CPU seconds of the cutoff that are used up already.
        """
        check_number("spent", spent, 0)
        if not self._release.alive:
            raise InputError("This solver is closed.")
        if not self._portfolio.has_objects:
            instance = str(_instance_path(instance))
        destination = None if output is None else self._destination(output, instance)
        with self._one_at_a_time, tempfile.TemporaryDirectory(dir=self._scratch.path) as scratch:
            attempt = self._attempt = Attempt(self._portfolio, instance, Path(scratch))
            if self._is_stopped:
                attempt.stop()
            self._carry_out(attempt, spent)
            winner = attempt.winner
            if winner is None:
                return self._without_winner(attempt)

            # The file comes first, so that it is there for whoever reads the answer.
            if destination and not winner.spool.deliver(destination):
                warn(
                    f"{winner.algorithm} won, but its command writes no file to {{output}}. So there is no {output}."
                )
                destination = None
            return Solution(
                algorithm=winner.algorithm,
                code=self._code_of(winner),
                stderr=winner.spool.pass_on("err", stderr),
                stdout=winner.spool.pass_on("out", stdout),
                runs=attempt.runs,
                quality=winner.run.quality,
                output=destination,
                failures=attempt.failures,
                value=self._value_of(winner),
            )
