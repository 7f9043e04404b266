"""The measurements of a collection, stored as they end."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from asel.common import writing
from asel.jobs import Reply
from asel.solvers._pieces import Piece
from asel.solvers._run import Run
from asel.solvers._tree import Limits

LOG = "measurements.jsonl"


class Log:
    """A line is added as each run ends. A line that was cut off is skipped."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._path, self._limits = folder / LOG, limits
        self._runs: dict[str, Run] = {}
        with writing(self._path), self._path.open("a+", encoding="utf-8") as stream:
            stream.seek(0)
            line = "\n"
            for line in stream:
                with suppress(ValueError, KeyError, TypeError):
                    self._note(json.loads(line))
            stream.write("" if line.endswith("\n") else "\n")

    def _note(self, entry: Mapping[str, Any]) -> None:
        if entry["run"] is None:
            self._runs.pop(entry["key"])
        else:
            self._runs[entry["key"]] = self._upgraded(Run(**entry["run"]))

    def _upgraded(self, run: Run) -> Run:
        """Older logs call a run ok that was stopped with a quality in hand."""
        was_stopped = run.wall is not None or run.seconds > self._limits.cpu
        if run.status == "ok" and run.quality is not None and was_stopped:
            return replace(run, status="timeout")
        return run

    def _append(self, piece: Piece, run: Run | None) -> None:
        with writing(self._path), self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps({**piece._asdict(), "run": run and asdict(run)}) + "\n")

    def load(self, piece: Piece) -> Reply | None:
        """From an earlier call, unless a wall limit that has since been raised stopped it."""
        run = self._runs.get(piece.key)
        if run is None or (run.wall and run.wall < self._limits.wall):
            return None
        return Reply(run)

    def save(self, piece: Piece, reply: Reply) -> None:
        self._append(piece, reply.value)

    def forget(self, piece: Piece) -> None:
        self._append(piece, None)
