"""The measurements of a collection, stored as they end."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from asel.common import writing
from asel.scenario import CAPPED
from asel.solvers._pieces import Piece
from asel.solvers._run import Run
from asel.solvers._tree import Limits

# `collect` writes the first, and `verify` the second.
COLLECTED, VERIFIED = "measurements.jsonl", "verification.jsonl"


def _reach(run: Run) -> float:
    """How far a run got: only a capped one leaves something to learn."""
    return run.limit if run.status == CAPPED and run.limit else math.inf


class Log:
    """A line is added to the file `own` as each run ends. A line that was cut off is skipped.

    What the folder's other log holds is known too, but was paid for there.

    Attributes:
        attempts: Every run of a solver in the own file, also those that no longer count as measurements.
        spent: Their CPU seconds.
    """

    def __init__(self, folder: Path, limits: Limits, own: str = COLLECTED) -> None:
        self._path, self._limits = folder / own, limits
        self._runs: dict[str, defaultdict[str, list[Run]]] = {}
        self.attempts: list[tuple[Piece, Run]] = []
        self.spent = 0.0
        for name in (COLLECTED, VERIFIED):
            self._runs[name] = defaultdict(list)
            if name == own or (folder / name).exists():
                self._read(folder / name)

    def _read(self, path: Path) -> None:
        with writing(path), path.open("a+", encoding="utf-8") as stream:
            stream.seek(0)
            line = "\n"
            for line in stream:
                with suppress(ValueError, KeyError, TypeError):
                    self._note(path, *self._parsed(json.loads(line)))
            stream.write("" if line.endswith("\n") else "\n")

    def _parsed(self, entry: Mapping[str, Any]) -> tuple[Piece, Run | None]:
        piece = Piece(*(entry[name] for name in Piece._fields))
        if entry["run"] is None:
            return piece, None
        return piece, self._upgraded(Run(**entry["run"]))

    def _upgraded(self, run: Run) -> Run:
        """Older logs call a run ok that was stopped with a quality in hand."""
        was_stopped = run.wall is not None or run.seconds > self._limits.cpu
        if run.status == "ok" and run.quality is not None and was_stopped:
            return replace(run, status="timeout")
        return run

    def _note(self, path: Path, piece: Piece, run: Run | None) -> None:
        runs = self._runs[path.name]
        if run is None:
            runs.pop(piece.key, None)
            return
        if path == self._path and not piece.is_step:
            self.spent += run.seconds
            self.attempts.append((piece, run))
        was_stopped_too_soon = run.wall and run.wall < self._limits.wall
        if not was_stopped_too_soon:
            runs[piece.key].append(run)

    def _append(self, piece: Piece, run: Run | None) -> None:
        with writing(self._path), self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps({**piece._asdict(), "run": run and asdict(run)}) + "\n")
        self._note(self._path, piece, run)

    def history(self, piece: Piece) -> list[Run]:
        """Its runs, with the most telling last. Those that a lower wall limit than today's stopped are left out."""
        runs = [run for by_key in self._runs.values() for run in by_key.get(piece.key, ())]
        return sorted(runs, key=_reach)

    def known(self, piece: Piece) -> Run | None:
        history = self.history(piece)
        return history[-1] if history else None

    def is_measured(self, piece: Piece) -> bool:
        run = self.known(piece)
        return run is not None and run.status != CAPPED

    def save(self, piece: Piece, run: Run) -> None:
        self._append(piece, run)

    def forget(self, piece: Piece) -> None:
        self._append(piece, None)
