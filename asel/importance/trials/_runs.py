"""From runs on several instances or budgets to one loss for each configuration.

A search that races gives more runs to good configurations. Raw costs then mostly tell how hard the instance or how
small the budget was, and ranks within each punish a survivor for its strong rivals. So costs are put on one scale
through the configurations that ran in both settings (equipercentile equating).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from asel.common import warn
from asel.importance.trials._trials import FAILED, PRUNED, Trials

# Fewer configurations than this cannot fill the default top set with their highest budget alone.
_ENOUGH_CONFIGURATIONS = 50


def _equated(costs: pd.Series, linked_costs: np.ndarray, linked_standings: np.ndarray) -> pd.Series:
    """On the scale of the standings: the k-th best linked cost is worth the k-th best linked standing."""
    worth = pd.Series(np.sort(linked_standings)).groupby(np.sort(linked_costs)).mean()
    nearest_cost = costs.clip(worth.index[0], worth.index[-1])
    nearest_worth = pd.Series(np.interp(nearest_cost, worth.index, worth), costs.index)
    # Beyond the linked costs a ratio carries over or, where signs rule that out, a difference.
    by_ratio = nearest_worth * (costs / nearest_cost)
    by_difference = nearest_worth + (costs - nearest_cost)
    return by_ratio.where((costs > 0) & (nearest_cost > 0) & (nearest_worth > 0), by_difference)


def _over_instances(runs: pd.DataFrame) -> pd.Series:
    """By configuration, the mean cost at one budget."""
    costs = runs.groupby(["instance", "configuration"])["cost"].mean()
    sizes = costs.groupby("instance").size().sort_values(ascending=False, kind="stable")
    if sizes.min() == runs["configuration"].nunique():
        return costs.groupby("configuration").mean()
    totals = costs.loc[sizes.index[0]]
    counts = pd.Series(1.0, totals.index)
    for instance in sizes.index[1:]:
        own, standings = costs.loc[instance], totals / counts
        linked = own.index.intersection(standings.index)
        if len(linked):
            equated = _equated(own, own[linked].to_numpy(), standings[linked].to_numpy())
        else:
            # Nothing says that these configurations are better or worse than the others.
            quantiles = (np.arange(len(own)) + 0.5) / len(own)
            equated = _equated(own, own.to_numpy(), np.quantile(standings, quantiles))
        totals = totals.add(equated, fill_value=0)
        counts = counts.add(pd.Series(1.0, own.index), fill_value=0)
    return totals / counts


def _over_budgets(runs: pd.DataFrame) -> pd.Series:
    """By configuration, its standing at the highest budget that it reached."""
    standings = pd.Series(np.nan, runs["configuration"].unique())
    for _, at_budget in runs.groupby("budget"):
        costs = _over_instances(at_budget)
        linked = standings[costs.index].dropna()
        if len(linked):
            costs = _equated(costs, costs[linked.index].to_numpy(), linked.to_numpy())
        standings[costs.index] = costs
    return standings


def _telling(runs: pd.DataFrame) -> pd.DataFrame:
    """Without the runs whose lack of a cost says nothing about their configuration."""
    lacks_cost = runs["cost"].isna()
    highest_budget = runs.groupby("configuration")["budget"].transform("max")
    is_unreported = lacks_cost & runs["state"].isna() & (runs["budget"] < highest_budget)
    is_broken = lacks_cost.groupby(runs["instance"]).transform("all")
    is_tried_by_others = runs.groupby("instance")["configuration"].transform("nunique") > 1
    is_hopeless = is_broken & is_tried_by_others & (not lacks_cost.all())
    if is_hopeless.any():
        warn(
            f"{runs.loc[is_hopeless, 'instance'].nunique()} instances are left out, since no run on them has a cost."
        )
    return runs[~is_unreported & ~is_hopeless]


def by_configuration(trials: Trials, runs: pd.DataFrame) -> Trials:
    """A row for each configuration. One failed or pruned run counts against the whole configuration.

    Where a few configurations each ran at every budget, there is a row for each budget, and those are the folds.
    """
    sign = -1 if trials.maximize else 1
    costs = sign * trials.loss.where(np.isfinite(trials.loss))
    budgets = runs["budget"].nunique()
    budgets_reached = runs.groupby("configuration")["budget"].nunique()
    is_crossed = budgets > 1 and budgets_reached.min() == budgets
    pools_budgets = is_crossed and len(budgets_reached) < _ENOUGH_CONFIGURATIONS
    runs = _telling(runs.assign(cost=costs, state=trials.states))
    if pools_budgets:
        warn("Losses are ranked within each budget before they are pooled.")
        runs = runs.assign(configuration=runs.groupby(["configuration", "budget"]).ngroup())
    elif len(runs.groupby(["budget", "instance"])) > 1 and runs["configuration"].duplicated().any():
        warn("A configuration's runs count as one trial, at the highest budget that it reached.")

    rows = runs.drop_duplicates("configuration")
    lacks_cost = runs["cost"].isna()
    has_stopped = lacks_cost.groupby(runs["configuration"]).transform("any")
    has_failed = (lacks_cost & (runs["state"] != PRUNED)).groupby(runs["configuration"]).transform("any")
    states = pd.Series(None, runs.index, dtype=object).mask(has_stopped, PRUNED).mask(has_failed, FAILED)
    standings = _over_budgets(runs[~has_stopped])
    return replace(
        trials,
        parameters=trials.parameters.loc[rows.index],
        loss=(sign * rows["configuration"].map(standings)).rename(trials.loss.name),
        states=states.loc[rows.index],
        folds=[rows["budget"]] if pools_budgets else [],
        runs=None,
    )
