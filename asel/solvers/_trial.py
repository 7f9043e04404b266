"""Real solvers for `verify`: single runs on request, kept in a log of their own beside a scenario."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from asel.budget import Batch
from asel.common import InputError, Option, PathLike, Scheduler, listing, locked
from asel.jobs import executor, progress_bar
from asel.scenario import Scenario
from asel.solvers._answers import without_contradictions
from asel.solvers._bench import Bench, execution_for
from asel.solvers._log import VERIFIED, Log
from asel.solvers._pieces import pieces_of
from asel.solvers._portfolio import Portfolio, check_utf8, read_portfolio
from asel.solvers._record import RECORD, read_collection
from asel.solvers._scenario import scenario_of, with_new_folds
from asel.solvers._table import RunTable
from asel.task import Runs, Task


def _check_match(portfolio: Portfolio, scenario: Scenario) -> None:
    path = portfolio.file.path
    portfolio.check_runtimes_once("verify")
    # A scenario without features is read as having one empty step.
    steps = scenario.steps if scenario.features.shape[1] else ()
    portfolio.check_has(scenario.algorithms, steps, f"{scenario.name} has")
    if not math.isclose(scenario.cutoff or 0, portfolio.limits.cpu):
        raise InputError(
            f"{scenario.name} has the cutoff {scenario.cutoff}, and {path} has {portfolio.limits.cpu:.10g}."
        )


def _fresh_instances(portfolio: Portfolio, scenario: Scenario, patterns: Sequence[str]) -> list[str]:
    """Refuses any that the scenario holds, also under another name."""
    try:
        fresh = sorted(set().union(*map(portfolio.matching, patterns)))
    except InputError as error:
        raise InputError(f"{Option('instances')}: {error}") from None
    check_utf8(fresh)
    by_content = {content: name for name, content in portfolio.instance_hashes(scenario.instances).items()}
    # An instance whose file is gone has no content to compare.
    by_content.pop("", None)
    held = []
    for name, content in portfolio.instance_hashes(fresh).items():
        twin = name if name in scenario.instances else by_content.get(content)
        if twin is not None:
            held.append(name if twin == name else f"{name} (as {twin})")
    if held:
        raise InputError(
            f"These instances are not fresh, since {scenario.name} holds them: {listing(held, 3)}."
        )
    return fresh


class LiveTrial:
    """What it knows comes from the folder's logs alone, so it is always of today's commands and files."""

    def __init__(self, bench: Bench, fresh: Sequence[str]) -> None:
        self._bench, self._fresh = bench, set(fresh)

    def fresh_scenario(self) -> Scenario:
        """The fresh instances with their features, which are measured now, and no runs."""
        bench = self._bench
        pieces = [piece for piece in bench.pieces if piece.instance in self._fresh]
        steps = [piece for piece in pieces if piece.is_step]
        bench.complete(steps)
        runs = dict.fromkeys(pieces) | bench.known(steps)
        return scenario_of("fresh", bench.portfolio, runs, with_new_folds({}, sorted(self._fresh)))

    def _table(self, task: Task) -> RunTable:
        return RunTable(self._bench, list(task.instances), task.algorithms)

    def known(self, task: Task) -> Runs:
        table = self._table(task)
        runs = self._bench.known(table.pieces.values())
        table.record(without_contradictions(runs, self._bench.portfolio).items())
        return table.ledger.runs()

    def attempt(self, task: Task, batch: Batch) -> float:
        """Returns the CPU seconds that it took."""
        seconds = 0.0
        with progress_bar(len(batch.rows)) as advance:
            for piece, run in self._bench.measure(self._table(task).requests(batch)):
                seconds += run.seconds
                advance(piece.name)
        return seconds


@contextmanager
def live_trial(
    given: Portfolio | PathLike,
    scenario: Scenario,
    folder: Path,
    patterns: Sequence[str],
    jobs: int,
    scheduler: Scheduler,
) -> Iterator[LiveTrial]:
    """`folder` is the scenario's, and `patterns` match the fresh instances, if there are any."""
    portfolio = read_portfolio(given)
    _check_match(portfolio, scenario)
    execution = execution_for(portfolio, jobs, scheduler)
    fresh = _fresh_instances(portfolio, scenario, patterns)
    old = list(scenario.instances)
    if fresh:
        # They are not run. Their stored runs tell the guards which solvers work, and on which CPU.
        old = list(filter(portfolio.holds, old))
    pieces = pieces_of(portfolio, old + fresh)
    if (folder / RECORD).exists():
        # This refuses the logs of a later release.
        read_collection(folder)
    with locked(folder), executor(execution) as workers:
        log = Log(folder, portfolio.limits, VERIFIED)
        yield LiveTrial(Bench(portfolio, pieces, log, workers, execution), fresh)
