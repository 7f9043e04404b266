"""The measurements of a collection, stored as they end."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from asel.common import writing
from asel.scenario import CAPPED
from asel.solvers._pieces import Piece
from asel.solvers._portfolio import Portfolio
from asel.solvers._run import Run
from asel.solvers._starving import is_false_timeout
from asel.solvers._transcript import judged_afresh, keep, rules_of
from asel.solvers._tree import Limits

# `collect` writes the first, and `verify` the second.
COLLECTED, VERIFIED = "measurements.jsonl", "verification.jsonl"
_STORED_OF_A_PIECE = ("name", "is_step", "instance", "repetition", "key")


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
        self._doubted: defaultdict[str, list[Run]] = defaultdict(list)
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
                    entry = json.loads(line)
                    self._note(path, *self._parsed(entry), entry.get("doubted", False))
            stream.write("" if line.endswith("\n") else "\n")

    def _parsed(self, entry: Mapping[str, Any]) -> tuple[Piece, Run | None]:
        piece = Piece(*(entry[name] for name in _STORED_OF_A_PIECE))
        if entry["run"] is None:
            return piece, None
        return piece, self._upgraded(Run(**entry["run"]))

    def _upgraded(self, run: Run) -> Run:
        """Older logs call a run ok that was stopped with a quality in hand."""
        was_stopped = run.wall is not None or run.seconds > self._limits.cpu
        if run.status == "ok" and run.quality is not None and was_stopped:
            return replace(run, status="timeout")
        return run

    def _note(self, path: Path, piece: Piece, run: Run | None, is_doubted: bool) -> None:
        runs = self._runs[path.name]
        if run is None:
            forgotten = runs.pop(piece.key, [])
            if is_doubted:
                self._doubted[piece.key] += forgotten
            return
        if path == self._path and not piece.is_step:
            self.spent += run.seconds
            self.attempts.append((piece, run))
        was_stopped_too_soon = run.wall and run.wall < self._limits.wall
        if not was_stopped_too_soon:
            runs[piece.key].append(run)

    def _append(self, piece: Piece, run: Run | None, is_doubted: bool = False) -> None:
        entry = {name: getattr(piece, name) for name in _STORED_OF_A_PIECE} | {"run": run and asdict(run)}
        if is_doubted:
            entry["doubted"] = True
        with writing(self._path), self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(entry) + "\n")
        self._note(self._path, piece, run, is_doubted)

    def _reviewed(self, portfolio: Portfolio, piece: Piece, run: Run) -> Run | None:
        """What the run means under today's portfolio, or None if it must be made again."""
        if is_false_timeout(portfolio.command(*piece.owner), run):
            return None
        if piece.is_step:
            # Steps once had the whole cutoff.
            limit = portfolio.step_seconds[piece.name]
            return run if run.limit == limit or (run.status == "ok" and run.seconds <= limit) else None
        had_another_grace = run.grace is not None and run.grace != self._limits.grace
        if had_another_grace and portfolio.has_quality and run.status in ("timeout", CAPPED):
            return None
        command = portfolio.solvers[piece.name]
        if run.status == CAPPED or run.rules in ("", rules_of(command)):
            return run
        afresh = judged_afresh(run, command, self._path.parent)
        has_same_settings = run.rules == rules_of(command, edition="")
        return run if afresh is None and has_same_settings else afresh

    def review(self, portfolio: Portfolio, pieces: Iterable[Piece]) -> None:
        """Judges the stored runs of these pieces by today's `ok`, `answer` and `quality`. The files stay as they are."""
        reviewed: dict[tuple[str, float], Run] = {}
        for piece in pieces:
            for by_key in self._runs.values():
                stored = by_key.pop(piece.former_key, []) + by_key.pop(piece.key, [])
                by_key[piece.key] = list(
                    filter(None, (self._reviewed(portfolio, piece, run) for run in stored))
                )
            for doubted in self._doubted.pop(piece.key, []):
                run = self._reviewed(portfolio, piece, doubted)
                if run and run.status != "crash":
                    self._runs[self._path.name][piece.key].append(run)
            reviewed |= {(piece.key, run.started): run for run in self.history(piece)}
        self.attempts = [(piece, reviewed.get((piece.key, run.started), run)) for piece, run in self.attempts]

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

    def save(self, piece: Piece, run: Run, transcript: bytes | None = None) -> None:
        if transcript and run.status != CAPPED:
            run = replace(run, transcript=keep(self._path.parent, transcript))
        self._append(piece, run)

    def forget(self, piece: Piece, is_doubted: bool = False) -> None:
        """A crash that `is_doubted` comes back if other patterns or exit codes make a measurement of it."""
        if any(not run.rules for run in self.history(piece)):
            self._append(piece._replace(key=piece.former_key), None)
        self._append(piece, None, is_doubted)
