"""The fitted form of `auto`: one algorithm where the evidence is strong, and several where it is not."""

from functools import cached_property
from typing import Any

import numpy as np

from asel.runtime._experience import Experience, doubt
from asel.runtime._parts import part
from asel.runtime._planner import FAMILIAR, UNFAMILIAR, Caution, Failures, Plans, covering
from asel.runtime._rule import Rule

_UNFAMILIAR_FROM = 0.85
_CELLS_AT_ONCE = 60_000


@part("hedging")
class Hedging(Rule):
    """Times are in cutoffs. `presolved` has each algorithm's slice among the presolvers.

    `costs` holds what each algorithm would cost as the pick on each training row, after the presolvers. `losses` and
    `is_open`, which is false where the features solve the instance, are for the rows of `experience`.
    """

    experience: Experience
    algorithms: tuple[str, ...]
    costs: np.ndarray
    losses: np.ndarray
    is_open: np.ndarray
    cutoff: float | None
    presolved: np.ndarray
    budget: float
    cores: int
    slots: int

    @cached_property
    def _failures(self) -> dict[Caution, Failures]:
        times = np.where(
            self.experience.solved == 1, self.experience.values / (self.cutoff or np.inf), np.inf
        )
        return {caution: Failures(times, self.presolved, caution.blur) for caution in (FAMILIAR, UNFAMILIAR)}

    @cached_property
    def _mean_costs(self) -> np.ndarray:
        return self.costs.mean(axis=0)

    def _scores(self, raw: np.ndarray, unfamiliarity: np.ndarray) -> np.ndarray:
        neighbourhood, mix = self.experience.neighbourhood, doubt(unfamiliarity)[:, None]
        assert neighbourhood
        return -((1 - mix) * neighbourhood.mean(raw, self.costs) + mix * self._mean_costs)

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self._scores(features, self.experience.unfamiliarity(features))

    def _planned(self, raw: np.ndarray, unfamiliarity: np.ndarray, caution: Caution) -> list[Any]:
        failures = self._failures[caution]
        weights = self.experience.weights(raw, unfamiliarity) * self.is_open * failures.left_by_presolvers
        first = self._scores(raw, unfamiliarity).argmax(axis=1)
        # A quality's losses count its failures already.
        fails = failures.of(slice(None), self.budget) * bool(self.cutoff)
        mains = covering(weights, self.losses.T, fails, first, self.cores)
        plans = Plans(weights, mains, failures, len(self.algorithms), self.budget)
        plans.add_slots(caution, self.slots * self.cores)
        return plans.schedules(self.algorithms, self.cutoff or 1)

    def schedules(self, features: np.ndarray, seconds_left: np.ndarray) -> list[Any]:
        unfamiliarity = self.experience.unfamiliarity(features)
        is_unfamiliar = unfamiliarity > _UNFAMILIAR_FROM
        size = max(16, _CELLS_AT_ONCE // len(self.losses))
        found: dict[int, Any] = {}
        for caution, rows in (
            (FAMILIAR, np.flatnonzero(~is_unfamiliar)),
            (UNFAMILIAR, np.flatnonzero(is_unfamiliar)),
        ):
            for start in range(0, len(rows), size):
                block = rows[start : start + size]
                found.update(
                    zip(
                        block.tolist(),
                        self._planned(features[block], unfamiliarity[block], caution),
                        strict=True,
                    )
                )
        return [found[row] for row in range(len(features))]
