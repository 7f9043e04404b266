"""Features under the names that a user gave them, as the matrix that a policy takes. It needs no pandas."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from asel.common import InputError, listing
from asel.importing import plain_name

_PLAIN_VALUES = frozenset({float, int, bool, str, np.float64, np.float32, np.int64, type(None)})


def matching_names(needed: Sequence[str], available: Sequence[Hashable]) -> dict[str, Hashable]:
    """For each feature that is there, its name, or else the only one that differs just in case or spacing."""
    exact = set(available)
    if exact.issuperset(needed):
        return dict(zip(needed, needed, strict=True))
    similar: dict[str, list[Hashable]] = {}
    for name in exact - set(needed):
        similar.setdefault(plain_name(str(name)), []).append(name)
    found: dict[str, Hashable] = {}
    for feature in needed:
        candidates = [feature] if feature in exact else similar.get(plain_name(feature), [])
        if len(candidates) == 1:
            found[feature] = candidates[0]
    return found


def source_columns(needed: Sequence[str], available: Sequence[Hashable], source: str) -> dict[str, Hashable]:
    """The column of every feature. One that is absent or there twice is refused."""
    found = matching_names(needed, available)
    absent = [feature for feature in needed if feature not in found]
    if absent:
        raise InputError(
            f"{source} lacks the features {listing(absent)}. For one that failed, give an empty column."
        )
    counts = Counter(available)
    repeated = [name for name in found.values() if counts[name] > 1]
    if repeated:
        raise InputError(f"These columns occur twice: {listing(repeated)}.")
    return found


def values_of_one(features: object, needed: Sequence[str]) -> list[object] | None:
    """The needed values, if this is a dict for one instance that holds only what pandas would leave as it is."""
    if type(features) is not dict or not set(map(type, features.values())) <= _PLAIN_VALUES:
        return None
    columns = source_columns(needed, list(features), "The input")
    return [features[name] for name in columns.values()]
