"""Splits of the user's own, from a text such as `kfold(k=5, repeats=2)`."""

import inspect
from collections.abc import Callable, Iterator

import numpy as np

from asel.common import InputError, check_integer, check_limit, parse_name, unknown
from asel.scenario import Split, splits_from_folds
from asel.task._splits import fold_numbers
from asel.task._task import Task

Rng = np.random.Generator


def _grouped(task: Task) -> bool:
    return len(np.unique(task.groups)) < len(task.groups)


def _by_label(task: Task, rng: Rng) -> np.ndarray:
    """Each row's place in an order that is random, but keeps those with the same best algorithm together."""
    if _grouped(task):
        raise InputError("Splits cannot be both stratified and by group. Leave one out.")
    return np.argsort(np.lexsort((rng.random(len(task.instances)), task.labels)))


def _repeats(task: Task, repeats: int, folds: int = 1) -> range:
    check_integer("repeats", repeats, 1, 10_000)
    check_limit("split rows", repeats * folds * len(task.instances), task.name)
    return range(1, repeats + 1)


def _kfold(task: Task, rng: Rng, k: int = 10, repeats: int = 1, stratify: bool = False) -> Iterator[Split]:
    check_integer("k", k, 2)
    if k > (units := len(np.unique(task.groups))):
        what = "groups" if _grouped(task) else "instances"
        raise InputError(f"{task.name} has {units} {what}, too few for {k} folds. Use k={units} at most.")
    for repetition in _repeats(task, repeats, k):
        folds = _by_label(task, rng) % k + 1 if stratify else fold_numbers(task.groups, k, rng)
        yield from splits_from_folds(folds, repetition)


def _leave_one_out(task: Task, rng: Rng) -> Iterator[Split]:
    return _kfold(task, rng, len(np.unique(task.groups)))


def _train_test(
    task: Task, rng: Rng, train: float = 0.6, repeats: int = 1, stratify: bool = False
) -> Iterator[Split]:
    if not isinstance(train, float) or not 0 < train < 1:
        raise InputError(f"train is the share of training rows, between 0 and 1; got {train!r}.")
    _, group = np.unique(task.groups, return_inverse=True)
    for repetition in _repeats(task, repeats):
        place = _by_label(task, rng) if stratify else rng.permutation(group.max() + 1)[group]
        trains = np.floor((place + 1) * train + 0.5) > np.floor(place * train + 0.5)
        yield Split(repetition, 1, np.flatnonzero(trains), np.flatnonzero(~trains))


def _bootstrap(task: Task, rng: Rng, repeats: int = 10) -> Iterator[Split]:
    _, group = np.unique(task.groups, return_inverse=True)
    units = group.max() + 1
    for repetition in _repeats(task, repeats):
        counts = np.bincount(rng.integers(units, size=units), minlength=units)[group]
        yield Split(repetition, 1, np.repeat(np.arange(len(group)), counts), np.flatnonzero(counts == 0))


_SCHEMES: dict[str, Callable[..., Iterator[Split]]] = {
    "kfold": _kfold,
    "leave-one-out": _leave_one_out,
    "train-test": _train_test,
    "bootstrap": _bootstrap,
}


def resample(task: Task, text: str) -> tuple[Split, ...]:
    name = parse_name(text, "split")
    scheme = name.learners[0]
    if name.prefixes or len(name.learners) > 1 or scheme.name not in _SCHEMES:
        raise unknown("split", text, _SCHEMES)
    valid = list(inspect.signature(_SCHEMES[scheme.name]).parameters)[2:]
    for option in scheme.options.keys() - set(valid):
        raise unknown(f"option of {scheme.name}:", option, valid)
    splits = tuple(_SCHEMES[scheme.name](task, np.random.default_rng(task.seed), **scheme.options))
    if not all(len(split.train) and len(split.test) for split in splits):
        raise InputError(
            f"{task.name} is too small for {text}: a split has no training or no test rows. Use kfold."
        )
    return splits
