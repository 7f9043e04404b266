"""Sparkle's tables of performances and of features. Both have three rows of headers."""

from collections import Counter

from asel.common import InputError, Option, listing, unknown
from asel.importing._rules import RunRules
from asel.importing.layouts._known import KnownRuns, status_column
from asel.importing.tables._cells import Sheet
from asel.importing.tables._grid import Grid, Row
from asel.importing.tables._sheet import sheet_under

_KEYS = ["objective", "instance", "run"]
_FEATURE_LEVELS = {"featurename", "featuregroup", "extractor"}


def _lower(cells: list[str]) -> list[str]:
    return [cell.lower() for cell in cells]


def _algorithms(header: list[Row]) -> dict[str, int]:
    """The column of each one's values. Early versions have one row, with the solvers alone."""
    levels = {cells[0].lower(): cells for _, cells in header}
    if "meta" not in levels:
        return {
            name: column for column, name in enumerate(levels["objective"]) if column >= len(_KEYS) and name
        }
    found = {}
    for column, meta in enumerate(levels["meta"]):
        if meta.lower() == "value":
            solver = levels["solver"][column]
            configuration = levels["configuration"][column] if "configuration" in levels else "Default"
            found[solver if configuration.lower() == "default" else f"{solver} {configuration}"] = column
    return found


def _objective(grid: Grid, objectives: list[str], rules: RunRules) -> str:
    """Those that end in :metric are only recorded, and not optimised."""
    if rules.value_column:
        for name in objectives:
            if rules.value_column.lower() in (name.lower(), name.lower().partition(":")[0]):
                return name
        raise unknown("objective", rules.value_column, objectives)
    optimised = [name for name in objectives if not name.endswith(":metric")]
    if len(optimised) != 1:
        raise InputError(
            f"{grid.path}: which of {listing(objectives)} is the performance? Name it with {Option('value')}."
        )
    return optimised[0]


def _merged(grid: Grid, body: list[Row], width: int) -> dict[tuple[str, ...], Row]:
    """Sparkle appends a row for each result as it arrives, with the other cells empty."""
    merged: dict[tuple[str, ...], Row] = {}
    for line, cells in body:
        if len(cells) < width:
            raise InputError(f"{grid.path}, line {line}: {len(cells)} cells, but the header has {width}.")
        first, known = merged.setdefault(tuple(cells[: len(_KEYS)]), (line, cells[:width]))
        for column, cell in enumerate(cells[:width]):
            if cell and known[column] not in ("", cell):
                raise InputError(
                    f"{grid.path}, line {line}: line {first} has another result for the same run."
                )
            known[column] = cell or known[column]
    return merged


def read_runs(grid: Grid, rules: RunRules, maximize: bool) -> KnownRuns | None:
    starts = [_lower(cells[: len(_KEYS)]) for _, cells in grid.rows[:8]]
    if _KEYS not in starts:
        return None
    depth = starts.index(_KEYS) + 1
    columns = _algorithms(grid.rows[:depth])
    if not columns:
        return None
    # Lines that begin with $ hold the solvers' configurations.
    body = [row for row in grid.rows[depth:] if not row[1][0].startswith("$")]
    merged = _merged(grid, body, max(columns.values()) + 1)
    objective = _objective(grid, list(dict.fromkeys(key[0] for key in merged)), rules)
    if ":max" in objective and not maximize:
        raise InputError(f"{grid.path}: Sparkle maximises {objective}. Give {Option('maximize', True)}.")
    has_statuses = any(key[0] == "status:metric" for key in merged)
    table = []
    for (name, instance, run), (line, cells) in merged.items():
        if name != objective:
            continue
        statuses = merged.get(("status:metric", instance, run), (line, [""] * len(cells)))[1]
        row = [instance, run]
        for column in columns.values():
            row += [cells[column], statuses[column] or ("ok" if cells[column] else "")]
        table.append((line, row))
    names = [name for algorithm in columns for name in (algorithm, status_column(algorithm))]
    sheet = sheet_under(grid, (grid.rows[depth - 1][0], ["instance", "repetition", *names]), table)
    sheet = sheet if has_statuses else sheet.without(map(status_column, columns))
    return KnownRuns(sheet, list(columns), f"Sparkle's, with {objective} as the performance")


def _feature_names(levels: dict[str, list[str]]) -> list[str]:
    names, uses = levels["featurename"], Counter(levels["featurename"])
    places = zip(levels["extractor"], levels["featuregroup"], names, strict=False)
    return [" ".join(place) if uses[place[-1]] > 1 else place[-1] for place in places]


def read_features(grid: Grid) -> Sheet | None:
    rows = grid.rows
    if rows and set(_lower(rows[0][1][:3])) == _FEATURE_LEVELS:
        # Early versions have a column per instance.
        columns = zip(*(cells for _, cells in rows), strict=False)
        rows = [(number, list(cells)) for number, cells in enumerate(columns, 1)]
    labels = [cells[0].lower() for _, cells in rows[:8]]
    if not set(labels) >= _FEATURE_LEVELS:
        return None
    levels = {name: rows[labels.index(name)][1][1:] for name in _FEATURE_LEVELS}
    body = rows[max(map(labels.index, _FEATURE_LEVELS)) + 1 :]
    if body and body[0][1][0].lower() in ("instance", "instances") and not any(body[0][1][1:]):
        body = body[1:]
    # As in Sparkle, the last row of an instance counts.
    last = {cells[0]: (line, cells) for line, cells in body}
    header = (rows[labels.index("featurename")][0], ["instance", *_feature_names(levels)])
    return sheet_under(grid, header, list(last.values()))
