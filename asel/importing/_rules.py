"""What the user said about the runs."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class RunRules:
    """`algorithms` are those to import, and in a wide table their columns."""

    cutoff: float | None
    is_quality: bool
    timeout_markers: tuple[str, ...]
    ok_statuses: tuple[str, ...]
    value_column: str | None
    status_column: str | None
    missing_runs: str
    algorithms: tuple[str, ...] = ()

    @property
    def limit(self) -> float:
        return np.inf if self.is_quality or not self.cutoff else self.cutoff
