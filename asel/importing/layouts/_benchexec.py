"""The CSV of BenchExec's table-generator: rows of tools, run sets and titles above a block of columns per run set."""

import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from asel.common import InputError, Option, listing, warn
from asel.importing._rules import RunRules
from asel.importing.layouts._known import KnownRuns, status_column
from asel.importing.tables._grid import Grid, Row
from asel.importing.tables._names import plain_name
from asel.importing.tables._sheet import sheet_under

_UNIT = re.compile(r"\s*\((.*)\)$")
_SECONDS_IN = {"ns": "1e-9", "us": "1e-6", "µs": "1e-6", "ms": "1e-3", "s": "1", "min": "60", "h": "3600"}
_AMOUNT = re.compile(r"(?P<number>[0-9]+([.,][0-9]*)?([eE][-+]?[0-9]{1,3})?)\s*(?P<unit>[a-zµ]*)")
# Fewer equal verdicts than this show no pattern.
_FEWEST_VERDICTS = 5
_VERDICT = re.compile(r"true|false(\(.*\))?")
# Older tasks have their verdicts in their file's name, as in loop_false-unreach-call_true-termination.c.
_VERDICT_IN_NAME = re.compile(r"_(true|false)-([a-z]+(?:-[a-z]+)?)(?=[._])")


@dataclass
class _RunSet:
    tool: str
    name: str
    # By title, in lower case and without spaces or a unit.
    columns: dict[str, int] = field(default_factory=dict)


def _title(text: str) -> str:
    return plain_name(_UNIT.sub("", text)).replace("_", "")


def _run_sets(tools: list[str], names: list[str], titles: list[str]) -> list[_RunSet]:
    found: list[_RunSet] = []
    for column in range(1, min(len(tools), len(titles))):
        tool, title = tools[column], _title(titles[column])
        name = names[column] if column < len(names) else ""
        if not tool or not title:
            continue
        # Two runs of one tool can have the same name, and then only a repeated status shows where one ends.
        is_new = not found or (found[-1].tool, found[-1].name) != (tool, name)
        if is_new or (title == "status" and title in found[-1].columns):
            found.append(_RunSet(tool, name))
        found[-1].columns.setdefault(title, column)
    return found


def _labels(run_sets: list[_RunSet]) -> list[str]:
    uses = Counter(each.tool for each in run_sets)
    labels = [each.tool if uses[each.tool] == 1 else f"{each.tool} {each.name}".strip() for each in run_sets]
    return [
        f"{label} #{labels[:n].count(label) + 1}" if labels.count(label) > 1 else label
        for n, label in enumerate(labels)
    ]


def _expected(id_cells: list[str]) -> str:
    """The right verdict, which has an untitled column beside the task's file and property, or else is empty."""
    file, *details = [cell.lower() for cell in id_cells]
    for cell in details:
        if _VERDICT.fullmatch(cell):
            return cell
    in_name = {name: verdict for verdict, name in _VERDICT_IN_NAME.findall(file.rpartition("/")[2])}
    return next((in_name[cell] for cell in details if cell in in_name), "")


def _is_wrong(result: str, category: str, expected: str) -> bool:
    """A violation must also be of the expected property, where the task names one."""
    if category:
        return category.startswith("wrong")
    return expected.startswith("false(") and result.startswith("false(") and result != expected


def _unit(title: str) -> str:
    found = _UNIT.search(title)
    return found[1].strip() if found else ""


def _in_seconds(cell: str, title: str) -> str:
    """Older tables have the unit in each cell, and newer ones in the title."""
    amount = _AMOUNT.fullmatch(cell)
    if amount is None:
        return cell
    unit = amount["unit"] or _unit(title)
    if unit not in _SECONDS_IN:
        return cell
    if unit == "s":
        return amount["number"]
    if "," in cell:
        # Whether the comma is a decimal mark is not known here, so the text is refused as no number.
        return f"{amount['number']} {unit}"
    return f"{Decimal(amount['number']) * Decimal(_SECONDS_IN[unit]):f}"


def _check_units(grid: Grid, line: int, titles: list[str]) -> None:
    units = set(map(_unit, titles))
    are_times = units <= {*_SECONDS_IN, ""}
    if not are_times and (len(units) > 1 or "time" in _title(titles[0])):
        raise InputError(
            f"{grid.path}, line {line}: cannot convert the units of {listing(sorted(set(titles)))}."
        )


