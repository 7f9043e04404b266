"""The fitted form of `auto`: one algorithm where the evidence is strong, and several where it is not.

A new instance is taken to be one of the training rows, each with a weight. Every core gets a main algorithm, and
slots for others are cut from its time while they raise the chance of solving. docs/auto.md has the whole method.
"""

from functools import cached_property

import numpy as np

from asel.runtime._constants import FAMILIAR, UNFAMILIAR, UNFAMILIAR_FROM, Caution
from asel.runtime._experience import Experience, doubt
from asel.runtime._last_row import remembers_last_row
from asel.runtime._parts import part
from asel.runtime._planner import Failures, Plans, covering, failures_of
from asel.runtime._rule import Rule
from asel.runtime._schedules import CoreSlots

# Instances are planned in blocks, whose matrices of instances by training rows have about this many cells.
_CELLS_AT_ONCE = 60_000
_FEWEST_AT_ONCE = 16


@part("hedging")
class Hedging(Rule):
    """Times are in cutoffs.

    Attributes:
        experience: The training rows that plans are made for.
        algorithms: Their names.
        costs: What each algorithm would cost as the pick on each training row, after the presolvers.
        losses: For the rows of `experience`, how far each algorithm is behind the best.
        is_open: For those rows, false where the features solve the instance.
        cutoff: In seconds, or None for a quality.
        presolved: Each algorithm's slice among the presolvers.
        budget: The time that is usually left after presolvers and features.
        cores: How many.
        slots: The most slots that are added, for each core.
        has_estimates: Whether some runs are estimates, which succeed only with some chance.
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
    has_estimates: bool = False

    @cached_property
    def _failures(self) -> dict[Caution, Failures]:
        in_cutoffs = self.experience.values / (self.cutoff or np.inf)
        solved = self.experience.solved
        return {
            caution: failures_of(in_cutoffs, solved, self.presolved, caution.blur, self.has_estimates)
            for caution in (FAMILIAR, UNFAMILIAR)
        }

    @cached_property
    def _mean_costs(self) -> np.ndarray:
        return self.costs.mean(axis=0)

    @cached_property
    def _main_fails(self) -> dict[Caution, np.ndarray]:
        # A quality's losses count its failures already.
        return {
            caution: failures.of_all(self.budget) * bool(self.cutoff)
            for caution, failures in self._failures.items()
        }

    @remembers_last_row
    def _neighbours_costs(self, raw: np.ndarray) -> np.ndarray:
        assert self.experience.neighbourhood
        return self.experience.neighbourhood.mean(raw, self.costs)

    def _scores(self, raw: np.ndarray, unfamiliarity: np.ndarray) -> np.ndarray:
        mix = doubt(unfamiliarity)[:, None]
        return -((1 - mix) * self._neighbours_costs(raw) + mix * self._mean_costs)

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self._scores(features, self.experience.unfamiliarity(features))

    def _planned(self, raw: np.ndarray, unfamiliarity: np.ndarray, caution: Caution) -> list[CoreSlots]:
        failures = self._failures[caution]
        # A training row counts as far as the features and the presolvers leave it unsolved.
        weights = self.experience.weights(raw, unfamiliarity) * self.is_open * failures.left_by_presolvers
        picks = self._scores(raw, unfamiliarity).argmax(axis=1)
        fails = self._main_fails[caution]
        mains = covering(weights, losses=self.losses.T, fails=fails, first=picks, cores=self.cores)

        plans = Plans(weights, mains, failures, width=len(self.algorithms), budget=self.budget)
        plans.add_slots(caution, most=self.slots * self.cores)
        return plans.schedules(self.algorithms, self.cutoff or 1)

    def schedules(self, features: np.ndarray, seconds_left: np.ndarray) -> list[CoreSlots]:
        unfamiliarity = self.experience.unfamiliarity(features)
        is_unfamiliar = unfamiliarity > UNFAMILIAR_FROM
        block_size = max(_FEWEST_AT_ONCE, _CELLS_AT_ONCE // len(self.losses))

        by_row: dict[int, CoreSlots] = {}
        for caution, applies in ((FAMILIAR, ~is_unfamiliar), (UNFAMILIAR, is_unfamiliar)):
            rows = np.flatnonzero(applies)
            for start in range(0, len(rows), block_size):
                block = rows[start : start + block_size]
                planned = self._planned(features[block], unfamiliarity[block], caution)
                by_row.update(zip(block.tolist(), planned, strict=True))
        return [by_row[row] for row in range(len(features))]
