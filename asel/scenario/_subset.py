"""A scenario cut down to some of its instances, algorithms or features, or to a lower cutoff."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from asel.common import InputError, check_number, name_list, unknown
from asel.scenario._data import AnyScenario, Split
from asel.scenario._partial import CAPPED, LIMIT


def _chosen(given: Any, known: Sequence[str], what: str) -> list[str]:
    """In the scenario's own order."""
    wanted = list(name_list(given) or ()) if isinstance(given, str) else list(given)
    if len(wanted) == len(known) and all(isinstance(each, bool | np.bool_) for each in wanted):
        wanted = list(compress(known, wanted))
    strangers = sorted(set(map(str, wanted)) - set(known))
    if strangers:
        raise unknown(what, strangers[0], known)
    if not wanted:
        raise InputError(f"A subset needs at least one {what.removesuffix(':')}.")
    names = set(map(str, wanted))
    return [name for name in known if name in names]


def _rows_of(table: pd.DataFrame | None, names: Sequence[str]) -> pd.DataFrame | None:
    return None if table is None else table[table.index.isin(names)]


def with_algorithms(scenario: AnyScenario, given: Any) -> AnyScenario:
    names = _chosen(given, scenario.algorithms, f"algorithm of {scenario.name}:")
    return replace(
        scenario,
        algorithms=tuple(names),
        runs=scenario.runs[scenario.runs["algorithm"].isin(names)],
        algorithm_features=_rows_of(scenario.algorithm_features, names),
    )


def with_instances(scenario: AnyScenario, given: Any) -> AnyScenario:
    """Instances keep their folds, unless that leaves a fold without training rows."""
    names = _chosen(given, scenario.instances, f"instance of {scenario.name}:")
    kept = pd.Index(scenario.instances).isin(names)
    position = np.cumsum(kept) - 1
    splits = []
    for split in scenario.splits:
        train, test = (position[rows[kept[rows]]] for rows in (split.train, split.test))
        if len(test):
            splits.append(Split(split.repetition, split.fold, train, test))
    truth = scenario.ground_truth
    if truth is not None and "instance_id" in truth:
        truth = truth[truth["instance_id"].isin(names)].reset_index(drop=True)
    return replace(
        scenario,
        instances=tuple(names),
        runs=scenario.runs[scenario.runs["instance_id"].isin(names)],
        features=_rows_of(scenario.features, names),
        feature_costs=_rows_of(scenario.feature_costs, names),
        feature_status=_rows_of(scenario.feature_status, names),
        ground_truth=truth,
        splits=tuple(splits) if all(len(split.train) for split in splits) else (),
    )


def with_features(scenario: AnyScenario, given: Any) -> AnyScenario:
    """A step stays if it provides one of them, or if such a step requires it."""
    names = _chosen(given, list(scenario.features.columns), f"feature of {scenario.name}:")
    rules = scenario.step_rules
    kept = rules.in_order(name for name, step in rules.by_name.items() if set(step.provides) & set(names))
    by_name = {}
    for name, step in rules.by_name.items():
        if name in kept:
            by_name[name] = replace(step, provides=tuple(each for each in step.provides if each in names))
    default = tuple(name for name in rules.default if name in kept) or tuple(by_name)

    def of_steps(table: pd.DataFrame | None) -> pd.DataFrame | None:
        return None if table is None else table.loc[:, table.columns.isin(kept)]

    return replace(
        scenario,
        features=scenario.features[names],
        step_rules=replace(rules, by_name=by_name, default=default),
        feature_costs=of_steps(scenario.feature_costs),
        feature_status=of_steps(scenario.feature_status),
    )


def with_cutoff(scenario: AnyScenario, cutoff: float) -> AnyScenario:
    runtimes = [measure.name for measure in scenario.measures if measure.is_runtime]
    if not runtimes:
        raise InputError(
            f"{scenario.name} has no runtimes, so nothing says how it would end at another cutoff."
        )
    check_number("cutoff", cutoff, 1e-300, scenario.cutoff or 1e300)
    runs = scenario.runs.astype({"runstatus": object})
    is_late = runs[runtimes[0]] > cutoff
    if scenario.is_partial:
        is_late |= (runs["runstatus"] == CAPPED) & (runs[LIMIT] >= cutoff)
        runs[LIMIT] = runs[LIMIT].clip(upper=cutoff)
    # What a run had reached by its end is not what it had at the lower cutoff.
    qualities = [each.name for each in scenario.measures if not each.is_runtime and each.name in runs]
    runs.loc[is_late, qualities] = np.nan
    runs.loc[is_late, "runstatus"] = "timeout"
    runs.loc[is_late, runtimes] = float(cutoff)
    return replace(scenario, cutoff=float(cutoff), runs=runs)
