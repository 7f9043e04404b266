"""The search of every outer fold at once, so that trials run in parallel and are stored as they end."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from asel._files import write_text
from asel.errors import warn
from asel.evaluation._folds import training_task
from asel.evaluation._progress import progress_bar
from asel.evaluation._worker import Executor, Job
from asel.selectors._base import Model, Policy
from asel.task._task import Task
from asel.tuning._space import Params
from asel.tuning._tuned import Proposer, Trial, best_trial, rows_key, train_with, trial_loss


def fold_trial(task: Task, model: Model, split: int, seed: int, params: Params, inner_folds: int) -> float:
    return trial_loss(training_task(task, split, seed), model, params, inner_folds)


class Searched(Model):
    """What `Tuned` would train on each fold, given that fold's finished trials."""

    def __init__(self, model: Model, trials: dict[int, Sequence[Trial]]) -> None:
        self.model = model
        self.trials = trials

    def _train(self, task: Task) -> Policy:
        trials = self.trials[rows_key(task.instances, task.seed)]
        return train_with(self.model, task, trials[best_trial(trials)].params)


def _stored(path: Path | None) -> Trial | None:
    try:
        return Trial(**json.loads(path.read_text(encoding="utf-8"))) if path else None
    except (OSError, ValueError, TypeError):
        return None


def search(
    task: Task,
    model: Model,
    propose: Proposer,
    rounds: Sequence[range],
    inner_folds: int,
    run: Executor,
    folder: Path | None,
) -> tuple[Searched, list[list[Trial]]]:
    """Each round's trials run together. An adaptive sampler has one trial a round."""
    keys = [rows_key(task.instances[split.train], task.seed) for split in task._splits]
    by_split: list[list[Trial]] = [[] for _ in keys]

    def path(split: int, number: int) -> Path | None:
        return folder and folder / "work" / f"trial-{split}-{number}.json"

    with progress_bar(len(keys) * rounds[-1].stop) as advance:
        for numbers in rounds:
            done = {(split, n): _stored(path(split, n)) for split in range(len(keys)) for n in numbers}
            wanted = {
                (s, n): propose(keys[s], n, by_split[s]) for (s, n), trial in done.items() if trial is None
            }
            for _ in range(len(done) - len(wanted)):
                advance("stored")
            jobs = (
                (key, task, Job(fold_trial, model, (key[0], task.seed, params, inner_folds)))
                for key, params in wanted.items()
            )
            for key, reply in run(jobs):
                done[key] = finished = Trial(wanted[key], np.nan if reply.error else reply.value, reply.error)
                # A failed trial is not stored, since its cause may be gone next time.
                if (file := path(*key)) and not reply.error:
                    write_text(file, json.dumps(vars(finished)))
                advance(f"{task._splits[key[0]]}, trial {key[1]}")
            for (split, _), trial in done.items():
                assert trial
                by_split[split].append(trial)
    if errors := [trial.error for trials in by_split for trial in trials if trial.error]:
        warn(f"{len(errors)} trials failed and are left out, the first with: {errors[0]}")
    return Searched(model, dict(zip(keys, by_split, strict=True))), by_split


def trial_table(task: Task, by_split: Sequence[Sequence[Trial]]) -> pd.DataFrame:
    """A parameter is missing where it is inactive, and in trial 0, which is the untuned model."""
    rows = []
    for split, trials in zip(task._splits, by_split, strict=True):
        best = None if all(trial.error for trial in trials) else best_trial(trials)
        for number, trial in enumerate(trials):
            params = {
                f"params_{name}": "None" if value is None else value for name, value in trial.params.items()
            }
            place = {"repetition": split.repetition, "fold": split.fold, "trial": number}
            rows.append(
                {**place, "loss": trial.loss, "chosen": number == best, "error": trial.error, **params}
            )
    return pd.DataFrame(rows)
