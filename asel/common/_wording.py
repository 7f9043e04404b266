"""How a message names an option: as a flag on the command line, and as a keyword in Python."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# Set in a worker, so that it words its messages as the process that started it does.
COMMAND_LINE = "ASEL_COMMAND_LINE"
_OTHER_FLAGS = {"id_column": "--id"}
_commands_running = 0


@contextmanager
def command_line() -> Iterator[None]:
    global _commands_running
    _commands_running += 1
    try:
        yield
    finally:
        _commands_running -= 1


def is_command_line() -> bool:
    return _commands_running > 0 or os.environ.get(COMMAND_LINE) == "1"


@dataclass(frozen=True)
class Option:
    """An option within a message.

    Attributes:
        keyword: Its name in Python.
        value: What to give it, or True for a switch.
        takes: In place of a value, what kind it takes, such as SECONDS.
    """

    keyword: str
    value: object = None
    takes: str = ""

    def _as_flag(self) -> str:
        flag = _OTHER_FLAGS.get(self.keyword, "--" + self.keyword.replace("_", "-"))
        if self.value is None or self.value is True:
            return f"{flag} {self.takes}".rstrip()
        text = f"{self.value:.10g}" if isinstance(self.value, float) else str(self.value)
        joint = "=" if text.startswith("-") else " "
        return flag + joint + shlex.quote(text)

    def _as_keyword(self) -> str:
        if self.value is None:
            return f"`{self.keyword}`"
        text = f"{self.value:.10g}" if isinstance(self.value, float) else repr(self.value)
        return f"{self.keyword}={text}"

    def __str__(self) -> str:
        return self._as_flag() if is_command_line() else self._as_keyword()
