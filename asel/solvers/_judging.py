"""What a run means, from how it ended and what it printed, wrote or returned."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from asel.solvers._command import Command
from asel.solvers._output import Output

KEPT_OF_A_FAILURE = 1000
# The bytes that are kept of a step's output, and of a solver's for judging it afresh.
_KEPT_OF_OUTPUT = 2_000_000
# What a command passed that ended by itself at the limit that {cutoff} told it.
OWN_LIMIT = "own time"
# The same, if it had not had its CPU time by then. It is also the status of such a run, which is no measurement.
STARVED = "starved"


@dataclass(frozen=True)
class Run:
    """`status` is ASlib's. `output` is the end of what a failed run printed, after the reason.

    `wall` is the wall limit, if that stopped the run. A timeout has a `quality` if the solver had printed one.
    `limit` is the CPU seconds that it was allowed. If they were fewer than the cutoff and ran out, it is "capped".
    Older logs have neither that nor `started`, the time of day in seconds.
    A step `is_malformed` if it ended well and gave something other than features. Its status is "crash".
    A solver's run in a log names the file with its `transcript`, and has its `grace` and the `rules` that judged it.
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
    is_malformed: bool = False
    transcript: str = ""
    rules: str = ""
    grace: float | None = None

    @property
    def has_result(self) -> bool:
        return self.status == "ok" or (self.status in ("timeout", STARVED) and self.quality is not None)


@dataclass(frozen=True)
class Evidence:
    """What a run left behind.

    Attributes:
        exceeded: The limit that it passed, if any.
        errors: The end of its standard error.
        written: Its output file, if it made one. That of a stopped run must be neither empty nor unfinished.
        report: What a function returned, as text.
    """

    exceeded: str | None
    printed: Output
    errors: str
    written: Output | None = None
    report: str | None = None

    def match(self, pattern: str) -> str | None:
        """In what it printed, or else in what it wrote."""
        in_file = self.written.found.get(pattern) if self.written else None
        return self.printed.found.get(pattern, in_file)


def new_output(command: Command, spool: str | None = None) -> Output:
    patterns = () if command.function else filter(None, (command.answer, command.quality))
    return Output(_KEPT_OF_OUTPUT, patterns, spool)


class _NoResultError(Exception):
    """Says why a run does not count."""


class _MalformedError(_NoResultError):
    pass


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise _MalformedError(f"It gave the feature {name} twice.")
    return dict(pairs)


def _features(text: str, as_printed: bool) -> dict[str, Any]:
    """The last JSON object that begins a line, so that a step may also log."""
    starts = [match.start() for match in re.finditer(r"(?<![^\r\n])\{", text)]
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    try:
        found = decoder.raw_decode(text[starts[-1] if starts else 0 :].lstrip())[0]
        if as_printed:
            return dict(found.items())
        values = {name: math.nan if value is None else float(value) for name, value in found.items()}
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise _MalformedError("It printed no JSON object of names and numbers.") from None
    return {name: value if math.isfinite(value) else None for name, value in values.items()}


def _step_features(command: Command, evidence: Evidence) -> dict[str, Any]:
    if not command.function:
        return _features(evidence.printed.text, command.as_printed)
    try:
        return _features(evidence.report or "", command.as_printed)
    except _MalformedError:
        raise _MalformedError("It returned no dict of names and numbers.") from None


def _quality(text: str | None) -> float:
    try:
        quality = float(text or "")
    except ValueError:
        raise _NoResultError(f"Its quality is no number{f': {text[:80]}' if text else ''}.") from None
    if not math.isfinite(quality):
        raise _NoResultError(f"Its quality is {quality}.")
    return quality


def _required(pattern: str | None, evidence: Evidence) -> str | None:
    if not pattern:
        return None
    found = evidence.match(pattern)
    if found is None:
        raise _NoResultError(f"Its output has no match for {pattern}")
    return found


def _finished(run: Run, command: Command, evidence: Evidence) -> Run:
    if command.function and run.code == 1 and evidence.errors.strip():
        # The last line of a traceback names the error.
        raise _NoResultError(evidence.errors.strip().splitlines()[-1])
    if run.code not in command.ok:
        raise _NoResultError(f"It ended with the code {run.code}, and ok is {list(command.ok)}.")
    if "output" in command.placeholders and evidence.written is None:
        raise _NoResultError("It did not write the file {output}.")
    if command.function and evidence.written is None:
        raise _NoResultError("It ended without returning.")
    if command.is_step:
        return replace(run, status="ok", features=_step_features(command, evidence))
    if command.function and command.quality:
        return replace(run, status="ok", quality=_quality(evidence.report))
    if command.function:
        return replace(run, status="ok", answer=evidence.report)
    answer = _required(command.answer, evidence)
    quality = _quality(_required(command.quality, evidence)) if command.quality else None
    return replace(run, status="ok", answer=answer, quality=quality)


def _status_after(exceeded: str | None) -> str:
    """Of a run that is not ok."""
    return {None: "crash", "memory": "memout", STARVED: STARVED}.get(exceeded, "timeout")


def _stopped(run: Run, command: Command, evidence: Evidence) -> Run:
    """A solver for a quality may report what it has so far. It never came to its last word, so it has no answer."""
    if evidence.exceeded != "memory" and command.quality:
        so_far = evidence.report if command.function else evidence.match(command.quality)
        if so_far is not None and "output" in command.placeholders and evidence.written is None:
            raise _NoResultError(
                "It was stopped with a quality, but before it had finished the file {output}."
            )
        if so_far is not None:
            return replace(run, status=_status_after(evidence.exceeded), quality=_quality(so_far))
    if evidence.exceeded == "request":
        raise _NoResultError("It was told to stop.")
    if evidence.exceeded == STARVED:
        raise _NoResultError("It reached {cutoff} on the clock before it had had that much CPU time.")
    owner = "its" if evidence.exceeded == OWN_LIMIT else "the"
    raise _NoResultError(f"It passed {owner} {evidence.exceeded} limit.")


def judged(run: Run, command: Command, evidence: Evidence) -> Run:
    """`run` has what was measured. This gives it its status and its results."""
    run = replace(run, answer=None, quality=None, features={}, output="", is_malformed=False)
    try:
        if evidence.exceeded:
            return _stopped(run, command, evidence)
        return _finished(run, command, evidence)
    except _NoResultError as reason:
        status = _status_after(evidence.exceeded)
        parts = [str(reason), evidence.printed.text[-KEPT_OF_A_FAILURE:], evidence.errors]
        output = "\n".join(filter(None, parts))
        return replace(run, status=status, output=output, is_malformed=isinstance(reason, _MalformedError))
