"""Finished folds and trials, stored under a hash of what they depend on.

The hash covers all that asel's and the libraries' models read. No hash can do that for the user's own code,
so its work is never stored.
"""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from asel.common import file_hash, replacing, shipped, writing
from asel.models import Fingerprint
from asel.selectors import Selector, versions
from asel.task import Experiment

Arrays = Mapping[str, ArrayLike]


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
        self._is_reusable = fingerprint.is_complete
        faulty_parts = sorted({problem.part for problem in experiment.task.step_table.problems})
        task = (experiment.digest, faulty_parts)
        code = (fingerprint.definition, fingerprint.inputs, versions(model), _asels_own_code())
        self._key = _hash(label, task, code)

    def open(self, redo: bool = False) -> None:
        """With `redo`, discard what is stored."""
        if redo:
            with writing(self._folder):
                for path in self._folder.glob(f"{self._key}-*"):
                    path.unlink()

    def _path(self, piece: object) -> Path:
        return self._folder / f"{self._key}-{_hash(piece)}.npz"

    def load(self, piece: object) -> dict[str, np.ndarray] | None:
        """`piece` says which fold or trial is meant, in plain values. None means that it must be computed."""
        if not self._is_reusable:
            return None
        try:
            with np.load(self._path(piece)) as stored:
                return dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def save(self, piece: object, arrays: Arrays) -> None:
        if self._is_reusable:
            with replacing(self._path(piece)) as scratch, scratch.open("wb") as stream:
                np.savez(stream, **arrays)  # type: ignore[arg-type]
