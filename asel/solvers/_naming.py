"""The files that a command names. Its runs depend on them, and `solve` must not replace them."""

import glob
import os
import re
import shlex
from contextlib import suppress
from functools import cache
from pathlib import Path

from asel.solvers._command import Command
from asel.solvers._entries import program_of
from asel.solvers._portfolio import Portfolio

# What separates the paths within a word, which may be a shell's script.
_BETWEEN_PATHS = re.compile(r"""[\s'"=,;|&<>()`]+""")
# A script writes the file after >, and does not depend on it.
_REDIRECTION = re.compile(r""">+\s*("[^"]*"|'[^']*'|[^\s;|&)]+)""")
_FULL_PATH = re.compile(r"\{(dir|instance)\}.*")


def _parts(word: str) -> list[str]:
    """All in a word that may be a path. The order is part of stored runs' keys."""
    script = _REDIRECTION.sub(" ", word)
    parts = [word.rpartition("=")[2], word, *_BETWEEN_PATHS.split(script)]
    # A word that is no script may have a lone quote.
    with suppress(ValueError):
        parts += shlex.split(script)
    return list(dict.fromkeys(parts))


def shared_files(command: Command) -> list[Path]:
    """Those that are the same on every instance, such as a script, and then its program."""
    if command.function:
        return []
    files = [Path(command.folder, part) for word in command.words_with_options[1:] for part in _parts(word)]
    if command.words[0] != "{python}":
        files.append(Path(program_of(command) or ""))
    # Unlike pathlib's, this test takes a word that is too long for a file's name.
    return [path for path in files if os.path.isfile(path)]  # noqa: PTH113


@cache
def _patterns(words: tuple[str, ...], folder: str) -> set[str]:
    patterns = set()
    for word in words:
        for part in _parts(word):
            if full_path := _FULL_PATH.search(part):
                patterns.add(full_path[0])
            elif "{stem}" in part:
                patterns.add(str(Path(glob.escape(folder), part)))
    return patterns - {"{instance}"}


def companion_patterns(command: Command) -> set[str]:
    """The paths in its words that differ by instance."""
    return _patterns(command.words, command.folder)


def companions(portfolio: Portfolio, command: Command, instance: str) -> list[Path]:
    """What the command names beside the instance, such as a model beside its data.

    The instance's own folder stands for the files in it that have another ending, since the rest are other instances.
    """
    path = portfolio.folder / instance
    patterns = companion_patterns(command)
    if patterns:
        # This refuses a word with * that matches several files, or none.
        command.filled(str(path), seed=1)
    found = []
    for pattern in patterns:
        for named in command.matching(pattern, str(path)):
            if pattern.startswith("{instance}") and named.resolve().is_relative_to(path.resolve()):
                continue
            if path.parent.resolve().is_relative_to(named.resolve()):
                found += [each for each in named.iterdir() if each.is_file() and each.suffix != path.suffix]
            else:
                found.append(named)
    return sorted(set(found) - {path, portfolio.file.path.absolute()})


def named_files(portfolio: Portfolio, command: Command, instance: str) -> list[Path]:
    return shared_files(command) + companions(portfolio, command, instance)
