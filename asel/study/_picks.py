"""Another tool's decisions, from a table or from a submission to OASC."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from asel.common import format_of, open_text
from asel.errors import InputError, listing, unknown, warn
from asel.runtime import EMPTY, ScheduleError, Schedules
from asel.tables import Reading, Sheet, TableLike, read_sheet
from asel.task import Task

_PICK_NAMES = ("algorithm", "pick", "solver", "selected", "prediction")

_TEXT_COLUMNS = ("scenario", "model", "steps", "presolvers", "schedule")
_NUMBER_COLUMNS = ("repetition", "fold", "seed")


def _submission(path: Path, task: Task) -> pd.DataFrame:
    """OASC lists each instance's steps among its slots, and pays for no others."""
    with open_text(path) as stream:
        try:
            entries_by_instance = json.load(stream)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    if not isinstance(entries_by_instance, dict):
        raise InputError(
            f"{path} must be a JSON object from each instance to a list, as OASC's submissions are."
        )
    schedules = []
    for instance, entries in entries_by_instance.items():
        if not isinstance(entries, list):
            raise InputError(f"{path}: {instance} needs a list of steps and algorithms; got {entries!r}.")
        slots = []
        for entry in entries:
            is_step = entry in task.step_table.rules.names and entry not in task.algorithms
            slots.append([entry, None] if isinstance(entry, str) and not is_step else entry)
        schedules.append(json.dumps([slots]))
    return pd.DataFrame({"instance_id": list(entries_by_instance), "schedule": schedules, "steps": "[]"})


def _with_plan(picks: pd.DataFrame, task: Task) -> pd.DataFrame:
    """What a fitted selector returns knows its presolvers and steps."""
    if picks.attrs["has_schedules"] and "schedule" not in picks:
        warn(
            "These picks are scored without the selector's other slots. To score it whole, pass its schedule()."
        )
    keys = ["presolvers"] if task.preparation.steps_given else ["presolvers", "steps"]
    return picks.assign(**{key: json.dumps(picks.attrs[key]) for key in keys if key not in picks})


def picks_sheet(picks: TableLike | pd.Series | np.ndarray, task: Task, how: Reading) -> Sheet:
    if isinstance(picks, np.ndarray | list):
        if np.shape(picks) != task.instances.shape:
            raise InputError(
                f"An array of picks needs a name for each of the {len(task.instances)} instances."
            )
        picks = pd.Series(picks, task.instances)
    if isinstance(picks, pd.Series):
        picks = picks.rename_axis("instance_id").to_frame(
            "schedule" if picks.name == "schedule" else "algorithm"
        )
    if isinstance(picks, pd.DataFrame) and "has_schedules" in picks.attrs:
        picks = _with_plan(picks, task)
    if isinstance(picks, pd.DataFrame) and "schedule" in picks:
        texts = [
            each if isinstance(each, str) else json.dumps(each, default=float) for each in picks["schedule"]
        ]
        picks = picks.assign(schedule=texts)
    if not isinstance(picks, pd.DataFrame) and format_of(Path(picks)) == ".json":
        return read_sheet(_submission(Path(picks), task), how, str(picks))
    return read_sheet(picks, how, "The picks")


def _check_names(sheet: Sheet, names: pd.Series, what: str, valid: Iterable[str]) -> None:
    strangers = names[~names.isin(valid)]
    if len(strangers):
        raise sheet.error(strangers.index[0], str(unknown(what, strangers.iloc[0], valid)))


def picks_table(sheet: Sheet, task: Task, name: str, id_column: str | None) -> pd.DataFrame:
    """The rows of this scenario, indexed by line, under asel's own column names."""
    pick, schedule = sheet.find(_PICK_NAMES), sheet.find(["schedule"])
    if pick is None and schedule is None:
        raise InputError(
            f"{sheet.source} needs a column called algorithm or schedule; it has {listing(sheet.columns)}."
        )
    table = pd.DataFrame({"id": sheet.names(sheet.id_column(id_column, [pick, schedule]))})
    if pick is not None:
        table["algorithm"] = sheet.names(pick)
    for key in (*_TEXT_COLUMNS, *_NUMBER_COLUMNS):
        column = sheet.find([key])
        if column:
            table[key] = sheet.numbers(column) if key in _NUMBER_COLUMNS else sheet.names(column)
    if "scenario" in table and table["scenario"].nunique() > 1:
        table = table[table["scenario"] == task.name]
        if table.empty:
            raise InputError(
                f"{sheet.source} has picks for several scenarios, and none is called {task.name}."
            )
    _check_names(sheet, table["id"], "instance", task.instances)
    if pick is not None:
        _check_names(sheet, table["algorithm"], "algorithm", task.algorithms)
    table["model"] = table.get("model", name)
    repeated = table[table.duplicated(table.columns.intersection(["model", "seed", "repetition", "id"]))]
    if len(repeated):
        raise sheet.error(
            repeated.index[0], f"a second pick for {repeated['id'].iloc[0]!r}. Give one row per instance."
        )
    return table


def schedules_in(sheet: Sheet, rows: pd.DataFrame, task: Task) -> Schedules:
    schedules = []
    for line, text in rows["schedule"].items():
        try:
            schedules.append(json.loads(text))
        except (ValueError, RecursionError):
            raise sheet.error(line, 'a schedule is JSON, such as [[["a", 5], ["b", null]]].') from None
    try:
        found = Schedules.of_lists(schedules, task.algorithms, task.step_table.rules.names)
        found.check_times(task.objective.is_runtime)
    except ScheduleError as error:
        raise sheet.error(rows.index[error.row], f"for {rows['id'].iloc[error.row]}: {error}") from None
    if found.entries.shape[1] > 1 and (found.entries >= len(task.algorithms)).any():
        raise InputError(f"{sheet.source}: a feature step can stand only in schedules for one core.")
    named_steps = np.unique(found.entries[found.entries >= len(task.algorithms)]) - len(task.algorithms)
    # This refuses a step whose costs have mistakes.
    task.with_steps([task.step_table.rules.names[position] for position in named_steps])
    return found


def without_idle_schedules(sheet: Sheet, rows: pd.DataFrame, task: Task) -> pd.DataFrame:
    """One model's rows, with a pick each, and with schedules only if some are more than a pick."""
    if "schedule" not in rows:
        return rows
    schedules = schedules_in(sheet, rows, task)
    longest = np.array(task.algorithms, dtype=object)[schedules.longest(len(task.algorithms))]
    if "algorithm" not in rows:
        rows = rows.assign(algorithm=longest)
    if schedules.entries.shape[1] > 1 or schedules.has_times.any() or (schedules.entries == EMPTY).any():
        return rows
    if (rows["algorithm"] != longest).any():
        warn(
            f"{sheet.source} has other picks under algorithm than under schedule. Those under algorithm are scored."
        )
    return rows.drop(columns="schedule")
