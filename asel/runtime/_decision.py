"""What a model does with some instances."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from asel.runtime._schedules import Presolvers, Schedules


@dataclass(frozen=True, eq=False)
class Decision:
    """`ranking` has the best single choice in its first column. Without `schedules`, that pick is what runs."""

    ranking: np.ndarray
    steps: tuple[str, ...] = ()
    presolvers: Presolvers = ()
    seconds: float = 0.0
    schedules: Schedules | None = None

    @property
    def picks(self) -> np.ndarray:
        """The position of each instance's best single choice."""
        return self.ranking[:, 0]

    @property
    def is_single_pick(self) -> bool:
        """Whether nothing runs but the pick."""
        return not self.presolvers and self.schedules is None

    @property
    def what_runs(self) -> Schedules:
        return self.schedules or Schedules.of_picks(self.ranking[:, :1])

    def as_arrays(self) -> dict[str, Any]:
        arrays = {"ranking": self.ranking, "plan": json.dumps([self.steps, self.presolvers, self.seconds])}
        if self.schedules:
            arrays |= {"entries": self.schedules.entries, "seconds": self.schedules.seconds}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Decision":
        steps, presolvers, seconds = json.loads(str(arrays["plan"]))
        schedules = Schedules(arrays["entries"], arrays["seconds"]) if "entries" in arrays else None
        return cls(arrays["ranking"], tuple(steps), tuple(map(tuple, presolvers)), seconds, schedules)
