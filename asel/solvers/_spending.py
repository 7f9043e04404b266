"""A budget spent on real solvers: the planner's batches are run, and what they show goes back to it."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from asel.budget import Attempt, Batch, plan, progress, write_attempts
from asel.common import InputError
from asel.solvers._bench import Bench, Request
from asel.solvers._log import Log
from asel.solvers._meter import Meter, budget_meter
from asel.solvers._pieces import Piece
from asel.solvers._portfolio import Portfolio
from asel.solvers._run import Run
from asel.solvers._table import RunTable

# The system counts CPU time in steps of 0.01 s, so a much lower limit could not be kept.
_SHORTEST_LIMIT = 0.05
# A run is stopped a little after its limit, and that is paid for too. This much is kept in reserve for each.
_LEAST_RESERVE = 0.1
# A budget buys runtimes, to which grace adds nothing. It is cut to this, which lets a solver tidy up within the reserve.
_LONGEST_GRACE = 0.03
# If a run goes further, as one with many threads may, the reserve becomes this many times that.
_RESERVE_FACTOR = 2


def list_attempts(folder: Path, log: Log, cutoff: float) -> None:
    """Writes attempts.csv."""
    attempts = []
    for piece, run in sorted(log.attempts, key=lambda attempt: attempt[1].started):
        attempts.append(Attempt(piece.instance, piece.name, run.limit or cutoff, run.seconds, run.status))
    write_attempts(folder, attempts)


def refuse_other_limits(
    folder: Path, earlier: Mapping[str, float], portfolio: Portfolio, pieces: Sequence[Piece]
) -> None:
    """Under another cutoff or memory limit, every run would be lost while its cost still counts."""
    if not earlier:
        return
    cutoff, memory = earlier["cpu"], earlier.get("memory", math.inf)
    if (cutoff, memory) == (portfolio.limits.cpu, portfolio.limits.memory):
        return
    paid_for = {piece.key for piece, _ in Log(folder, portfolio.limits).attempts}
    if not paid_for or any(piece.key in paid_for for piece in pieces):
        return
    setting = "another memory limit" if cutoff == portfolio.limits.cpu else f"a cutoff of {cutoff:.10g}"
    raise InputError(
        f"The runs in {folder} were made with {setting}. None would be kept, and their cost would still count "
        "against the budget. Go back to that setting, or choose a new folder."
    )


def _reserve_after(run: Run) -> float:
    overshoot = run.seconds - run.limit if run.limit else 0.0
    return max(_LEAST_RESERVE, _RESERVE_FACTOR * overshoot)


def _known_table(bench: Bench, instances: Sequence[str]) -> RunTable:
    """All that the log holds of the algorithms that are not dropped."""
    table = RunTable(bench, instances, sorted(bench.portfolio.solvers.keys() - bench.dropped.keys()))
    table.record((piece, run) for piece in table.pieces.values() for run in bench.log.history(piece))
    return table


class Spending:
    """Spends what the bench's log leaves of a budget.

    Attributes:
        planning_seconds: The wall time that went to planning, and to saying what has been learned.
    """

    def __init__(self, bench: Bench, instances: Sequence[str], features: np.ndarray, seed: int) -> None:
        self._bench, self._instances, self._features, self._seed = bench, instances, features, seed
        self._reserve = max((_reserve_after(run) for _, run in bench.log.attempts), default=_LEAST_RESERVE)
        self.planning_seconds = 0.0

    @contextmanager
    def _timed(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.planning_seconds += time.perf_counter() - start

    def _premises(self) -> tuple[float, frozenset[str], int]:
        """A plan holds only as long as these stay the same."""
        return self._reserve, frozenset(self._bench.dropped), len(self._bench.starved)

    def _run(self, table: RunTable, batch: Batch, meter: Meter) -> None:
        bench, reserve = self._bench, self._reserve

        def learned() -> str:
            with self._timed():
                return progress(table.ledger, table.algorithms)

        def requests() -> Iterator[Request]:
            for piece, limit in table.requests(batch):
                if self._reserve > reserve:
                    # The rest may no longer fit into the budget.
                    return
                if not bench.is_dropped(piece):
                    yield piece, limit

        for piece, run in bench.attempt_once(requests(), _LONGEST_GRACE):
            self._reserve = max(self._reserve, _reserve_after(run))
            with self._timed():
                table.record([(piece, run)])
            meter(bench.log.spent, learned)

    def _follow_plan(self, budget: float, meter: Meter) -> bool:
        """Whether it came to the plan's end."""
        premises = self._premises()
        with self._timed():
            table = _known_table(self._bench, self._instances)
        # The ledger lacks attempts that are outdated, and has those that `verify` paid for.
        on_the_ledger = table.ledger.spent + budget - self._bench.log.spent
        shortest = min(_SHORTEST_LIMIT, self._bench.portfolio.limits.cpu)
        batches = plan(
            table.ledger,
            self._features,
            on_the_ledger,
            self._seed,
            overshoot=self._reserve,
            shortest=shortest,
        )
        while self._premises() == premises:
            with self._timed():
                batch = next(batches, None)
            if batch is None:
                return True
            self._run(table, batch, meter)
        return False

    def spend(self, budget: float) -> None:
        with budget_meter(budget) as meter:
            is_done = False
            while not is_done and self._bench.log.spent < budget:
                is_done = self._follow_plan(budget, meter)
