"""What is run for a solver or a feature step, and the placeholders in its words."""

import glob
import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from asel.common import InputError, PathLike, listing, unknown

OWN_PLACEHOLDERS = ("instance", "dir", "stem", "cutoff", "output", "seed", "python")
PLACEHOLDER_NAME = r"[A-Za-z_][\w-]*"
# Doubled braces stand for single ones. After a dollar sign, braces are a shell's.
_PLACEHOLDER = re.compile(
    rf"\{{(?P<literal>\{{{PLACEHOLDER_NAME}\}})\}}|(?<!\$)\{{(?P<name>{PLACEHOLDER_NAME})\}}"
)
# A word that says nothing without its value: {NAME} or --flag={NAME}.
_ONE_SETTING = re.compile(rf"(?:-[\w.:-]+=)?\{{({PLACEHOLDER_NAME})\}}")
# A word that stands for the one file that it matches, such as {dir}/*.mzn or --model={dir}/*.mzn.
_FILE_PATTERN = re.compile(r"(?P<flag>-[\w.:-]+=)?(?P<pattern>\{(?:dir|instance)\}/\S*\*\S*)")
_PACKED_ENDINGS = (".gz", ".bz2", ".xz", ".lzma", ".zst", ".zip")


def _stem(instance: Path) -> str:
    if instance.is_dir():
        return instance.name
    if instance.suffix.lower() in _PACKED_ENDINGS:
        return Path(instance.stem).stem
    return instance.stem


def ending_of(path: Path) -> str:
    """That of the content, for a packed file."""
    name = Path(path.name.lower())
    return Path(name.stem).suffix if name.suffix in _PACKED_ENDINGS else name.suffix


def _substituted(word: str, values: Mapping[str, str]) -> str:
    """In one pass, so that neither a file's name nor an option's value is ever read for placeholders."""
    return _PLACEHOLDER.sub(lambda match: match["literal"] or values.get(match["name"], match[0]), word)


def _matches(pattern: str, values: Mapping[str, str]) -> list[str]:
    escaped = {name: glob.escape(value) for name, value in values.items()}
    return sorted(glob.glob(_substituted(pattern, escaped)))  # noqa: PTH207


def _only_match(pattern: str, values: Mapping[str, str]) -> str:
    matches = _matches(pattern, values)
    if len(matches) != 1:
        found = listing([Path(match).name for match in matches], 3) or "none"
        raise InputError(f"{pattern} must match one file for {values['instance']}, and matches {found}.")
    return matches[0]


def _said(words: Iterable[str], values: Mapping[str, str]) -> Iterable[str]:
    """Without the settings whose value is empty."""
    for word in words:
        setting = _ONE_SETTING.fullmatch(word)
        if not setting or values.get(setting[1]) != "":
            yield word


@dataclass(frozen=True)
class Command:
    """A program's `words`, or else a `function` that takes the instance.

    Attributes:
        ok: The exit codes that mean success.
        answer: A pattern for a solver's output.
        quality: Likewise. For a function, any text says that it returns a quality.
        as_printed: A step's values are left for a selector's encoder to read, so they can be categories.
        options: The names and values of one combination of a solver's options.
        whole_cutoff: {cutoff} is rounded up to a whole number.
        stretch: {cutoff} is this many times the CPU limit, to make up for a busy machine.
        prepare: What the function needs done before its time starts, such as imports.
        version: Gives a text that changes whenever the function does.
    """

    words: tuple[str, ...]
    folder: str
    is_step: bool = False
    ok: tuple[int, ...] = (0,)
    answer: str | None = None
    quality: str | None = None
    as_printed: bool = False
    options: tuple[tuple[str, str], ...] = ()
    whole_cutoff: bool = False
    stretch: float = 1.0
    function: Callable[..., object] | None = None
    prepare: Callable[[], object] | None = None
    version: Callable[[], str] | None = None

    @property
    def is_builtin(self) -> bool:
        """A builtin step is a function whose one word is its kind."""
        return bool(self.function and self.words)

    @property
    def placeholders(self) -> set[str]:
        matches = (match for word in self.words for match in _PLACEHOLDER.finditer(word))
        return {match["name"] for match in matches if match["name"]}

    @property
    def words_with_options(self) -> tuple[str, ...]:
        """What is the same on every instance."""
        options = dict(self.options)
        return tuple(_substituted(word, options) for word in _said(self.words, options))

    def told_cutoff(self, seconds: float) -> float:
        """What {cutoff} becomes for an attempt that may take this long."""
        return math.ceil(seconds) if self.whole_cutoff else math.ceil(round(seconds * 1000, 6)) / 1000

    def _values(self, instance: str) -> dict[str, str]:
        path = Path(instance)
        return dict(self.options) | {"instance": instance, "dir": str(path.parent), "stem": _stem(path)}

    def filled(self, instance: str, seed: int, seconds: float = 0, output: str = "") -> list[str]:
        values = self._values(instance)
        values |= {"seed": str(seed), "python": sys.executable, "output": output}
        values["cutoff"] = f"{self.told_cutoff(seconds):.12g}"
        words = []
        for word in _said(self.words, dict(self.options)):
            if file := _FILE_PATTERN.fullmatch(word):
                words.append((file["flag"] or "") + _only_match(file["pattern"], values))
            else:
                words.append(_substituted(word, values))
        return words

    def matching(self, pattern: str, instance: str) -> list[Path]:
        """The files and folders that a part of a word stands for."""
        return [Path(match) for match in _matches(pattern, self._values(instance))]


def output_for(pattern: str, instance: PathLike) -> str:
    """The name of a solution file, with {dir} and {stem} filled in as in a command."""
    path = Path(instance).absolute()
    values = {"dir": str(path.parent), "stem": _stem(path)}
    for match in _PLACEHOLDER.finditer(pattern):
        if match["name"] and match["name"] not in values:
            raise InputError(f"{pattern}: {unknown('placeholder', match['name'], list(values))}")
        if match["name"] == "dir" and match.start():
            raise InputError(
                f"{pattern}: {{dir}} is a full path, so it must come first, as in {{dir}}/{{stem}}.sol."
            )
    return _substituted(pattern, values)
