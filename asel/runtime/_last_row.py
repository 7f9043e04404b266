"""One decision asks the same thing about its instance several times, and only the first should cost."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

import numpy as np

Part = TypeVar("Part")
Result = TypeVar("Result")


def remembers_last_row(method: Callable[[Part, np.ndarray], Result]) -> Callable[[Part, np.ndarray], Result]:
    """For a method of a part, which never changes. Callers must not write to the result."""

    @lru_cache(maxsize=1)
    def of_row(part: Part, row: bytes) -> Result:
        return method(part, np.frombuffer(row).reshape(1, -1))

    @wraps(method)
    def remembering(part: Part, raw: np.ndarray) -> Result:
        if len(raw) == 1 and raw.dtype == float:
            return of_row(part, raw.tobytes())
        return method(part, raw)

    return remembering
