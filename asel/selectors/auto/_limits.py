"""How `auto` uses the limits of a partial table.

Short runs show which algorithm is quicker on the instances that are just within reach of their limit. The instances
that decide PAR10 are just within reach of the cutoff. So every instance gets a harder twin, on which all times are
stretched until the usual limit is the cutoff. The instances themselves keep what is known of real times.
"""

from dataclasses import replace

import numpy as np

from asel.selectors.auto._constants import LATEST_TWIN, MOSTLY_CAPPED, OFTEN_CAPPED, USUAL_LIMIT_QUANTILE
from asel.task import Runs, Status, Task


def _with_harder_twins(task: Task, usual_limit: float) -> Task:
    runs, cutoff = task.runs, task.objective.limit
    stretched = runs.values * (cutoff / usual_limit)
    # A success that took a longer limit to find stays one.
    is_measured = ~task.estimated[:, :, None]
    stretched = np.where(is_measured, np.minimum(stretched, LATEST_TWIN * cutoff), stretched)
    status = np.where(runs.ok & (stretched >= cutoff), Status.TIMEOUT, runs.status).astype(np.int8)

    both = task.take(np.tile(np.arange(len(task.instances)), 2))
    values = np.concatenate([runs.values, stretched])
    return replace(both, runs=Runs(values, np.concatenate([runs.status, status]), both.runs.limits))


def _usual_limit(task: Task) -> float | None:
    """None, unless short limits hide much of what was tried."""
    is_capped = task.estimated & (task.limits > 0)
    has_failed = task.censored & ~task.estimated
    if is_capped.sum() <= MOSTLY_CAPPED * (is_capped | has_failed).sum():
        return None
    if is_capped.sum() <= OFTEN_CAPPED * (task.limits > 0).sum():
        return None
    return float(np.quantile(task.limits[is_capped], USUAL_LIMIT_QUANTILE))


def by_limits(task: Task) -> tuple[Task, int]:
    """The rows that `auto` trains on, and how many of them come before the twins. A complete table stays as it is."""
    if task.estimates is None:
        return task, len(task.instances)
    # An instance on which nothing ran would only repeat its neighbours, and make them look sure.
    task = task.take(np.flatnonzero((task.limits > 0).any(axis=1)))
    usual_limit = _usual_limit(task) if task.cutoff else None
    rows = task if usual_limit is None else _with_harder_twins(task, usual_limit)
    return rows, len(task.instances)
