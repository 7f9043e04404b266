"""The one search. It can serve several training sets at once, so that their trials run in parallel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from asel.errors import warn
from asel.evaluation import Evaluation, StoredWork, model_jobs, training_task
from asel.jobs import Executor, Reply, in_process, progress_bar, resumed
from asel.selectors import Selector, Wrapper
from asel.task import Task
from asel.tuning._space import Params
from asel.tuning._trials import Trial, best_trial, rows_key, train_with, trial_loss

# Takes a key for the training rows, the trial's number and the trials before it.
Proposer = Callable[[int, int, Sequence[Trial]], Params]


class Place(NamedTuple):
    """The training rows of a split, or all rows, under a seed."""

    split: int | None
    seed: int

    def key(self, task: Task) -> int:
        rows = slice(None) if self.split is None else task.splits[self.split].train
        return rows_key(task.instances[rows], self.seed)


def fold_trial(task: Task, model: Selector, place: Place, params: Params, inner_folds: int) -> float:
    training = task if place.split is None else training_task(task, place.split, place.seed)
    return trial_loss(training, model, params, inner_folds)


@dataclass(frozen=True)
class _StoredTrials:
    work: StoredWork
    params: Mapping[tuple[Place, int], Params]

    def load(self, key: tuple[Place, int]) -> Reply | None:
        stored = self.work.load((key, self.params[key]))
        return Reply(float(stored["loss"]), seconds=float(stored["seconds"])) if stored else None

    def save(self, key: tuple[Place, int], reply: Reply) -> None:
        self.work.save(
            (key, self.params[key]), {"loss": reply.value, "seconds": reply.seconds}, reply.files_read
        )


@dataclass(frozen=True, eq=False)
class Search:
    """The trials of one round run together. An adaptive sampler has one trial a round."""

    task: Task
    model: Selector
    propose: Proposer
    rounds: Sequence[range]
    inner_folds: int

    def trials(
        self,
        places: Sequence[Place],
        run: Executor = in_process,
        work: StoredWork | None = None,
        advance: Callable[[str], None] = lambda label: None,
    ) -> dict[Place, list[Trial]]:
        make_job = model_jobs(fold_trial, self.task, self.model)
        keys = {place: place.key(self.task) for place in places}
        found: dict[Place, list[Trial]] = {place: [] for place in places}
        for numbers in self.rounds:
            params, jobs = {}, {}
            for place, number in product(places, numbers):
                params[place, number] = self.propose(keys[place], number, found[place])
                jobs[place, number] = make_job(place, params[place, number], self.inner_folds)
            done = {}
            for key, reply in resumed(run, jobs, _StoredTrials(work, params) if work else None):
                loss = np.nan if reply.error else reply.value
                done[key] = Trial(params[key], loss, reply.error, reply.seconds)
                advance(f"trial {key[1]}")
            for place, number in jobs:
                found[place].append(done[place, number])
        errors = [trial.error for trial in chain(*found.values()) if trial.error]
        if errors:
            warn(f"{len(errors)} trials failed and are left out, the first with: {errors[0]}")
        return found


class Searched(Wrapper):
    """What `Tuned` would train on each fold, given that fold's finished trials."""

    def __init__(self, model: Selector, trials: dict[int, Sequence[Trial]]) -> None:
        self.model = model
        self.trials = trials

    def fit(self, task: Task) -> Self:
        trials = self.trials[rows_key(task.instances, task.seed)]
        self.policy_ = train_with(self.model, task, trials[best_trial(trials)].params)
        return self

    def add_search_time(self, evaluation: Evaluation) -> None:
        """Make each fold's seconds those of `Tuned`, whose fit includes the search."""
        for (seed, split), decision in evaluation.decisions.items():
            trials = self.trials[Place(split, seed).key(evaluation.task)]
            seconds = decision.seconds + sum(trial.seconds for trial in trials)
            evaluation.decisions[seed, split] = replace(decision, seconds=seconds)


def _shown(value: Any) -> Any:
    return value if isinstance(value, str | int | float) else " ".join(repr(value).split())


def _trial_table(task: Task, found: Mapping[Place, Sequence[Trial]]) -> pd.DataFrame:
    """A parameter is missing where it is inactive, and in trial 0, which is the untuned model."""
    rows = []
    for place, trials in found.items():
        split = task.splits[place.split or 0]
        best = None if all(trial.error for trial in trials) else best_trial(trials)
        for number, trial in enumerate(trials):
            row: dict[str, Any] = {
                "repetition": split.repetition,
                "fold": split.fold,
                "trial": number,
                "loss": trial.loss,
            }
            row |= {"chosen": number == best, "error": trial.error, "seed": place.seed}
            rows.append(row | {f"params_{name}": _shown(value) for name, value in trial.params.items()})
    table = pd.DataFrame(rows)
    seeds = table.pop("seed")
    return table.assign(seed=seeds) if seeds.nunique() > 1 else table


def search_folds(
    search: Search, seeds: Sequence[int], run: Executor, work: StoredWork | None = None
) -> tuple[Searched, pd.DataFrame]:
    """Search the training rows of every fold. Gives the model that uses the findings, and a row per trial."""
    task = search.task
    places = [Place(split, seed) for seed, split in product(seeds, range(len(task.splits)))]
    with progress_bar(len(places) * search.rounds[-1].stop) as advance:
        found = search.trials(places, run, work, advance)
    by_key: dict[int, Sequence[Trial]] = {place.key(task): trials for place, trials in found.items()}
    return Searched(search.model, by_key), _trial_table(task, found)
