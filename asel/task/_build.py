"""Scenario -> Task: steps 1 to 4 and 9 of the protocol."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from asel.common import Option, check_limit
from asel.errors import InputError, warn
from asel.options import Settings
from asel.runtime import Column
from asel.scenario import Measure, Scenario, Split, raise_if_used, warn_once_per_file
from asel.task._features import FeatureTable, Preparation, column_means, columns_of, encode, per_key, varying
from asel.task._given_splits import given_splits
from asel.task._groups import group_names
from asel.task._resampling import resample
from asel.task._runs import Objective, Runs, failure_penalty
from asel.task._splits import random_folds
from asel.task._steps import StepTable
from asel.task._subset import without_unsolved
from asel.task._task import Task


class RepeatedRunsError(InputError):
    """The scenario is left out of a benchmark, and the others go on."""


_ALL = slice(None)


def _runs(scenario: Scenario, measure: Measure, settings: Settings) -> Runs:
    table = scenario.runs
    row = pd.Index(scenario.instances, dtype=object).get_indexer(table["instance_id"])
    column = pd.Index(scenario.algorithms, dtype=object).get_indexer(table["algorithm"])
    pair = pd.Series(row * len(scenario.algorithms) + column)
    in_order = np.argsort(table["repetition"].to_numpy(), kind="stable")
    repetition = np.empty(len(table), dtype=int)
    repetition[in_order] = pair.iloc[in_order].groupby(pair).cumcount()
    if repetition.max() > 0 and settings.repeated_runs == "skip":
        raise RepeatedRunsError(
            f"{scenario.name} is left out: it has repeated algorithm runs. "
            f"Average them with {Option('repeated_runs', 'mean')}."
        )
    shape = (len(scenario.instances), len(scenario.algorithms), int(repetition.max()) + 1)
    check_limit("runs", shape[0] * shape[1] * shape[2], scenario.name)
    runs = Runs(np.full(shape, np.nan), np.zeros(shape, dtype=bool), np.zeros(shape, dtype=bool))
    runs.values[row, column, repetition] = table[measure.name]
    runs.ok[row, column, repetition] = (table["runstatus"] == "ok") & table[measure.name].notna()
    runs.present[row, column, repetition] = True
    was_stopped = (table["runstatus"] == "timeout") & table[measure.name].notna()
    if measure.is_runtime or settings.impute == "all" or not was_stopped.any():
        return runs
    kept = np.zeros(shape, dtype=bool)
    kept[row, column, repetition] = was_stopped
    return replace(runs, kept=kept)


def _per_step(scenario: Scenario, table: pd.DataFrame | None) -> np.ndarray:
    """Means by instance and step, with 0 for what is missing."""
    if table is None:
        return np.zeros((len(scenario.instances), len(scenario.steps)))
    values = table.reindex(columns=scenario.steps).to_numpy(dtype=float)
    return np.nan_to_num(per_key(values, table.index, scenario.instances))


def _feature_matrix(
    table: pd.DataFrame, keys: Sequence[str], source: str, known: Any = _ALL, drop: bool = True
) -> tuple[tuple[Column, ...], np.ndarray]:
    columns = columns_of(table, source)
    raw = per_key(encode(table, columns), table.index, keys)
    keep = varying(raw[known]) | (not drop)
    return tuple(column for column, kept in zip(columns, keep, strict=True) if kept), raw[:, keep]


def _algorithm_features(scenario: Scenario) -> pd.DataFrame | None:
    table = scenario.algorithm_features
    if table is None or not (described := [name for name in scenario.algorithms if name in table.index]):
        return None
    columns, raw = _feature_matrix(table, described, scenario.name)
    return pd.DataFrame(np.where(np.isnan(raw), column_means(raw), raw), described, list(map(str, columns)))


def _splits(task: Task, scenario: Scenario, settings: Settings) -> tuple[Split, ...]:
    if settings.split is not None:
        is_named = isinstance(settings.split, str)
        return resample(task, settings.split) if is_named else given_splits(task, settings.split)
    if scenario.splits and settings.groups is None:
        return scenario.splits
    splits = random_folds(task.groups, 10, settings.seed)
    if settings.groups is None:
        warn(
            f"{scenario.name} has no cv.arff, so it gets {len(splits)} random folds from seed {settings.seed}."
        )
    return splits


def _warn_of_runs_at_cutoff(task: Task) -> None:
    """They count for the baselines, which pay for no features, and fail for every selector."""
    at_cutoff = task.runs.ok & (task.runs.values == (task.cutoff or np.nan))
    count = int(at_cutoff[task.charge.seconds > 0].sum())
    if count:
        warn(
            f"{task.name}: {count} runs have the status ok but took the whole cutoff, so that any feature cost fails "
            "them, while the baselines keep them. If they are timeouts, correct their status."
        )


def make_task(scenario: Scenario, settings: Settings, held_out: bool = False) -> Task:
    """With `held_out`, the scenario has one split, and nothing about the features is learned from its test rows."""
    measure = scenario.measure(settings.measure)
    rules = scenario.step_rules
    try:
        steps = rules.in_order(rules.default if settings.steps is None else settings.steps)
    except InputError as error:
        raise InputError(f"{scenario.name}: {error}") from None
    uncharged = {("feature", name) for name in scenario.features.columns if settings.all_features}
    raise_if_used(scenario.problems, scenario.parts_used(measure, steps) | uncharged)
    groups = settings.groups
    if isinstance(groups, list):
        if len(groups) != len(scenario.instances):
            raise InputError(
                f"groups has {len(groups)} entries, and {scenario.name} {len(scenario.instances)} instances."
            )
        groups = dict(zip(scenario.instances, groups, strict=True))
    if settings.drop_unsolved and isinstance(settings.split, list):
        raise InputError("drop_unsolved would move the rows that split names. Leave one of them out.")
    if settings.algorithms is not None:
        scenario = scenario.subset(algorithms=settings.algorithms)
    if settings.drop_unsolved:
        scenario = without_unsolved(scenario, measure)
    if "sorting" in settings.switched_off:
        scenario = replace(scenario, algorithms=tuple(scenario.runs["algorithm"].unique()))
    else:
        scenario = replace(
            scenario, splits=tuple(replace(each, train=np.sort(each.train)) for each in scenario.splits)
        )
    runs = _runs(scenario, measure, settings)
    warn_once_per_file(scenario.problems)

    known = scenario.splits[0].train if held_out else _ALL
    columns, raw = _feature_matrix(
        scenario.features, scenario.instances, scenario.name, known, "dropping" not in settings.switched_off
    )
    if settings.as_llama and np.isnan(raw).any():
        warn(
            f"{scenario.name} has missing features. asel fills them in, where LLAMA leaves them to the learner."
        )
    cutoff = scenario.cutoff if measure.is_runtime else None
    status = scenario.feature_status
    presolved = status.astype(object) == "presolved" if status is not None and measure.is_runtime else None
    if settings.par is not None and cutoff is None:
        raise InputError(
            f"{scenario.name} has no PAR score, which needs a runtime with a cutoff. Leave {Option('par')} out."
        )
    families = None if groups is None else group_names(groups, scenario.instances, settings.encoding)
    task = Task(
        name=scenario.name,
        instances=np.array(scenario.instances, dtype=object),
        algorithms=scenario.algorithms,
        steps=steps,
        groups=np.arange(len(scenario.instances)) if families is None else pd.factorize(families)[0],
        objective=Objective(
            measure.maximize,
            measure.is_runtime,
            cutoff,
            failure_penalty(runs.values, measure.maximize, cutoff),
        ),
        runs=runs,
        feature_table=FeatureTable(columns, raw, column_means(raw), _algorithm_features(scenario)),
        step_table=StepTable(
            rules,
            costs=_per_step(scenario, scenario.feature_costs if measure.is_runtime else None),
            # A step that presolves in only some of its repetitions cannot be relied on.
            presolves=_per_step(scenario, presolved) == 1,
        ),
        preparation=Preparation(
            settings.all_features,
            str(settings.impute),
            settings.weights,
            settings.steps is not None,
            settings.switched_off,
            settings.as_llama,
        ),
        seed=settings.seed,
        group_names=families,
        problems=scenario.problems,
        from_r=scenario.from_r,
        measure=measure.name,
    )
    _warn_of_runs_at_cutoff(task)
    if held_out:
        preparation = replace(task.preparation, impute="train")
        return replace(task, splits=scenario.splits, preparation=preparation, held_out=True)
    return replace(task, splits=_splits(task, scenario, settings))
