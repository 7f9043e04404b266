"""R's vectors follow the rows of a data frame, and a scenario's instances are sorted by id."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from asel import InputError

T = TypeVar("T")
Pairs = list[list[list[int]]]


@dataclass(frozen=True, eq=False)
class PerRow:
    """A vector with a value for each row, or for each of the ids in `names`."""

    values: pd.Series
    names: list[str]

    def without_gaps(self, option: str) -> list[Any]:
        if self.values.isna().any():
            raise InputError(f"{option} is NA at position {self.values.isna().argmax() + 1}.")
        return self.values.tolist()


@dataclass(frozen=True)
class Rows:
    """`orders` has the id of each row, for every table that a vector could follow."""

    orders: dict[str, list[str]]
    instances: Sequence[str]

    @classmethod
    def of_tables(
        cls, tables: Mapping[str, object], instances: Sequence[str], id_column: str | None
    ) -> "Rows":
        orders = {}
        for label, table in tables.items():
            if not isinstance(table, pd.DataFrame):
                continue
            for column in [id_column] if id_column in table else table.columns:
                ids = [str(value) for value in table[column]]
                if set(instances) <= set(ids):
                    orders[f"{label}${column}"] = ids
        return cls(orders, instances)


def _only_reading(option: str, rows: Rows, read: Callable[[list[str]], T]) -> T:
    """What `read` makes of the tables that it can follow, provided that they all give the same."""
    readings, misfits = {}, []
    for label, ids in rows.orders.items():
        try:
            readings[label] = read(ids)
        except ValueError as error:
            misfits.append(f"by {label}, {error}")
    if not readings:
        raise InputError(f"{option} follows no table's rows: {'; '.join(misfits) or 'none has the ids'}.")
    first, *others = readings.values()
    if any(other != first for other in others):
        advice = "" if option == "split" else ", or name the vector's entries by instance id"
        raise InputError(
            f"{option} could follow {' or '.join(readings)}, which are in different orders. Sort them alike{advice}."
        )
    return first


def _paired(ids: Sequence[str], values: Sequence[object]) -> dict[str, object]:
    if len(ids) != len(values):
        raise ValueError(f"it has {len(values)} entries for {len(ids)} rows")
    found: dict[str, object] = {}
    for instance, value in zip(ids, values, strict=True):
        if found.setdefault(instance, value) != value:
            raise ValueError(f"it gives {instance} both {found[instance]} and {value}")
    return found


def by_id(option: str, vector: PerRow, rows: Rows | None) -> dict[str, object]:
    """Each instance's value. `rows` is needed unless the vector has names."""
    values = vector.without_gaps(option)
    if rows is not None and not vector.names:
        return _only_reading(option, rows, lambda ids: _paired(ids, values))
    try:
        return _paired(vector.names, values)
    except ValueError as error:
        raise InputError(f"{option} needs one value for each instance, but {error}.") from None


def _positions(given: object, count: int | None) -> list[int]:
    """From 0, for row numbers from 1 or for a logical vector. `count` is the number of rows, if it is known."""
    numbers = np.atleast_1d(np.asarray(given))
    if numbers.dtype == bool and count in (None, len(numbers)):
        return np.flatnonzero(numbers).tolist()
    is_whole = numbers.ndim == 1 and numbers.dtype.kind in "iuf" and (numbers % 1 == 0).all()
    if not is_whole or (numbers < 1).any() or (numbers > (count or np.inf)).any():
        raise ValueError(f"its rows must be numbers from 1 to {count or 'the last'}, or a logical for each")
    return (numbers.astype(int) - 1).tolist()


def _train_and_test(pair: object) -> Iterable[object]:
    if isinstance(pair, dict) and pair.keys() == {"train", "test"}:
        return pair["train"], pair["test"]
    if isinstance(pair, list) and len(pair) == 2:
        return pair
    raise InputError(
        "split is a list of pairs, each list(train = , test = ). Give a fold for each row as folds."
    )


def _among_sorted(given: object, ids: Sequence[str], place: Mapping[str, int]) -> list[int]:
    chosen = [ids[row] for row in _positions(given, len(ids))]
    if len(set(ids)) < len(ids):
        # With a row per run, an instance's several rows are no repeated draws.
        chosen = list(set(chosen))
    return sorted(place[instance] for instance in chosen if instance in place)


def as_pairs(split: list[object] | dict[str, object], rows: Rows | None) -> Pairs:
    """R's training and test rows, as positions among the sorted instances."""
    pairs = [_train_and_test(pair) for pair in (split.values() if isinstance(split, dict) else split)]
    if rows is None:
        try:
            return [[_positions(side, None) for side in pair] for pair in pairs]
        except ValueError as error:
            raise InputError(f"split cannot be used: {error}.") from None
    place = {instance: position for position, instance in enumerate(rows.instances)}

    def read(ids: list[str]) -> Pairs:
        return [[_among_sorted(side, ids, place) for side in pair] for pair in pairs]

    return _only_reading("split", rows, read)
