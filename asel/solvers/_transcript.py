"""A solver's output, kept in the collection so that its run can be judged by other patterns."""

import gzip
import hashlib
import json
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from asel.common import writing
from asel.solvers._command import Command
from asel.solvers._judging import Evidence, Run, judged, new_output
from asel.solvers._output import Output

_FOLDER = "outputs"
_FORMAT = 1
# Solvers' logs shrink to a fifth even so, and higher levels take several times as long.
_COMPRESSION = 3
# Of the way in which asel judges. The first had no mark.
_EDITION = "-2"


@dataclass(frozen=True)
class _Transcript:
    """`Evidence` as text. `printed` and `written` hold whole lines, and only the last ones of a stream that is cut."""

    exceeded: str | None
    errors: str
    report: str | None
    printed: str
    printed_is_cut: bool
    written: str | None
    written_is_cut: bool
    format: int = _FORMAT


def rules_of(command: Command, edition: str = _EDITION) -> str:
    """What a run is judged by. None of it changes what the solver does."""
    settings = repr((command.ok, command.answer, command.quality))
    return hashlib.sha256(settings.encode()).hexdigest()[:12] + edition


def packed(evidence: Evidence) -> bytes:
    printed, written = evidence.printed, evidence.written
    transcript = _Transcript(
        exceeded=evidence.exceeded,
        errors=evidence.errors,
        report=evidence.report,
        printed=printed.whole_lines,
        printed_is_cut=printed.is_cut,
        written=written.whole_lines if written else None,
        written_is_cut=bool(written and written.is_cut),
    )
    return gzip.compress(json.dumps(asdict(transcript)).encode(), _COMPRESSION, mtime=0)


def keep(folder: Path, transcript: bytes) -> str:
    """Returns its name in the collection's folder. Runs that printed the same share a file."""
    name = f"{_FOLDER}/{hashlib.sha256(transcript).hexdigest()[:24]}.json.gz"
    with writing(folder / name):
        (folder / _FOLDER).mkdir(exist_ok=True)
        (folder / name).write_bytes(transcript)
    return name


def _read(path: Path) -> _Transcript | None:
    try:
        return _Transcript(**json.loads(gzip.decompress(path.read_bytes())))
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        return None


def _searched(text: str, command: Command) -> Output:
    output = new_output(command)
    output.add(text.encode())
    output.finish()
    return output


def _may_hide_a_match(transcript: _Transcript, evidence: Evidence, pattern: str) -> bool:
    if pattern in evidence.printed.found:
        return False
    return transcript.printed_is_cut or (transcript.written_is_cut and evidence.match(pattern) is None)


def judged_afresh(run: Run, command: Command, folder: Path) -> Run | None:
    """None if what was kept cannot tell."""
    transcript = _read(folder / run.transcript) if run.transcript else None
    if transcript is None:
        return None
    printed = _searched(transcript.printed, command)
    written = None if transcript.written is None else _searched(transcript.written, command)
    evidence = Evidence(transcript.exceeded, printed, transcript.errors, written, transcript.report)
    needed = [command.quality]
    if not transcript.exceeded:
        needed = [command.answer, command.quality] if run.code in command.ok else []
    if not command.function and any(_may_hide_a_match(transcript, evidence, each) for each in needed if each):
        return None
    return replace(judged(run, command, evidence), rules=rules_of(command))
