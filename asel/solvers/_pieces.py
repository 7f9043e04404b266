"""The runs that a collection needs, each under a hash of all that it depends on."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from asel.common import InputError, file_hash
from asel.solvers._portfolio import Portfolio, program_of
from asel.solvers._run import Command


class Piece(NamedTuple):
    """One run of a solver or a step. `key` changes with its command, its program's files, its limits or its instance."""

    name: str
    is_step: bool
    instance: str
    repetition: int
    key: str

    @property
    def owner(self) -> tuple[str, bool]:
        """A solver and a step may share a name."""
        return self.name, self.is_step


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def named_files(command: Command) -> list[Path]:
    """Its program, and every word that names a file, such as a script."""
    files = [Path(command.folder, word.rpartition("=")[2]) for word in command.words_with_options[1:]]
    if command.words[0] != "{python}":
        files.append(Path(program_of(command) or ""))
    # Unlike pathlib's, this test takes a word that is too long for a file's name.
    return [path for path in files if os.path.isfile(path)]  # noqa: PTH113


def _identity(command: Command, hash_of: Callable[[Path], str], *others: object) -> str:
    hashes = [hash_of(path) for path in named_files(command)]
    if any("import gbdc" in word for word in command.words):
        hashes.append(metadata.version("gbdc"))
    return _hash(command.words_with_options, command.ok, command.answer, command.quality, hashes, *others)


def _identities(portfolio: Portfolio) -> dict[tuple[str, bool], str]:
    limits = (portfolio.limits.cpu, portfolio.limits.memory)
    # All combinations of a solver share its program, which may be large.
    hash_of = cache(file_hash)
    identities = {
        (name, False): _identity(command, hash_of, limits) for name, command in portfolio.solvers.items()
    }
    for name, required in portfolio.requires.items():
        earlier = [identities[other, True] for other in required]
        identities[name, True] = _identity(portfolio.steps[name], hash_of, limits, earlier)
    return identities


def pieces_of(portfolio: Portfolio, instances: Sequence[str]) -> list[Piece]:
    """Shuffled, so that a slow spell of the machine falls on all solvers alike."""
    identities = _identities(portfolio)
    pieces = []
    for instance in instances:
        content = file_hash(portfolio.folder / instance)
        if not content:
            raise InputError(f"{portfolio.folder / instance} cannot be read.")
        for (name, is_step), identity in identities.items():
            for repetition in range(1, 1 + (1 if is_step else portfolio.repetitions)):
                key = _hash(name, is_step, identity, instance, content, repetition)
                pieces.append(Piece(name, is_step, instance, repetition, key))
    return sorted(pieces, key=lambda piece: _hash(piece.owner, piece.instance, piece.repetition))
