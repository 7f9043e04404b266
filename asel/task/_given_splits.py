"""Splits from a splitter of scikit-learn's, or from pairs of rows. Rows follow the scenario's sorted instances."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from asel.common import InputError, check_limit, listing
from asel.scenario import Split
from asel.task._task import Task

# The training rows and the test rows, each as positions or as a mask.
_Pair = Iterable[ArrayLike]


@runtime_checkable
class _Splitter(Protocol):
    def split(self, x: np.ndarray, y: np.ndarray, groups: np.ndarray | None, /) -> Iterable[_Pair]: ...


def _pairs_of(splitter: object, task: Task, has_groups: bool) -> list[_Pair]:
    if not isinstance(splitter, _Splitter):
        raise InputError(
            f"split is a name such as 'kfold(k=5)', a splitter, or pairs of rows; got {splitter!r}."
        )
    splitter = deepcopy(splitter)
    if hasattr(splitter, "random_state") and splitter.random_state is None:
        splitter.random_state = task.seed
    groups = task.groups if has_groups else None
    # Only a stratifying splitter reads them, for which the best known runs will do.
    labels = task.at_worst().labels
    try:
        return list(splitter.split(task.raw_features, labels, groups))
    except (TypeError, ValueError) as error:
        raise InputError(f"{task.name}: {type(splitter).__name__} cannot split it: {error}") from None


def _rows(given: ArrayLike, count: int) -> np.ndarray:
    rows = np.asarray(given)
    if rows.dtype == bool and rows.shape == (count,):
        rows = np.flatnonzero(rows)
    are_positions = rows.ndim == 1 and rows.dtype.kind in "iu" and len(rows) > 0
    if not are_positions or rows.min() < 0 or rows.max() >= count:
        raise ValueError(f"its training and test rows must each be some positions from 0 to {count - 1}")
    return np.sort(rows).astype(int)


def _checked_pair(pair: _Pair, task: Task, has_groups: bool) -> tuple[np.ndarray, np.ndarray]:
    train, test = (_rows(rows, len(task.instances)) for rows in pair)
    if len(np.unique(test)) < len(test):
        raise ValueError("it tests a row twice")
    shared = test[np.isin(task.groups[test], task.groups[train])]
    if len(shared):
        what = "groups" if has_groups else "rows"
        raise ValueError(f"it trains on the {what} of {listing(task.instances[shared], 3)}, which it tests")
    return train, test


def given_splits(task: Task, given: object, has_groups: bool) -> tuple[Split, ...]:
    """A new repetition begins wherever a row is tested again."""
    pairs = given if isinstance(given, list) else _pairs_of(given, task, has_groups)
    if not pairs:
        raise InputError("split holds no pair of training and test rows. A generator can be used only once.")
    check_limit("split rows", len(pairs) * len(task.instances), task.name)

    splits = []
    repetition = 1
    fold = 0
    tested = np.zeros(len(task.instances), dtype=bool)
    for number, pair in enumerate(pairs, 1):
        try:
            train, test = _checked_pair(pair, task, has_groups)
        except (TypeError, ValueError) as error:
            raise InputError(f"{task.name}, split {number}: {error}.") from None
        if tested[test].any():
            repetition += 1
            fold = 0
            tested[:] = False
        tested[test] = True
        fold += 1
        splits.append(Split(repetition, fold, train, test))
    return tuple(splits)
