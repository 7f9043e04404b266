"""The one table of an .xlsx workbook. Error cells and formulas without a value keep their text, to be refused later."""

import warnings
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

from asel.common import InputError, check_limit, listing, reading

NO_VALUE = "#formula without a value"
_Rows = list[tuple[int, list[str]]]


def _text(stored: Any, written: Any) -> str:
    """The same cell, as its stored value and as its formula."""
    if stored.value is None:
        # A formula that gives empty text is stored with the type "str".
        return NO_VALUE if written.data_type == "f" and stored.data_type != "str" else ""
    is_whole = isinstance(stored.value, float) and stored.value.is_integer()
    return str(int(stored.value) if is_whole else stored.value)


def _rows(path: Path, values: Any, formulas: Any, row_limit: str) -> _Rows:
    # The size that a sheet states for itself is often wrong.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows: _Rows = []
    count = 0
    for number, (stored, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        cells = list(map(_text, stored, written))
        if any(cells):
            rows.append((number, cells))
            count += len(cells)
            check_limit(row_limit, len(rows) - 1, path)
            check_limit("feature values", count, path)
    width = max((len(cells) for _, cells in rows), default=0)
    check_limit("feature values", width * len(rows), path)
    return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]


def _sheets(path: Path, row_limit: str) -> dict[str, _Rows]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        check_limit("bytes", sum(member.file_size for member in archive.infolist()), path)
    with (
        closing(load_workbook(path, read_only=True, data_only=True)) as values,
        closing(load_workbook(path, read_only=True)) as formulas,
    ):
        return {
            sheet.title: _rows(path, sheet, formulas[sheet.title], row_limit) for sheet in values.worksheets
        }


def workbook_rows(path: Path, row_limit: str) -> _Rows:
    with reading(path), warnings.catch_warnings(action="ignore"):
        try:
            sheets = _sheets(path, row_limit)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{path} is not a readable .xlsx workbook ({error}).") from None
    tables = {name: rows for name, rows in sheets.items() if len(rows) > 1 and len(rows[0][1]) > 1}
    if len(tables) > 1:
        raise InputError(
            f"{path} has tables on several sheets: {listing(tables)}. Save the right one on its own."
        )
    return next(iter((tables or sheets).values()), [])
