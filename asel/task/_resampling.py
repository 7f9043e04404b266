"""Splits of the user's own, from a text such as `kfold(k=5, repeats=2)`."""

import inspect
from collections.abc import Callable, Iterator

import numpy as np

from asel.common import InputError, check_integer, check_limit, parse_name, unknown
from asel.scenario import Split, fold_numbers, splits_from_folds
from asel.task._task import Task

Rng = np.random.Generator

_MOST_REPEATS = 10_000


def _group_count(task: Task) -> int:
    return len(np.unique(task.groups))


def _grouped(task: Task) -> bool:
    return _group_count(task) < len(task.groups)


def _by_label(task: Task, rng: Rng) -> np.ndarray:
    """Each row's place in an order that is random, but keeps those with the same best algorithm together."""
    if _grouped(task):
        raise InputError("Splits cannot be both stratified and by group. Leave one out.")
    order = np.lexsort((rng.random(len(task.instances)), task.labels))
    return np.argsort(order)


def _repeats(task: Task, repeats: int, folds: int = 1) -> range:
    check_integer("repeats", repeats, 1, _MOST_REPEATS)
    check_limit("split rows", repeats * folds * len(task.instances), task.name)
    return range(1, repeats + 1)


def _kfold(task: Task, rng: Rng, k: int = 10, repeats: int = 1, stratify: bool = False) -> Iterator[Split]:
    check_integer("k", k, 2)
    units = _group_count(task)
    if k > units:
        what = "groups" if _grouped(task) else "instances"
        raise InputError(f"{task.name} has {units} {what}, too few for {k} folds. Use k={units} at most.")
    for repetition in _repeats(task, repeats, k):
        if stratify:
            folds = _by_label(task, rng) % k + 1
        else:
            folds = fold_numbers(task.groups, k, rng)
        yield from splits_from_folds(folds, repetition)


def _leave_one_out(task: Task, rng: Rng) -> Iterator[Split]:
    return _kfold(task, rng, k=_group_count(task))


def _train_test(
    task: Task, rng: Rng, train: float = 0.6, repeats: int = 1, stratify: bool = False
) -> Iterator[Split]:
    if not isinstance(train, float) or not 0 < train < 1:
        raise InputError(f"train is the share of training rows, between 0 and 1; got {train!r}.")
    _, group = np.unique(task.groups, return_inverse=True)
    for repetition in _repeats(task, repeats):
        if stratify:
            place = _by_label(task, rng)
        else:
            place = rng.permutation(group.max() + 1)[group]
        # A place trains if the rounded share of the places grows with it, which spreads the training rows evenly.
        trains = np.floor((place + 1) * train + 0.5) > np.floor(place * train + 0.5)
        yield Split(repetition, fold=1, train=np.flatnonzero(trains), test=np.flatnonzero(~trains))


def _bootstrap(task: Task, rng: Rng, repeats: int = 10) -> Iterator[Split]:
    _, group = np.unique(task.groups, return_inverse=True)
    units = group.max() + 1
    for repetition in _repeats(task, repeats):
        drawn_groups = rng.integers(units, size=units)
        counts = np.bincount(drawn_groups, minlength=units)[group]
        drawn_rows = np.repeat(np.arange(len(group)), counts)
        yield Split(repetition, fold=1, train=drawn_rows, test=np.flatnonzero(counts == 0))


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
    make_splits = _SCHEMES[scheme.name]
    _task, _rng, *valid = inspect.signature(make_splits).parameters
    for option in scheme.options:
        if option not in valid:
            raise unknown(f"option of {scheme.name}:", option, valid)

    splits = tuple(make_splits(task, np.random.default_rng(task.seed), **scheme.options))
    if not all(len(split.train) and len(split.test) for split in splits):
        raise InputError(
            f"{task.name} is too small for {text}: a split has no training or no test rows. Use kfold."
        )
    return splits
