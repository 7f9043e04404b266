"""A budget of CPU time, as users write it."""

import math
import re
from dataclasses import dataclass
from numbers import Real
from typing import Self

from asel.common._errors import InputError

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_AMOUNT = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%|[a-z]*)")


@dataclass(frozen=True)
class Budget:
    """Either CPU `seconds`, or a `share` of what a whole recorded table cost."""

    seconds: float | None = None
    share: float | None = None

    @classmethod
    def of(cls, given: object) -> Self:
        """From a number of seconds, or from text such as "90s", "30m", "2h", "3d" or "10%"."""
        is_number = isinstance(given, Real) and not isinstance(given, bool)
        found = _AMOUNT.fullmatch(str(given).strip().lower()) if is_number or isinstance(given, str) else None
        if found and 0 < float(found[1]) < math.inf:
            amount, unit = float(found[1]), found[2]
            if unit == "%" and amount <= 100:
                return cls(share=amount / 100)
            if unit in _SECONDS_IN:
                return cls(seconds=amount * _SECONDS_IN[unit])
        raise InputError(
            "A budget is CPU time above 0, such as 90s, 30m, 2h or 3d. In a replay it can also be a share of up "
            f"to 100%, such as 10%. Got {given!r}."
        )

    def in_seconds(self, whole_table: float) -> float:
        """`whole_table` is what all the recorded runs cost."""
        if self.seconds is not None:
            return self.seconds
        return (self.share or 0) * whole_table

    def __str__(self) -> str:
        """One spelling for equal budgets."""
        if self.share is not None:
            return f"{100 * self.share:.12g}%"
        return f"{self.seconds:.12g}s"
