"""A partial task as a complete one, on which any selector can train.

An unknown runtime becomes several equally likely outcomes, which a task averages as it does repeated runs. An
unknown quality becomes one predicted value. Only the task's own rows are used, so a test fold never is.
"""

from dataclasses import replace

import numpy as np

from asel.budget._hazards import Evidence, Hazards
from asel.budget._neighbours import Neighbours
from asel.task import Runs, Status, Task

_OUTCOMES = 6
_TIMES_TRIED = 27
# A late success is put here, in cutoffs, so that it is not lost to the features' cost.
_LATEST = 0.9
# A capped run's chance is an extrapolation. Taken in full, it would outweigh what was measured.
TRUST_BEYOND_A_LIMIT = 0.6
# With fewer solved instances, a table shows a leader at most.
_FEWEST_SOLVED = 10

# For qualities: how often the instances' and algorithms' levels are fitted in turn, and how much evidence is
# needed before neighbours are believed.
_LEVEL_FITS = 20
_NEIGHBOURS_PRIOR = 0.1


def knows_too_little(runs: Runs) -> bool:
    """Whether a partial table is too thin to learn from features."""
    solved_instances = runs.ok.any(axis=(1, 2)).sum()
    return bool(runs.unknown.any() and solved_instances < _FEWEST_SOLVED)


def is_too_thin(task: Task) -> bool:
    """The same, for a task that holds estimates."""
    solved_instances = (task.runs.ok.any(axis=2) & ~task.estimated).any(axis=1).sum()
    return bool(task.estimated.any() and solved_instances < _FEWEST_SOLVED)


def trusted_chance(hazards: Hazards, is_capped: np.ndarray, times: np.ndarray | float) -> np.ndarray:
    return hazards.chance(times) * np.where(is_capped, TRUST_BEYOND_A_LIMIT, 1)


def _likely_times(runs: Runs, features: np.ndarray, cutoff: float, rng: np.random.Generator) -> np.ndarray:
    """Instances by algorithms by outcomes, in seconds. A failure takes for ever."""
    hazards = Hazards(Evidence.of(runs, cutoff), features, rng)
    is_capped = runs.status[:, :, 0] == Status.CAPPED
    # Fixed quantiles would round all of a rarely run algorithm's chances the same way.
    offsets = np.where(is_capped, 0.5, rng.random((len(features), 1)))
    # The median comes first, for a selector that looks at one outcome.
    quantiles = (np.roll(np.arange(_OUTCOMES), _OUTCOMES // 2) + offsets[:, :, None]) / _OUTCOMES

    times = np.full(quantiles.shape, np.inf)
    for time in np.geomspace(1, hazards.scale.first, _TIMES_TRIED):
        has_ended = trusted_chance(hazards, is_capped, time)[:, :, None] >= quantiles
        times[has_ended] = min(time, _LATEST) * cutoff
    return np.maximum(times, np.nextafter(runs.limits, np.inf))


def _likely_values(runs: Runs, features: np.ndarray, penalty: float, rng: np.random.Generator) -> np.ndarray:
    """Instances by algorithms by one: the levels of the instance and the algorithm, and what neighbours add."""
    is_known = (runs.present & ~runs.unknown)[:, :, 0]
    values = np.where(runs.ok | runs.stopped, runs.values, penalty)[:, :, 0]
    if not is_known.any():
        return np.full(runs.values.shape, penalty)

    residuals = np.where(is_known, values - values[is_known].mean(), 0)
    predicted = np.full(values.shape, values[is_known].mean())
    for _ in range(_LEVEL_FITS):
        for axis in (0, 1):
            level = residuals.sum(axis, keepdims=True) / (is_known.sum(axis, keepdims=True) + 1)
            predicted += level
            residuals -= is_known * level
    neighbours = Neighbours(features, residuals, is_known.any(axis=1), rng)
    predicted += neighbours.mean(residuals) / (neighbours.mean(is_known.astype(float)) + _NEIGHBOURS_PRIOR)
    return np.clip(predicted, values[is_known].min(), values[is_known].max())[:, :, None]


def _repetitions_as_rows(array: np.ndarray) -> np.ndarray:
    return array.transpose(0, 2, 1).reshape(-1, array.shape[1], 1)


def _estimates(task: Task) -> np.ndarray:
    """Instances by algorithms by repetitions by outcomes."""
    runs, rng = task.runs, np.random.default_rng(task.seed)
    single = Runs(
        _repetitions_as_rows(runs.values),
        _repetitions_as_rows(runs.status),
        _repetitions_as_rows(runs.limits),
    )
    features = np.repeat(task.raw_features, runs.repetitions, axis=0)
    if task.cutoff is None:
        estimates = _likely_values(single, features, task.objective.penalty, rng)
    else:
        estimates = _likely_times(single, features, task.cutoff, rng)
    return estimates.reshape(len(task.instances), runs.repetitions, *estimates.shape[1:]).transpose(
        0, 2, 1, 3
    )


def completed(task: Task) -> Task:
    """The task with estimates in place of its capped and unmeasured runs. `limits` stay as they are."""
    if not task.is_partial:
        return task
    runs, estimates = task.runs, _estimates(task)
    outcomes = estimates.shape[3]
    estimates = estimates.reshape(*runs.values.shape[:2], -1)

    def for_each_outcome(array: np.ndarray) -> np.ndarray:
        return np.repeat(array, outcomes, axis=2)

    unknown, succeeds = for_each_outcome(runs.unknown), np.isfinite(estimates)
    values = np.where(
        unknown, np.where(succeeds, estimates, task.objective.limit), for_each_outcome(runs.values)
    )
    status = np.where(unknown, np.where(succeeds, Status.OK, Status.TIMEOUT), for_each_outcome(runs.status))
    limits = np.broadcast_to(task.limits[:, :, None], values.shape)
    measures = {name: for_each_outcome(recorded) for name, recorded in runs.measures.items()}
    return replace(
        task, runs=Runs(values, status.astype(np.int8), limits, measures), estimates=task.estimated
    )


def single_best(task: Task) -> str:
    """The algorithm that is best by what is known and estimated."""
    losses = completed(task).with_steps(()).judged_loss
    return task.algorithms[int(losses.mean(axis=0).argmin())]
