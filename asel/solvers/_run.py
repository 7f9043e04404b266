"""A solver or a feature step on one instance, and what that run means."""

import json
import math
import platform
import re
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from asel.solvers._output import Output
from asel.solvers._tree import Ending, Limits, run_tree

_KEPT_OF_A_FAILURE = 1000
_KEPT_OF_FEATURES = 2_000_000
OWN_PLACEHOLDERS = ("instance", "seed", "python")
_PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
# A word that says nothing without its value: {NAME} or --flag={NAME}.
_ONE_SETTING = re.compile(rf"(?:-[\w.:-]+=)?{_PLACEHOLDER.pattern}")


def _filled(words: Iterable[str], values: Mapping[str, str]) -> list[str]:
    """In one pass, so that neither a file's name nor an option's value is ever read for placeholders."""
    filled = []
    for word in words:
        setting = _ONE_SETTING.fullmatch(word)
        if setting and values.get(setting[1]) == "":
            continue
        filled.append(_PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), word))
    return filled


@dataclass(frozen=True)
class Command:
    """`answer` and `quality` are patterns for a solver's output. The word {python} is asel's own interpreter.

    With `as_printed`, a step's values are left for a selector's encoder to read, so they can be categories.
    `options` are the names and values of one combination of a solver's options.
    """

    words: tuple[str, ...]
    folder: str
    is_step: bool = False
    ok: tuple[int, ...] = (0,)
    answer: str | None = None
    quality: str | None = None
    as_printed: bool = False
    options: tuple[tuple[str, str], ...] = ()

    @property
    def words_with_options(self) -> tuple[str, ...]:
        """What is the same on every instance."""
        return tuple(_filled(self.words, dict(self.options)))

    def filled(self, instance: str, seed: int) -> list[str]:
        own = {"instance": instance, "seed": str(seed), "python": sys.executable}
        return _filled(self.words, dict(self.options) | own)


@dataclass(frozen=True)
class Run:
    """`status` is ASlib's. `output` is the end of what a failed run printed, after the reason.

    `wall` is the wall limit, if that stopped the run. A timeout has a `quality` if the solver had printed one.
    `limit` is the CPU seconds that it was allowed. If they were fewer than the cutoff and ran out, it is "capped".
    Older logs have neither that nor `started`, the time of day in seconds.
    """

    status: str
    seconds: float
    code: int | None = None
    answer: str | None = None
    quality: float | None = None
    features: dict[str, Any] = field(default_factory=dict)
    output: str = ""
    cpu: str = ""
    wall: float | None = None
    limit: float | None = None
    started: float = 0.0

    @property
    def has_result(self) -> bool:
        return self.status == "ok" or (self.status == "timeout" and self.quality is not None)


@cache
def cpu_model() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _features(text: str, as_printed: bool) -> dict[str, Any]:
    """The last JSON object that begins a line, so that a step may also log."""
    starts = [match.start() for match in re.finditer(r"(?m)^\{", text)]
    try:
        found = json.JSONDecoder().raw_decode(text[starts[-1] if starts else 0 :].lstrip())[0]
        if as_printed:
            return dict(found.items())
        values = {name: math.nan if value is None else float(value) for name, value in found.items()}
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise ValueError("It printed no JSON object of names and numbers.") from None
    return {name: value if math.isfinite(value) else None for name, value in values.items()}


def _results(command: Command, ending: Ending, out: Output) -> dict[str, Any]:
    """Raises a ValueError that says why the run does not count."""
    if not ending.exceeded and ending.code not in command.ok:
        raise ValueError(f"It ended with the code {ending.code}, and ok is {list(command.ok)}.")
    if command.is_step:
        return {"features": _features(out.text, command.as_printed)}
    # A solver that was stopped never came to its last word.
    required = [command.quality] if ending.exceeded else [command.answer, command.quality]
    for pattern in filter(None, required):
        if pattern not in out.found:
            raise ValueError(f"Its output has no match for {pattern}")
    quality = float(out.found[command.quality]) if command.quality else None
    if quality is not None and not math.isfinite(quality):
        raise ValueError(f"Its quality is {quality}.")
    return {"answer": out.found.get(command.answer or ""), "quality": quality}


def run_command(command: Command, instance: str, seed: int, limits: Limits, spool: str | None = None) -> Run:
    """With `spool`, the output is also copied to the files of that name with .out and .err."""
    kept = _KEPT_OF_FEATURES if command.is_step else _KEPT_OF_A_FAILURE
    out = Output(kept, filter(None, (command.answer, command.quality)), spool and f"{spool}.out")
    err = Output(_KEPT_OF_A_FAILURE, spool=spool and f"{spool}.err")
    started = time.time()
    ending = run_tree(command.filled(instance, seed), command.folder, limits, out, err)
    if not ending.exceeded:
        out.finish()
    wall = limits.wall if ending.exceeded == "wall" else None
    run = partial(
        Run, seconds=round(ending.seconds, 6), code=ending.code, cpu=cpu_model(), wall=wall, started=started
    )
    status = {None: "crash", "memory": "memout"}.get(ending.exceeded, "timeout")
    reason = f"It passed the {ending.exceeded} limit."
    # A solver for a quality may report what it has so far, and go on until it is stopped.
    if not ending.exceeded or (status == "timeout" and command.quality in out.found):
        try:
            return run(status if ending.exceeded else "ok", **_results(command, ending, out))
        except ValueError as error:
            reason = str(error)
    return run(status, output="\n".join(filter(None, [reason, out.text[-_KEPT_OF_A_FAILURE:], err.text])))
