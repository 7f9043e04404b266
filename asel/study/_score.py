"""`asel.score`: picks that another tool made, priced by the same protocol."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from asel.common import (
    DEFAULT_ENCODING,
    Groups,
    InputError,
    Names,
    Option,
    PathLike,
    Reading,
    Settings,
    SplitLike,
    check_switches,
    listing,
)
from asel.importing import Sheet, TableLike
from asel.models import Fingerprint, name_hash
from asel.runtime import Decision, Presolvers, pick_as_json
from asel.scenario import Split
from asel.selectors import Selector
from asel.study._benchmark import run_record
from asel.study._loop import Evaluation
from asel.study._picks import picks_sheet, picks_table, schedules_in, without_idle_schedules
from asel.study._results import Results, results_of
from asel.study._sources import ScenarioLike, experiment_from
from asel.study.folder._folder import PICKS_ON, claimed
from asel.task import Experiment, Task


def _plan(sheet: Sheet, rows: pd.DataFrame, task: Task) -> tuple[tuple[str, ...], Presolvers]:
    for key in rows.columns.intersection(["steps", "presolvers"]):
        for line in rows.index[rows[key] != rows[key].iloc[0]]:
            raise sheet.error(
                line, f"the {key} must be the same throughout a fold, as they precede the features."
            )
    first = rows.iloc[0]
    try:
        steps = task.with_steps(json.loads(first["steps"])).steps if "steps" in rows else task.steps
        presolvers = tuple(
            (name, float(seconds)) for name, seconds in json.loads(first.get("presolvers", "[]"))
        )
        if not all(
            task.cutoff and name in task.algorithms and 0 < time < np.inf for name, time in presolvers
        ):
            raise ValueError(
                "a presolver needs a known algorithm, a positive time and a scenario with a cutoff"
            )
    except (ValueError, TypeError, RecursionError) as error:
        raise sheet.error(
            rows.index[0], f"steps and presolvers are JSON lists, as in predictions.csv: {error}"
        ) from None
    return steps, presolvers


def _decision(sheet: Sheet, rows: pd.DataFrame, experiment: Experiment, split: Split) -> Decision:
    task = experiment.task
    if "repetition" in rows and len({each.repetition for each in experiment.splits}) > 1:
        rows = rows[rows["repetition"] == split.repetition]
    wanted = task.instances[split.test]
    if absent := set(wanted) - set(rows["id"]):
        tested = {
            name
            for each in experiment.splits
            if each.repetition == split.repetition
            for name in task.instances[each.test]
        }
        raise InputError(
            f"{sheet.source} has no pick for {listing(sorted(absent | (tested - set(rows['id']))))}."
        )
    rows = rows[rows["id"].isin(wanted)]
    if not rows["id"].is_unique:
        raise InputError(f"{sheet.source} has several repetitions, but the scenario has one.")
    for line in rows.index[rows["fold"] != split.fold] if "fold" in rows else ():
        raise sheet.error(
            line, f"the scenario tests this instance in {split}. Were the picks made on other folds?"
        )
    rows = rows.iloc[pd.Index(rows["id"]).get_indexer(wanted)]
    picks = rows["algorithm"].map(task.algorithms.index).to_numpy(dtype=np.int16)
    schedules = schedules_in(sheet, rows, task) if "schedule" in rows else None
    return Decision(picks[:, None], *_plan(sheet, rows, task), seconds=np.nan, schedules=schedules)


def _evaluations(
    sheet: Sheet, table: pd.DataFrame, experiment: Experiment, seeds: range
) -> Iterator[Evaluation]:
    for label, rows in table.groupby("model", sort=False):
        rows = without_idle_schedules(sheet, rows, experiment.task)
        runs = [part for _, part in rows.groupby("seed")] if "seed" in rows else [rows]
        if len(runs) not in (1, len(seeds)):
            raise InputError(
                f"{sheet.source} has {len(runs)} seeds of {label}. Give {Option('seeds', len(runs))}."
            )
        decisions = {
            (seed, number): _decision(sheet, runs[position % len(runs)], experiment, split)
            for position, seed in enumerate(seeds)
            for number, split in enumerate(experiment.splits)
        }
        yield Evaluation(experiment, label, Selector(), decisions)


def _fingerprint(rows: pd.DataFrame, task: Task) -> Fingerprint:
    picks = name_hash(rows.sort_values(list(rows)).to_csv(index=False))
    # The first entry keeps a model of asel's own from taking the label.
    return Fingerprint({"the parameters": "scored picks", PICKS_ON + task.name: picks})


def _roles(results: Results) -> dict[str, str]:
    """Picks that use no features are a baseline if they never vary, or if they vary as the virtual best's do."""
    ends = results.baselines
    best = ends.loc[ends["model"] == "vbs"].groupby("instance_id")["performance"].first()
    roles = {}
    for label, rows in results.predictions.groupby("model"):
        is_pick = rows["schedule"] == rows["algorithm"].map(pick_as_json)
        if (rows[["steps", "presolvers"]] != "[]").any(axis=None) or not is_pick.all():
            continue
        if rows["algorithm"].nunique() == 1:
            roles[label] = "sbs"
        elif rows["performance"].equals(rows["instance_id"].map(best)):
            roles[label] = "vbs"
    return roles


def score(
    scenario: ScenarioLike,
    picks: TableLike | pd.Series | np.ndarray,
    *,
    name: str | None = None,
    id_column: str | None = None,
    out: PathLike | None = None,
    redo: bool = False,
    raw_names: bool = False,
    measure: str | None = None,
    steps: Names = None,
    all_features: bool = False,
    impute: str | None = None,
    weights: bool = False,
    repeated_runs: str = "skip",
    seed: int = 0,
    cutoff: float | None = None,
    groups: Groups = None,
    algorithms: Names = None,
    drop_unsolved: bool = False,
    encoding: str = DEFAULT_ENCODING,
    without: Names = None,
    as_llama: bool = False,
    normalize: bool = False,
    split: SplitLike = None,
    average: str = "folds",
    seeds: int = 1,
    par: float | None = None,
) -> Results:
    """Price another tool's picks or schedules. The chosen feature steps are charged, as for any selector.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        picks: A table of instance ids with `algorithm` or `schedule`, a name per instance, or OASC's JSON file.
        name: The model's label. Default: the file's name.
        id_column: The column of instance ids.
        out: A folder for the results.
        redo: Replace this model's results in `out`.
        raw_names: In CSV files, put no apostrophe before names that look like formulas.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize, split, average, seeds, par.

    Returns:
        `Results`.

    Example:
        >>> always = pd.Series("superlu", asel.read_scenario("sparse-solvers").instances)
        >>> results = asel.score("sparse-solvers", always, steps=[])
    """
    settings = Settings.among(locals())
    check_switches(redo=redo)
    how = Reading(encoding=encoding, raw_names=raw_names)
    experiment = experiment_from(scenario, settings)
    task = experiment.task
    sheet = picks_sheet(picks, task, how)
    default_name = Path(picks).stem if isinstance(picks, str | os.PathLike) else "picks"
    table = picks_table(sheet, task, name or default_name, id_column)
    fingerprints = {label: _fingerprint(rows, task) for label, rows in table.groupby("model")}
    record = run_record("run", [experiment], settings, raw_names, fingerprints, {})
    results = results_of(list(_evaluations(sheet, table, experiment, settings.all_seeds)), settings, record)
    record["roles"] = _roles(results)
    if out is not None:
        with claimed(Path(out), record, list(fingerprints) if redo else ()) as folder:
            folder.write(results)
    return results
