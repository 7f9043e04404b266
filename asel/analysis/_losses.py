"""Results as one loss per instance and model, which is what comparisons start from."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from asel.common import InputError, unknown
from asel.study import (
    Results,
    ScenarioFacts,
    averaging_caution,
    check_one_mcp,
    row_weights,
)
from asel.task import METRICS


@dataclass(frozen=True, eq=False)
class Losses:
    """Tables of instances by models, in the metric's own direction. `ends` has the columns vbs and sbs.

    A column's mean under `weights` is the figure in the run's table. `roles` marks the models that are a
    "vbs" or an "sbs"; all others are selectors.

    A loss that needs an unknown run is NaN. There are then `bounds`: the losses at best, and at worst.
    `single_best` is the algorithm behind the end sbs.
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
    bounds: "tuple[Losses, Losses] | None" = None
    single_best: str = ""

    @property
    def is_partial(self) -> bool:
        return self.bounds is not None

    @property
    def at_best(self) -> "Losses":
        return self.bounds[0] if self.bounds else self

    @property
    def at_worst(self) -> "Losses":
        return self.bounds[1] if self.bounds else self

    def changed(self, change: "Callable[[Losses], Losses]") -> "Losses":
        """With the same change made to the bounds."""
        bounds = (change(self.at_best), change(self.at_worst)) if self.bounds else None
        return replace(change(self), bounds=bounds)

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.facts.maximize else 1

    @property
    def selectors(self) -> list[str]:
        return [name for name in self.models if name not in self.roles]

    def means(self, table: pd.DataFrame) -> pd.Series:
        return table.mul(self.weights, axis=0).sum(skipna=False)


def _by_instance(rows: pd.DataFrame, metric: str, average: str) -> tuple[pd.Series, pd.Series]:
    """One model's value and weight on each instance, however many repetitions and seeds tested it."""
    weights = row_weights(rows, average)
    totals = (weights * rows[metric]).groupby(rows["instance_id"]).sum()
    weights = weights.groupby(rows["instance_id"]).sum()
    values = rows[metric].groupby(rows["instance_id"])
    # Dividing would put rounding errors into values that never varied.
    means = values.first().where(values.min() == values.max(), totals / weights)
    return means.where(values.count() == values.size()), weights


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
    if facts.is_partial:
        if metric != "par10":
            raise InputError(
                f"{rows['scenario'].iloc[0]} has capped or unmeasured runs, and bounds only for par10, not for {metric}."
            )
        return rows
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


def _with_bounds(losses: Losses, predictions: pd.DataFrame, ends: pd.DataFrame, average: str) -> Losses:
    best, worst = (
        replace(losses, models=_table(predictions, bound, average), ends=_table(ends, bound, average))
        for bound in ("par10_low", "par10_high")
    )
    return replace(losses, bounds=(best, worst))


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
        caution = None if facts.is_partial else averaging_caution(predictions, ends, facts.metric, average)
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
            single_best=ends.loc[ends["model"] == "sbs", "algorithm"].iloc[0],
            spread={} if facts.is_partial else _spread(predictions, own, average),
        )
        if facts.is_partial:
            found[name] = _with_bounds(found[name], predictions, ends, average)
    return found
