"""What is kept of a command's output, however much there is."""

import re
from collections.abc import Iterable
from pathlib import Path

from asel.common import writing

_LONGEST_LINE = 1_000_000


class Output:
    """One stream: its last `kept` bytes, the matches of some patterns, and perhaps a copy in the file `spool`."""

    def __init__(self, kept: int, patterns: Iterable[str] = (), spool: str | None = None) -> None:
        self._kept, self._spool = kept, spool
        self._patterns = {text: re.compile(text, re.MULTILINE) for text in patterns}
        self._unfinished = b""
        self.end = b""
        # Each pattern's last match, or its first group.
        self.found: dict[str, str] = {}
        if spool:
            Path(spool).write_bytes(b"")

    def _search(self, lines: bytes) -> None:
        text = lines.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
        if not text:
            return
        for key, pattern in self._patterns.items():
            for match in pattern.finditer(text.removesuffix("\n")):
                self.found[key] = match[min(1, pattern.groups)] or ""

    def add(self, chunk: bytes) -> None:
        if self._spool:
            with writing(Path(self._spool)), Path(self._spool).open("ab") as copy:
                copy.write(chunk)
        self.end = (self.end + chunk)[-self._kept :]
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
        self._search(self._unfinished)

    @property
    def text(self) -> str:
        return self.end.decode(errors="replace")
