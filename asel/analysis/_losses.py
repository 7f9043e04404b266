"""Results as one loss per instance and model, which is what comparisons start from."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from asel.common import InputError, unknown, warn
from asel.study import (
    Results,
    ResultsLike,
    ScenarioFacts,
    averaging_caution,
    check_one_mcp,
    read_results,
    row_weights,
)
from asel.task import METRICS


@dataclass(frozen=True, eq=False)
class Losses:
    """Tables of instances by models, in the metric's own direction. `ends` has the columns vbs and sbs.

    A column's mean under `weights` is the figure in the run's table. `roles` marks the models that are a
    "vbs" or an "sbs"; all others are selectors.
    """

    facts: ScenarioFacts
    models: pd.DataFrame
    ends: pd.DataFrame
    weights: pd.Series
    groups: pd.Series | None
    roles: dict[str, str]
    caution: str | None = None
    # The standard deviation of each model's figure over the seeds, if there are several.
    spread: dict[str, float] = field(default_factory=dict)

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.facts.maximize else 1

    @property
    def selectors(self) -> list[str]:
        return [name for name in self.models if name not in self.roles]

    def means(self, table: pd.DataFrame) -> pd.Series:
        return table.mul(self.weights, axis=0).sum()


def _by_instance(rows: pd.DataFrame, metric: str, average: str) -> tuple[pd.Series, pd.Series]:
    """One model's value and weight on each instance, however many repetitions and seeds tested it."""
    weights = row_weights(rows, average)
    totals = (weights * rows[metric]).groupby(rows["instance_id"]).sum()
    weights = weights.groupby(rows["instance_id"]).sum()
    values = rows[metric].groupby(rows["instance_id"])
    # Dividing would put rounding errors into values that never varied.
    return values.first().where(values.min() == values.max(), totals / weights), weights


def _table(predictions: pd.DataFrame, metric: str, average: str) -> pd.DataFrame:
    by_model = predictions.groupby("model", sort=False)
    return pd.DataFrame(
        {model: _by_instance(rows, metric, average)[0] for model, rows in by_model}, dtype=float
    )


def _with_metric(rows: pd.DataFrame, metric: str, facts: ScenarioFacts) -> pd.DataFrame:
    """PAR with any factor follows from the performance and the success."""
    factor = re.fullmatch(r"par(\d+(\.\d+)?)", metric)
    if not factor and metric not in METRICS:
        raise unknown("metric", metric, [*METRICS, "par2", "gap_closed"])
    if factor and not facts.cutoff:
        raise InputError(f"{rows['scenario'].iloc[0]} has no {metric}, which needs a runtime with a cutoff.")
    if metric in rows and rows[metric].notna().all():
        return rows
    assert factor and facts.cutoff
    penalty = (float(factor[1]) - 1) * facts.cutoff * (1 - rows["success"])
    return rows.assign(**{metric: rows["performance"] + penalty})


def _seeds_mean(rows: pd.DataFrame, metric: str, average: str) -> float:
    values = rows.groupby(["repetition", "fold"])[metric].mean() if average == "folds" else rows[metric]
    return float(values.mean())


def _spread(predictions: pd.DataFrame, metric: str, average: str) -> dict[str, float]:
    if predictions["seed"].nunique() < 2:
        return {}
    by_seed = predictions.groupby(["model", "seed"])[["repetition", "fold", metric]].apply(
        lambda rows: _seeds_mean(rows, metric, average)
    )
    # Less the first, so that equal figures give exactly 0.
    return (by_seed - by_seed.groupby("model").transform("first")).groupby("model").std().to_dict()


