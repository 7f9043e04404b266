"""What is kept of a command's output, however much there is."""

import re
from collections.abc import Iterable
from pathlib import Path

from asel.common import writing

_LONGEST_LINE = 1_000_000


def _with_newlines(text: str) -> str:
    """A line that shows progress ends in a carriage return alone."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Output:
    """One stream: its last `kept` bytes, the matches of some patterns, and perhaps a copy in the file `spool`."""

    def __init__(self, kept: int, patterns: Iterable[str] = (), spool: str | None = None) -> None:
        self._kept, self._spool = kept, spool
        self._patterns = {text: re.compile(text, re.MULTILINE) for text in patterns}
        self._unfinished = b""
        self._end = bytearray()
        self._is_finished = False
        self.is_cut = False
        # Each pattern's last match, or its first group.
        self.found: dict[str, str] = {}
        if spool:
            Path(spool).write_bytes(b"")

    def _search(self, lines: bytes) -> None:
        text = _with_newlines(lines.decode(errors="replace"))
        if not text:
            return
        for key, pattern in self._patterns.items():
            for match in pattern.finditer(text.removesuffix("\n")):
                self.found[key] = match[min(1, pattern.groups)] or ""

    def add(self, chunk: bytes) -> None:
        if self._spool:
            with writing(Path(self._spool)), Path(self._spool).open("ab") as copy:
                copy.write(chunk)
        self._end += chunk
        self.is_cut |= len(self._end) > self._kept
        del self._end[: -self._kept]
        if self._patterns:
            text = self._unfinished + chunk
            line_end = max(text.rfind(b"\n"), text.rfind(b"\r"))
            self._unfinished = text[line_end + 1 :][:_LONGEST_LINE]
            self._search(text[: line_end + 1])

    def add_file(self, path: Path) -> None:
        with path.open("rb") as stream:
            while chunk := stream.read(_LONGEST_LINE):
                self.add(chunk)

    def finish(self) -> None:
        """The last line needs no line end, unless the command was stopped in the middle of it."""
        self._is_finished = True
        self._search(self._unfinished)

    @property
    def text(self) -> str:
        return self._end.decode(errors="replace")

    @property
    def whole_lines(self) -> str:
        """The text without a first line that lacks its start, or a last one that the command did not finish."""
        text = _with_newlines(self.text)
        if not self._is_finished:
            text = text[: text.rfind("\n") + 1]
        return text.partition("\n")[2] if self.is_cut else text
