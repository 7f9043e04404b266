"""One unit of work: train a model on a fold's training rows and decide for its test rows."""

import time
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

from asel.common import FitError, listing
from asel.jobs import Job, Shared
from asel.runtime import Decision
from asel.selectors._base import Selector
from asel.selectors._training import train
from asel.selectors._versions import version_changes, versions
from asel.task import Experiment, Task

# For the experiment that is in use: the split and seed of its latest fold, and that fold's task.
_latest: WeakKeyDictionary[Experiment, tuple[tuple[int, int], Task]] = WeakKeyDictionary()


def training_task(experiment: Experiment, split: int, seed: int) -> Task:
    """Kept, so that the models that follow on the same fold share its scaled features."""
    fold, task = _latest.get(experiment, (None, None))
    if task is None or fold != (split, seed):
        _latest.clear()
        task = experiment.task.take(experiment.splits[split].train).with_seed(seed)
        _latest[experiment] = ((split, seed), task)
    return task


def decide(experiment: Experiment, model: Selector, split: int, seed: int) -> Decision:
    start = time.perf_counter()
    policy = train(model, training_task(experiment, split, seed))
    decision = policy.decide_rows(experiment.task, experiment.splits[split].test)
    return replace(decision, seconds=time.perf_counter() - start)


def _with_same_software(
    experiment: Experiment,
    function: Callable[..., object],
    model: Selector,
    expected: dict[str, str],
    *arguments: object,
) -> object:
    changes = version_changes(versions(model), expected)
    if changes:
        raise FitError(f"the worker has {listing(changes)}")
    return function(experiment, model, *arguments)


def model_jobs(
    function: Callable[..., object], experiment: Experiment, model: Selector
) -> Callable[..., Job]:
    """Makes the jobs `function(experiment, model, *arguments)`, which fail on a worker with other software."""
    leading = (function, model, versions(model))
    shared = Shared(experiment.digest, experiment)

    def make_job(*arguments: object) -> Job:
        return Job(_with_same_software, (*leading, *arguments), shared)

    return make_job
