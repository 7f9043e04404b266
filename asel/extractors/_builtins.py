"""The table of builtins. It names their code and does not import it, so that `asel solve` loads only what it uses."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass

from asel.common import require


@dataclass(frozen=True)
class Builtin:
    """A feature step that asel brings along.

    Parameters
    ----------
    name : Its name in a portfolio file.
    module : The module of this package that has the function `<name>_features`.
    revision : Raised whenever a feature's name or value changes, so that stored features are measured again.
    library, extra : The optional library that reads the files, and asel's extra that installs it.
    """

    name: str
    module: str
    revision: int
    library: str | None = None
    extra: str | None = None

    def prepare(self) -> None:
        """Import what `extract` needs, or raise a `MissingBackendError` that names the extra."""
        self._function()

    def version(self) -> str:
        """A text that changes when the features may: asel's revision of them, and the library's version."""
        own = f"{self.name} {self.revision}"
        if self.library is None:
            return own
        # Slow to import.
        from importlib import metadata

        self.prepare()
        return f"{own}, {self.library} {metadata.version(self.library)}"

    def extract(self, path: str) -> dict[str, float]:
        """The features of the instance at `path`, always under the same names.

        A file that is not of the format raises a `ValueError`, and one that cannot be opened an `OSError`.
        """
        function = self._function()
        try:
            return function(path)
        except ValueError as error:
            raise ValueError(f"{path} has no {self.name} features: {error}.") from None

    def _function(self) -> Callable[[str], dict[str, float]]:
        if self.library is not None:
            require(self.library, f"`pip install {self.library}` (asel's extra `{self.extra}`)")
        module = importlib.import_module(f"asel.extractors.{self.module}")
        return getattr(module, f"{self.name}_features")


BUILTINS: dict[str, Builtin] = {
    "text": Builtin("text", "_text", revision=1),
    "cnf": Builtin("cnf", "_gbdc", revision=1, library="gbdc", extra="sat"),
    "mip": Builtin("mip", "_mip", revision=1, library="highspy", extra="mip"),
    "wcnf": Builtin("wcnf", "_gbdc", revision=1, library="gbdc", extra="sat"),
    "opb": Builtin("opb", "_gbdc", revision=1, library="gbdc", extra="sat"),
}