def losses_of(results: Results, average: str | None = None, metric: str | None = None) -> dict[str, Losses]:
    """By scenario. The defaults are the run's own average, and the metric behind the gap closed."""
    record = results.record
    average = average or record.settings.average
    if str(metric).lower() == "mcp":
        check_one_mcp(results)
    found = {}
    for name, predictions in results.predictions.groupby("scenario", sort=False):
        facts = record.scenarios[name]
        ends = results.baselines[results.baselines["scenario"] == name]
        caution = averaging_caution(predictions, ends, facts.metric, average)
        own = facts.metric if metric in (None, "gap_closed") else str(metric).lower()
        predictions, ends = _with_metric(predictions, own, facts), _with_metric(ends, own, facts)
        maximize = own == "success" or (own == "performance" and facts.maximize)
        one_end = ends[ends["model"] == "vbs"]
        found[name] = Losses(
            facts=replace(facts, metric=own, maximize=maximize),
            models=_table(predictions, own, average),
            ends=_table(ends, own, average),
            weights=_by_instance(one_end, own, average)[1],
            groups=one_end.groupby("instance_id")["group"].first() if "group" in ends else None,
            roles=record.roles,
            caution=caution,
            spread=_spread(predictions, own, average),
        )
    return found


def _same_data(first: Losses, other: Losses) -> bool:
    return (
        other.ends.index.equals(first.ends.index)
        and np.allclose(other.ends["vbs"], first.ends["vbs"], rtol=1e-12, atol=0)
        and all(
            getattr(other.facts, key) == getattr(first.facts, key)
            for key in ("cutoff", "maximize", "algorithms")
        )
    )


def _common_groups(name: str, parts: dict[str, Losses]) -> pd.Series | None:
    grouped = {source: part.groups for source, part in parts.items() if part.groups is not None}
    partitions = {tuple(pd.factorize(groups)[0]) for groups in grouped.values()}
    if len(partitions) > 1:
        raise InputError(f"{' and '.join(grouped)} put the instances of {name} in different groups.")
    return next(iter(grouped.values()), None)


def _joined(name: str, parts: dict[str, Losses]) -> Losses:
    first_source, first = next(iter(parts.items()))
    columns: list[tuple[str, str, pd.Series]] = []
    for source, part in parts.items():
        if not _same_data(first, part):
            raise InputError(
                f"{first_source} and {source} differ in the instances, algorithms or runs of {name}."
            )
        for model, values in part.models.items():
            if not any(model == known and values.equals(other) for known, _, other in columns):
                columns.append((model, source, values))
    uses = Counter(model for model, _, _ in columns)
    table, roles, spread = {}, {}, {}
    for model, source, values in columns:
        label = f"{model} [{source}]" if uses[model] > 1 else model
        table[label] = values
        if model in parts[source].spread:
            spread[label] = parts[source].spread[model]
        if model in parts[source].roles:
            roles[label] = parts[source].roles[model]
    return replace(
        first, models=pd.DataFrame(table), groups=_common_groups(name, parts), roles=roles, spread=spread
    )


def _weigh_alike(parts: Sequence[Losses]) -> bool:
    first = parts[0].weights
    return all(
        first.index.equals(part.weights.index) and np.allclose(first, part.weights, atol=0) for part in parts
    )


def named_results(given: Sequence[ResultsLike]) -> dict[str, Results]:
    """From folders, results, and whatever holds `results`."""
    sources = {}
    for number, each in enumerate(given, 1):
        if isinstance(each, str | os.PathLike):
            sources[str(each)] = read_results(each)
            continue
        results = getattr(each, "results", each)
        if not isinstance(results, Results):
            raise InputError(f"Expected results or their folder; got a {type(each).__name__}.")
        sources[f"results {number}"] = results
    return sources


def merged_losses(sources: dict[str, Results], metric: str | None = None) -> dict[str, Losses]:
    """A model with different results in several sources is told apart by the source's name."""
    by_scenario: dict[str, dict[str, Losses]] = {}
    for source, results in sources.items():
        for name, losses in losses_of(results, None, metric).items():
            by_scenario.setdefault(name, {})[source] = losses
    if not by_scenario:
        raise InputError("There is nothing to compare: no model has results.")
    merged = {}
    for name, parts in by_scenario.items():
        merged[name] = _joined(name, parts)
        if not _weigh_alike(list(parts.values())):
            warn(
                f"{' and '.join(parts)} have different folds or averages on {name}. They are compared by their "
                "means over instances, which may differ from their own tables."
            )
            plain = {source: losses_of(sources[source], "instances", metric)[name] for source in parts}
            equal = pd.Series(1 / len(merged[name].weights), merged[name].weights.index)
            merged[name] = replace(_joined(name, plain), weights=equal, caution=None)
    return merged
