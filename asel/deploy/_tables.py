"""New instances from any table that asel reads, or from a folder in ASlib's format."""

from pathlib import Path

import numpy as np
import pandas as pd

from asel.common import Reading, format_of, open_text, unprotect
from asel.deploy._fitted import FittedSelector
from asel.deploy._frames import matrix_of
from asel.deploy._named import source_columns
from asel.importing import Grid, Sheet, as_sheet, read_grid
from asel.runtime import Encoder
from asel.scenario import Problems, feature_table, files_in, raise_if_used, read_arff

Instances = tuple[list[str], np.ndarray]


def _from_arff(path: Path, encoder: Encoder) -> Instances:
    problems = Problems()
    file = read_arff(path, problems, part_of=lambda name: ("feature", name))
    table = feature_table(file, "instance_id", problems)
    used = source_columns(encoder.features, list(table.columns), str(path))
    raise_if_used(problems, [("feature", str(name)) for name in used.values()])
    encoded = pd.DataFrame(matrix_of(table, encoder, str(path)), table.index)
    # Repeated measurements are averaged once they are encoded, as in training.
    means = encoded.groupby(level=0, sort=False).mean()
    return list(means.index), means.to_numpy()


def _empty_lines(grid: Grid, sheet: Sheet) -> list[int]:
    """The rows below the header whose cells are all empty. A blank line of text is no row."""
    filled = {line for line, _ in grid.rows}
    first, last = sheet.cells.index[0], sheet.cells.index[-1]
    above = [line for line, cells in grid.rows if line < first and not cells[0].startswith("#")]
    header = max(above, default=first)
    if not grid.separator:
        return [line for line in range(header, last) if line not in filled]
    empty = []
    with open_text(grid.path, encoding=grid.reading.encoding) as stream:
        for line, text in enumerate(stream, 1):
            if line <= header or text.replace(grid.separator, "").replace('"', "").strip():
                continue
            if text.strip(" \r\n"):
                empty.append(line)
            elif len(sheet.columns) == 1 and line < last:
                raise sheet.error(line, "is this blank line an instance? Write NA there, or remove it.")
    return empty


def _values(sheet: Sheet, column: str, is_categorical: bool) -> pd.Series:
    if not is_categorical:
        return sheet.numbers(column)
    # The encoder knows which texts are levels, and which are gaps.
    sheet.refuse_error_cells(column, tolerated=["#N/A"])
    return sheet.cells[column] if sheet.raw_names else sheet.cells[column].map(unprotect)


def _from_table(path: Path, encoder: Encoder, id_column: str | None, how: Reading) -> Instances:
    grid = read_grid(path, how)
    sheet = as_sheet(grid, path)
    found = source_columns(encoder.features, sheet.columns, str(path))
    columns = {feature: str(column) for feature, column in found.items()}
    values = {name: _values(sheet, column, encoder.is_categorical(name)) for name, column in columns.items()}
    table = pd.DataFrame(values, index=sheet.cells.index)
    if id_column is not None or set(sheet.columns) != set(columns.values()):
        ids = sheet.names(sheet.id_column(id_column, columns.values()))
        return list(ids), matrix_of(table, encoder)
    # Without ids, a row is known by its number, so one without any value must keep its place.
    if isinstance(grid, Grid):
        table = table.reindex(sorted([*table.index, *_empty_lines(grid, sheet)]))
    return [str(number + 1) for number in range(len(table))], matrix_of(table, encoder)


def read_instances(selector: FittedSelector, path: Path, id_column: str | None, how: Reading) -> Instances:
    if path.is_dir():
        path = files_in(path).get("feature_values.arff", path / "feature_values.arff")
    if format_of(path) == ".arff":
        return _from_arff(path, selector.encoder)
    return _from_table(path, selector.encoder, id_column, how)
