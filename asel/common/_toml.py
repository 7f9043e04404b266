"""A TOML file of the user's, whose errors name their line."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Any, get_args

from asel.common._errors import InputError, unknown
from asel.common._files import open_text

_WORDS: dict[object, str] = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
    bool: "true or false",
}


class TomlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with open_text(path, "bytes of a TOML file") as stream:
            self._text = stream.read()
        try:
            self.content: dict[str, Any] = tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: {error}.") from None

    def _line(self, key: str, table: str) -> int | None:
        """tomllib keeps no positions, so this is the first line that sets the key, from the table's header on."""
        position = 0
        for name in filter(None, (table, key)):
            pattern = rf"""^[^#=\n]*?(?<![\w-])["']?{re.escape(name)}["']?\s*[=.\]]"""
            found = re.compile(pattern, re.MULTILINE).search(self._text, position)
            position = found.start() if found else position
        return self._text.count("\n", 0, position) + 1 if found else None

    def error(self, key: str, message: str, table: str = "") -> InputError:
        line = self._line(key, table)
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {message}")

    def check_keys(
        self, entries: Mapping[str, object], kinds: Mapping[str, type | UnionType], table: str = ""
    ) -> None:
        for key, value in entries.items():
            if key not in kinds:
                raise self.error(key, str(unknown("key", key, kinds)), table)
            if not isinstance(value, kinds[key]):
                wanted = " or ".join(_WORDS[kind] for kind in get_args(kinds[key]) or [kinds[key]])
                raise self.error(key, f"{key} must be {wanted}; got {value!r}.", table)
