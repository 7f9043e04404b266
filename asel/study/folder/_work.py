"""Finished folds and trials, stored under a hash of what they depend on.

The hash covers all that asel's and the libraries' models read. No hash can do that for the user's own code.
So its work serves only to continue a run that was stopped, and only once a piece of it has come out the same again.
"""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from asel.common import file_hash, listing, replacing, shipped, warn, write_text, writing
from asel.jobs import AskAgain
from asel.models import Fingerprint
from asel.runtime import Decision
from asel.selectors import Selector, versions
from asel.task import Experiment

Arrays = Mapping[str, ArrayLike]
_LAST_END = "the end of the last run"
_UNSEEN = "what could not be seen"


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:24]


@cache
def _asels_own_code() -> str:
    """Its version number does not change with every commit."""
    files = [*Path(__file__).parents[2].rglob("*.py"), *shipped("r_bridge").glob("inst/server/*.R")]
    return _hash(*sorted(map(file_hash, files)))


def _last_end(folder: Path) -> str:
    """Changes whenever a run into the folder ends, since that writes the results."""
    results = folder / "results.csv"
    if not results.exists():
        return ""
    return _hash(results.stat().st_mtime_ns, file_hash(results))


def _read(path: Path) -> dict[str, np.ndarray] | None:
    try:
        with np.load(path) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None


def _outcome(arrays: Arrays) -> dict[str, bytes]:
    """A trial's loss or a fold's decision, without the time that it took."""
    plain = {name: np.asarray(value) for name, value in arrays.items()}
    if "loss" in plain:
        return {"loss": plain["loss"].tobytes()}
    untimed = replace(Decision.from_arrays(plain), seconds=0.0)
    return {name: np.asarray(value).tobytes() for name, value in untimed.as_arrays().items()}


class StoredWork:
    """The work of one model on one task. Each piece is a file of arrays, written whole or not at all."""

    def __init__(
        self, folder: Path, experiment: Experiment, label: str, model: Selector, fingerprint: Fingerprint
    ) -> None:
        self._folder = folder / "work"
        self._label = label
        self._fingerprint = fingerprint
        faulty_parts = sorted({problem.part for problem in experiment.task.step_table.problems})
        task = (experiment.digest, faulty_parts)
        code = (fingerprint.definition, fingerprint.inputs, versions(model), _asels_own_code())
        self._key = _hash(label, task, code)

        self._surroundings = dict(fingerprint.surroundings)
        if fingerprint.runs_users_code:
            self._surroundings[_LAST_END] = _last_end(folder)
        if fingerprint.unseen:
            self._surroundings[_UNSEEN] = fingerprint.unseen
        self._surroundings_file = self._folder / f"{self._key}-surroundings.json"

        # While the stored pieces are in doubt, one is computed again as a probe, and new ones wait in memory.
        self._is_in_doubt = False
        self._probe: Path | None = None
        self._waiting: dict[Path, Arrays] = {}

    def open(self, redo: bool = False) -> None:
        """Discard what is stored, unless the model's surroundings are as they were."""
        try:
            before = dict(json.loads(self._surroundings_file.read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            before = None
        if redo or before is None:
            self._discard()
        elif reason := self._why_outdated(before):
            self._compute_afresh(reason)
        elif self._fingerprint.runs_users_code:
            self._is_in_doubt = any(self._folder.glob(f"{self._key}-*.npz"))

    def _why_outdated(self, before: Mapping[str, str]) -> str | None:
        now = self._surroundings
        changed = sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
        if _LAST_END in changed:
            return "it runs your own code, whose folds are kept only to continue a stopped run"
        if unseen := now.get(_UNSEEN) or before.get(_UNSEEN):
            return f"asel cannot see {unseen}"
        return f"{listing(changed)} changed" if changed else None

    def _compute_afresh(self, reason: str) -> None:
        warn(f"{self._label} is computed afresh, since {reason}.")
        self._discard()

    def _discard(self) -> None:
        with writing(self._folder):
            # This goes first: without it, pieces that are left count for nothing.
            self._surroundings_file.unlink(missing_ok=True)
            for path in self._folder.glob(f"{self._key}-*"):
                path.unlink()

    def _path(self, piece: object) -> Path:
        return self._folder / f"{self._key}-{_hash(piece)}.npz"

    def load(self, piece: object) -> dict[str, np.ndarray] | None:
        """`piece` says which fold or trial is meant, in plain values. None means that it must be computed."""
        path = self._path(piece)
        stored = _read(path)
        if stored is None or not self._is_in_doubt:
            return stored
        if self._probe is not None:
            raise AskAgain
        self._probe = path
        return None

    def save(self, piece: object, arrays: Arrays) -> None:
        path = self._path(piece)
        self._waiting[path] = arrays
        if self._is_in_doubt and path == self._probe:
            stored = _read(path)
            if stored is None or _outcome(stored) != _outcome(arrays):
                self._compute_afresh("a stored fold or trial did not come out the same again")
            self._is_in_doubt = False
        if not self._is_in_doubt:
            self._write_waiting()

    def _write_waiting(self) -> None:
        if not self._surroundings_file.exists():
            write_text(self._surroundings_file, json.dumps(self._surroundings))
        while self._waiting:
            path, arrays = self._waiting.popitem()
            with replacing(path) as scratch, scratch.open("wb") as stream:
                np.savez(stream, **arrays)  # type: ignore[arg-type]
