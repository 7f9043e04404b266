"""Solvers' runs in a ledger, which knows instances and algorithms by their positions."""

from collections.abc import Iterable, Sequence

from asel.budget import Batch, Ledger
from asel.scenario import CAPPED
from asel.solvers._bench import Bench, Request
from asel.solvers._pieces import Piece
from asel.solvers._run import Run
from asel.solvers._scenario import recorded
from asel.task import Status

_STATUSES = {"ok": Status.OK, "timeout": Status.TIMEOUT, CAPPED: Status.CAPPED}


class RunTable:
    """It starts empty. `pieces` has the piece at each row and column."""

    def __init__(self, bench: Bench, instances: Sequence[str], algorithms: Sequence[str]) -> None:
        self.algorithms = algorithms
        self.ledger = Ledger(len(instances), len(algorithms), bench.portfolio.limits.cpu)
        self._rows = {name: row for row, name in enumerate(instances)}
        self._columns = {name: column for column, name in enumerate(algorithms)}
        self.pieces: dict[tuple[int, int], Piece] = {}
        for piece in bench.pieces:
            if not piece.is_step and piece.name in self._columns:
                self.pieces[self._rows[piece.instance], self._columns[piece.name]] = piece

    def record(self, attempts: Iterable[tuple[Piece, Run]]) -> None:
        entries = []
        for piece, run in attempts:
            _, _, limit = recorded(run, self.ledger.cutoff)
            status = _STATUSES.get(run.status, Status.FAILED)
            entries.append(
                (self._rows[piece.instance], self._columns[piece.name], limit, run.seconds, status)
            )
        if entries:
            self.ledger.record(*zip(*entries, strict=True))

    def requests(self, batch: Batch) -> list[Request]:
        attempts = zip(batch.rows, batch.algorithms, batch.limits, strict=True)
        return [(self.pieces[row, column], float(limit)) for row, column, limit in attempts]
