"""From a file's rows to a table with a header, whatever titles, notes and unnamed columns surround it."""

from collections import Counter

import pandas as pd

from asel.common import InputError, Reading, check_limit, stray_return, unprotect, warn
from asel.importing.tables._cells import NUMBER, Sheet
from asel.importing.tables._grid import ROWS_SAMPLED, Grid, Row, TableLike, read_grid
from asel.importing.tables._names import SUMMARY_NAMES


def _header_position(rows: list[Row]) -> int:
    """The first row that names every column that the data fills. R leaves the first one unnamed."""
    sample = [cells for _, cells in rows[:ROWS_SAMPLED]]
    data = sample[len(sample) // 2 :]
    filled = {column for cells in data for column, cell in enumerate(cells) if cell}

    def has_numbers(cells: list[str]) -> bool:
        return any(NUMBER.fullmatch(cell) for cell in cells)

    for position, cells in enumerate(sample[:-1]):
        named = {column for column, cell in enumerate(cells) if cell}
        following = sample[position + 1]
        lacks_row_names = (
            len(cells) == len(following) - 1 == max(filled) and all(cells) and has_numbers(following)
        )
        is_set_apart = (
            rows[position + 1][0] > rows[position][0] + 1 and all(following) and not has_numbers(following)
        )
        if (filled - {min(filled)} <= named or lacks_row_names) and not (
            is_set_apart and has_numbers(data[-1])
        ):
            return position
    return 0


def _is_comment(cells: list[str], width: int) -> bool:
    """An id can begin with #, but then its row is full."""
    return cells[0].startswith("#") and (len(cells) != width or not any(cells[1:]))


def _check_widths(grid: Grid, header: Row, body: list[Row]) -> None:
    line, names = header
    needed = max(column for column, name in enumerate(names) if name) + 1
    for number, cells in body:
        if len(cells) < needed or any(cells[len(names) :]):
            hint = stray_return(grid.path) or ""
            message = f"{grid.path}, line {number}: {len(cells)} cells, but line {line} names {needed} columns. {hint}"
            raise InputError(message.strip())


def _check_names(grid: Grid, line: int, names: list[str]) -> None:
    repeated = [name for name, count in Counter(names).items() if count > 1 and name]
    if repeated:
        raise InputError(f"{grid.path}, line {line}: two columns are called {repeated[0]!r}.")
    if "" in names[1:]:
        raise InputError(f"{grid.path}, line {line}: column {names.index('', 1) + 1} has no name.")


def sheet_under(grid: Grid, header: Row, body: list[Row]) -> Sheet:
    """Some of a grid's rows under a header, which a layout's reader may have put together itself."""
    (line, names), how = header, grid.reading
    if not body:
        raise InputError(f"{grid.path}: there are no rows below the header.")
    _check_widths(grid, header, body)
    check_limit("feature values", len(body) * len(names), grid.path)
    table = pd.DataFrame(
        [cells[: len(names)] for _, cells in body], [number for number, _ in body], dtype=object
    )
    table = table.reindex(columns=range(len(names))).fillna("")
    kept = [column for column, name in enumerate(names) if name or table[column].any()]
    names = [names[column] if how.raw_names else str(unprotect(names[column])) for column in kept]
    _check_names(grid, line, names)
    if len(body) > 1 and body[-1][1][kept[0]].lower().rstrip(":") in SUMMARY_NAMES:
        raise InputError(f"{grid.path}, line {body[-1][0]}: this looks like a row of totals. Remove it.")
    positions = dict(zip(names, kept, strict=True))
    cells = table[kept].set_axis(names, axis=1)
    return Sheet(str(grid.path), cells, grid.separator, how.decimal, how.raw_names, positions)


def _sheet_of_grid(grid: Grid) -> Sheet:
    if not grid.rows:
        raise InputError(f"{grid.path}: the file is empty.")
    width = Counter(len(cells) for _, cells in grid.rows[:ROWS_SAMPLED]).most_common(1)[0][0]
    rows = [row for row in grid.rows if not _is_comment(row[1], width)] or grid.rows
    lacks_header = any(NUMBER.fullmatch(cell) for cell in rows[0][1])
    if lacks_header and grid.rows[0][1][0] == "#" and len(grid.rows[0][1]) == width + 1:
        # gnuplot's style, in which the header is a comment.
        rows.insert(0, (grid.rows[0][0], grid.rows[0][1][1:]))
    above = _header_position(rows) if len(rows) > 1 else 0
    (line, names), *body = rows[above:]
    if any(NUMBER.fullmatch(name) and "." in name for name in names):
        raise InputError(f"{grid.path}, line {line}: expected the names of the columns, but found numbers.")
    # Files that were joined end to end repeat their header.
    body = [row for row in body if row[1] != names]
    if all(len(cells) == len(names) + 1 for _, cells in body) and any(cells[-1] for _, cells in body):
        names = ["", *names]
    sheet = sheet_under(grid, (line, names), body)
    if above > 3:
        warn(f"{grid.path}: the header is on line {line}, so the {above} lines above it are skipped.")
    return sheet


def as_sheet(grid: Grid | pd.DataFrame, source: TableLike, label: str = "The table") -> Sheet:
    """`label` names a source that is no file."""
    if isinstance(grid, Grid):
        return _sheet_of_grid(grid)
    return Sheet.of_frame(grid, label if isinstance(source, pd.DataFrame) else str(source))


def read_sheet(source: TableLike, how: Reading | None = None, label: str = "The table") -> Sheet:
    """Every cell as text. A DataFrame's index becomes its first column, unless it only counts the rows."""
    return as_sheet(read_grid(source, how or Reading()), source, label)
