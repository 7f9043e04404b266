"""Finished folds and trials, stored under a hash of everything that they depend on."""

import hashlib
import json
import zipfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from asel.common import file_hash, listing, replacing, shipped, warn, write_text, writing
from asel.models import Fingerprint
from asel.selectors import Selector, versions
from asel.task import Experiment


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:24]


@cache
def _asels_own_code() -> str:
    """Its version number does not change with every commit."""
    files = [*Path(__file__).parents[2].rglob("*.py"), *shipped("r_bridge").glob("inst/server/*.R")]
    return _hash(*sorted(map(file_hash, files)))


class StoredWork:
    """The work of one model on one task. Each piece is a file of arrays, written whole or not at all."""

    def __init__(
        self, folder: Path, experiment: Experiment, label: str, model: Selector, fingerprint: Fingerprint
    ) -> None:
        self._folder = folder / "work"
        self._label = label
        self._fingerprint = fingerprint
        faulty_parts = sorted({problem.part for problem in experiment.task.step_table.problems})
        self._key = _hash(
            label, experiment.digest, faulty_parts, asdict(fingerprint), versions(model), _asels_own_code()
        )
        self._listing = self._folder / f"{self._key}-files.json"
        self._files: dict[str, str] | None = None

    def open(self, redo: bool = False) -> None:
        """Keep what is stored only if the files that the model read are unchanged."""
        try:
            files = dict(json.loads(self._listing.read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            self._discard()
            return
        changed = [name for name, digest in files.items() if file_hash(name) != digest]
        if self._fingerprint.unseen:
            warn(f"{self._label} is computed afresh, since asel cannot see {self._fingerprint.unseen}.")
        elif changed:
            warn(f"{self._label} is computed afresh, since it read {listing(changed)}, which changed.")
        if redo or changed or self._fingerprint.unseen or self._fingerprint.modules:
            self._discard()
        else:
            self._files = files

    def _discard(self) -> None:
        with writing(self._folder):
            for path in self._folder.glob(f"{self._key}-*"):
                path.unlink()

    def _path(self, piece: object) -> Path:
        return self._folder / f"{self._key}-{_hash(piece)}.npz"

    def load(self, piece: object) -> dict[str, np.ndarray] | None:
        """`piece` says which fold or trial is meant, in plain values."""
        try:
            with np.load(self._path(piece)) as stored:
                return dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def save(self, piece: object, arrays: dict[str, Any]) -> None:
        if self._files is None:
            self._files = {}
            write_text(self._listing, "{}")
        with replacing(self._path(piece)) as scratch, scratch.open("wb") as stream:
            np.savez(stream, **arrays)
