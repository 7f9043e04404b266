"""How a user's tables are spelled."""

from dataclasses import dataclass

from asel.common._errors import InputError, check_switch
from asel.common._files import DEFAULT_ENCODING, check_encoding


@dataclass(frozen=True)
class Reading:
    """How a user's tables are to be read.

    Attributes:
        decimal: The decimal mark, where a table leaves it unclear.
        encoding: That of a text file.
        raw_names: Names have no apostrophe that protects them from a spreadsheet.
    """

    decimal: str | None = None
    encoding: str = DEFAULT_ENCODING
    raw_names: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is '.' or ','; got {self.decimal!r}.")
        check_encoding(self.encoding)
        check_switch("raw_names", self.raw_names)
