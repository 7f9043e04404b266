"""Opening the tables of an import: in a known tool's layout if they have its signature, else as plain tables."""

from collections.abc import Iterable
from dataclasses import replace

from asel.common import Reading, unknown
from asel.importing._rules import RunRules
from asel.importing.layouts import _benchexec, _matilda, _sparkle
from asel.importing.layouts._known import KnownRuns
from asel.importing.tables._cells import Sheet
from asel.importing.tables._grid import Grid, TableLike, read_grid
from asel.importing.tables._sheet import as_sheet


class Tables:
    """Opens tables without their `ignored` columns, and remembers which columns there were."""

    def __init__(self, how: Reading, ignored: Iterable[str] = (), id_column: str | None = None) -> None:
        self._how = how
        self._ignored = list(ignored)
        self._id_column = id_column
        self._seen: list[Sheet] = []

    def _trimmed(self, sheet: Sheet) -> Sheet:
        self._seen.append(sheet)
        found = [sheet.find([name]) for name in self._ignored]
        return sheet.without({name for name in found if name is not None})

    def plain(self, source: TableLike, label: str) -> Sheet:
        return self._trimmed(as_sheet(read_grid(source, self._how), source, label))

    def features(self, source: TableLike) -> Sheet:
        grid = read_grid(source, self._how, "rows of features")
        known = _sparkle.read_features(grid) if isinstance(grid, Grid) else None
        sheet = self._trimmed(known or as_sheet(grid, source, "The features"))
        return self._trimmed(_matilda.read_features(sheet, self._id_column) or sheet)

    def runs(self, source: TableLike, rules: RunRules, maximize: bool) -> KnownRuns | Sheet:
        grid, known = read_grid(source, self._how), None
        if isinstance(grid, Grid):
            known = _benchexec.read_runs(grid, rules) or _sparkle.read_runs(grid, rules, maximize)
        if known is None:
            sheet = self._trimmed(as_sheet(grid, source, "The runs"))
            known = _matilda.read_runs(sheet, rules, self._id_column)
            if known is None:
                return sheet
        sheet = self._trimmed(known.sheet)
        return replace(
            known, sheet=sheet, algorithms=[name for name in known.algorithms if name in sheet.columns]
        )

    def check_named_columns(self) -> None:
        """A column that an option names need not be in every table, but it must be in one."""
        for name in [*self._ignored, *filter(None, [self._id_column])]:
            if not any(sheet.find([name]) for sheet in self._seen):
                raise unknown("column", name, [column for sheet in self._seen for column in sheet.columns])
