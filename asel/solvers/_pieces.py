"""The runs that a collection needs, each under a hash of all that it depends on."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from asel.common import InputError
from asel.solvers._command import Command
from asel.solvers._naming import companions, shared_files
from asel.solvers._portfolio import Portfolio, content_hash


class Piece(NamedTuple):
    """One run of a solver or a step. `key` changes with its command, its program's files, its limits or its instance.

    Logs of the formats 1 and 2 hold it under `former_key`, which also changes with a solver's patterns.
    """

    name: str
    is_step: bool
    instance: str
    repetition: int
    key: str
    former_key: str = ""

    @property
    def owner(self) -> tuple[str, bool]:
        """A solver and a step may share a name."""
        return self.name, self.is_step


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _fingerprints(command: Command, hash_of: Callable[[Path], str]) -> list[str]:
    """Of all that its words do not show."""
    hashes = [hash_of(path) for path in shared_files(command)]
    if command.prepare:
        # What is not installed is found out before any run.
        command.prepare()
    if command.version:
        hashes.append(command.version())
    if "cutoff" in command.placeholders:
        hashes.append(f"whole cutoff: {command.whole_cutoff}")
    return hashes


class _Identity(NamedTuple):
    """The part of a piece's keys that is the same on every instance."""

    present: str
    former: str


def _identities(portfolio: Portfolio, hash_of: Callable[[Path], str]) -> dict[tuple[str, bool], _Identity]:
    limits = (portfolio.limits.cpu, portfolio.limits.memory)
    identities = {}
    for name, solver in portfolio.solvers.items():
        words, hashes = solver.words_with_options, _fingerprints(solver, hash_of)
        former = _hash(words, solver.ok, solver.answer, solver.quality, hashes, limits)
        identities[name, False] = _Identity(_hash(words, hashes, limits), former)
    for name, step in portfolio.steps.items():
        earlier = [identities[other, True] for other in portfolio.requires[name]]
        own = (step.words_with_options, step.ok, None, None, _fingerprints(step, hash_of))
        own_limits = (portfolio.step_seconds[name], portfolio.limits.memory)
        identities[name, True] = _Identity(
            _hash(*own, own_limits, [each.present for each in earlier]),
            _hash(*own, limits, [each.former for each in earlier]),
        )
    return identities


def pieces_of(portfolio: Portfolio, instances: Sequence[str]) -> list[Piece]:
    """Shuffled, so that a slow spell of the machine falls on all solvers alike."""
    # Many runs share a program or a model, which may be large.
    hash_of = cache(content_hash)
    identities = _identities(portfolio, hash_of)
    pieces = []
    for instance, content in portfolio.instance_hashes(instances).items():
        if not content:
            raise InputError(f"The instance {instance} of {portfolio.file.path} cannot be read.")
        for (name, is_step), identity in identities.items():
            beside = map(hash_of, companions(portfolio, portfolio.command(name, is_step), instance))
            inputs = " ".join([content, *beside])
            for repetition in range(1, 1 + (1 if is_step else portfolio.repetitions)):
                keys = [_hash(name, is_step, each, instance, inputs, repetition) for each in identity]
                pieces.append(Piece(name, is_step, instance, repetition, *keys))
    return sorted(pieces, key=lambda piece: _hash(piece.owner, piece.instance, piece.repetition))
