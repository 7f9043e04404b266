"""Names for the rows and columns of an array."""

from typing import Any

import numpy as np
import pandas as pd

from asel.common import InputError


def numbered(prefix: str, count: int) -> list[str]:
    """Padded, so that they sort in their own order."""
    width = len(str(count - 1))
    return [f"{prefix}{number:0{width}}" for number in range(count)]


def as_frame(values: Any, prefix: str) -> pd.DataFrame:
    """An array's rows become the instances i0, i1, ..., and its columns get this prefix."""
    if isinstance(values, pd.DataFrame):
        return values
    matrix = np.asarray(values)
    if matrix.ndim != 2:
        raise InputError(
            f"Expected a row per instance and at least one column; got the shape {matrix.shape}."
        )
    instances = pd.Index(numbered("i", len(matrix)), name="instance_id")
    return pd.DataFrame(matrix, instances, numbered(prefix, matrix.shape[1]))
