"""From a fitted forest to the rule that hedges."""

from dataclasses import replace

import numpy as np

from asel.runtime import (
    FAILURE_WEIGHT,
    FAMILIAR,
    Experience,
    Failures,
    Fixed,
    Hedging,
    Neighbourhood,
    Presolvers,
    as_ranks,
    distance_to_nearest,
)
from asel.selectors._baselines import Constant
from asel.selectors._training import train
from asel.selectors.auto._neighbours import pick_loss
from asel.selectors.literature._aspeed import Aspeed
from asel.task import Task

_MOST_ROWS = 6000
_DISTANCES_MEASURED = 400
_SLOTS = 4


def _sample(task: Task, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(task.seed).permutation(len(task.instances))[:most])


def experience_of(task: Task, neighbourhood: Neighbourhood | None) -> Experience:
    rows, free = _sample(task, _MOST_ROWS), task.with_steps(())
    experience = Experience(task.instances[rows], free.outcome.performance[rows], free.success[rows])
    if neighbourhood is None:
        return experience
    raw = task.raw_features
    places = np.full(len(raw), -1, np.int32)
    places[rows] = np.arange(len(rows))
    filled = neighbourhood.filled(raw[rows])
    sorted_values = np.sort(filled.T, axis=1)
    ranks = as_ranks(sorted_values, filled)
    distances = []
    for row in _sample(task, min(_DISTANCES_MEASURED, len(rows))):
        # A bootstrap sample holds copies, which are no neighbours.
        is_other = experience.instances != task.instances[row]
        distances.append(
            distance_to_nearest(ranks[places[row]], ranks[is_other] if is_other.any() else ranks)
        )
    return replace(
        experience,
        neighbourhood=neighbourhood,
        places=places,
        sorted_values=sorted_values,
        ranks=ranks,
        distances=np.sort(distances),
        low=np.fmin.reduce(raw, axis=0),
        high=np.fmax.reduce(raw, axis=0),
    )


def hedging_rule(
    task: Task, experience: Experience, presolvers: Presolvers, cores: int, hedge: bool
) -> Hedging:
    presolved, budget = np.zeros(len(task.algorithms)), 1.0
    losses = pick_loss(task)
    losses = losses - losses.min(axis=1, keepdims=True)
    costs, is_open = losses, ~task.charge.presolved
    if task.cutoff:
        for name, seconds in presolvers:
            presolved[task.algorithms.index(name)] = seconds / task.cutoff
        budget = max(0.01, 1 - presolved.sum() - float(np.median(task.charge.seconds)) / task.cutoff)
        failures = Failures(
            np.where(task.censored, np.inf, task.runtimes / task.cutoff), presolved, FAMILIAR.blur
        )
        costs = losses + FAILURE_WEIGHT * failures.of(slice(None), budget).T
        costs *= (is_open * failures.left_by_presolvers)[:, None]
    rows, slots = _sample(task, _MOST_ROWS), _SLOTS if hedge else 0
    return Hedging(
        experience,
        task.algorithms,
        costs,
        losses[rows],
        is_open[rows],
        task.cutoff,
        presolved,
        budget,
        cores,
        slots,
    )


def static_rule(task: Task, cores: int, hedge: bool) -> Fixed:
    """Without features, every instance gets one schedule."""
    if hedge:
        rule = train(Aspeed(cores), task.take(_sample(task, _MOST_ROWS))).rule
    else:
        rule = train(Constant(cores=cores), task).rule
    assert isinstance(rule, Fixed)
    return rule
