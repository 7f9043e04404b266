"""The hash by which a run folder knows its tasks again."""

import hashlib

import numpy as np

from asel.task._task import Task


def digest_of(task: Task) -> str:
    objective, given = task.objective, task.preparation
    features, steps = task.feature_table, task.step_table
    names = (task.name, list(task.instances), task.algorithms, features.columns, task.steps, steps.rules)
    options = (
        task.maximize,
        task.cutoff,
        objective.is_runtime,
        given.all_features,
        given.impute,
        given.weights,
    )
    folds = [(split.repetition, split.fold, len(split.train)) for split in task.splits]
    digest = hashlib.sha256(repr((names, options, folds, objective.penalty, given.steps_given)).encode())
    arrays = [
        task.runs.values,
        task.runs.ok,
        task.runs.present,
        features.raw,
        steps.costs,
        steps.presolves,
        task.groups,
    ]
    for split in task.splits:
        arrays += [split.train, split.test]
    if task.runs.kept is not None:
        arrays.append(task.runs.kept)
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    if features.of_algorithms is not None:
        digest.update(features.of_algorithms.to_csv().encode())
    if given.switched_off:
        digest.update(repr((given.switched_off, given.as_llama)).encode())
    return digest.hexdigest()