def _status(result: str) -> str:
    """As one of asel's words. BenchExec takes any result that it does not know for an error."""
    if result == "true":
        return "holds"
    if re.fullmatch(r"false(\(.*\))?", result):
        return "violated"
    if result in ("done", "sat", "unsat", ""):
        return result
    for start, status in (("timeout", "timeout"), ("out of", "memout"), ("unknown", "other")):
        if result.startswith(start):
            return status
    return "crash"


def _verdicts_follow_tools(body: list[Row], run_sets: list[_RunSet]) -> bool:
    """Whether each run set has one verdict of its own for all tasks, which then says only that it finished."""
    own_verdicts = set()
    for each in run_sets:
        column = each.columns["status"]
        results = [_status(cells[column].lower()) for _, cells in body if column < len(cells)]
        verdicts = [result for result in results if result in ("holds", "violated")]
        if len(verdicts) < _FEWEST_VERDICTS or len(set(verdicts)) > 1:
            return False
        own_verdicts.add(verdicts[0])
    return len(own_verdicts) > 1


def _task_names(body: list[Row], id_width: int) -> list[str]:
    """A task is a file and a property. The file is enough where it occurs once."""
    files = [cells[0] for _, cells in body]
    if len(set(files)) == len(files):
        return files
    return [" ".join(filter(None, cells[:id_width])) for _, cells in body]


def read_runs(grid: Grid, rules: RunRules) -> KnownRuns | None:
    labels = [cells[0].lower() for _, cells in grid.rows[:6]]
    if "tool" not in labels:
        return None
    rows = grid.rows[labels.index("tool") :]
    depth = 3 if len(rows) > 1 and rows[1][1][0].lower() == "run set" else 2
    if len(rows) <= depth or "status" not in map(_title, rows[depth - 1][1]):
        return None
    (line, titles), body = rows[depth - 1], rows[depth:]
    run_sets = _run_sets(rows[0][1], rows[1][1] if depth == 3 else [], titles)
    wanted = _title(rules.value_column or "cputime")
    for each in run_sets:
        if not {wanted, "status"} <= each.columns.keys():
            raise InputError(
                f"{grid.path}, line {line}: {each.tool} has {listing(each.columns)}, and needs status and {wanted}. "
                f"Name the performance with {Option('value')}."
            )
    _check_units(grid, line, [titles[each.columns[wanted]] for each in run_sets])
    algorithms = _labels(run_sets)
    id_width = min(min(each.columns.values()) for each in run_sets)
    are_unchecked = _verdicts_follow_tools(body, run_sets) and not any(
        _expected(cells[:id_width]) for _, cells in body
    )
    if are_unchecked:
        warn(
            f"{grid.path}: each tool gives one verdict on all tasks, they differ, and none is expected. "
            "They count as successes; check that they are."
        )
    table = []
    for task, (number, cells) in zip(_task_names(body, id_width), body, strict=True):
        # Trimming a line's white space takes the empty cells of its last runs with it.
        cells = cells + [""] * (len(titles) - len(cells))
        # The title row begins with the folder that all tasks share, and features may name them either way.
        expected = _expected(cells[:id_width])
        row = [task, titles[0] + task, expected]
        for each in run_sets:
            result = cells[each.columns["status"]].lower()
            category = cells[each.columns["category"]].lower() if "category" in each.columns else ""
            status = result if rules.ok_statuses else _status(result)
            if are_unchecked and status in ("holds", "violated"):
                status = "done"
            if _is_wrong(result, category, expected):
                status = "wrong"
            value = each.columns[wanted]
            row += [_in_seconds(cells[value], titles[value]), status]
        table.append((number, row))
    names = [name for algorithm in algorithms for name in (algorithm, status_column(algorithm))]
    sheet = sheet_under(grid, (line, ["instance", "path", "expected", *names]), table)
    title = titles[run_sets[0].columns[wanted]]
    if _unit(title) in _SECONDS_IN:
        title = _UNIT.sub(" (s)", title)
    return KnownRuns(sheet, algorithms, f"BenchExec's, with {title} as the performance")
