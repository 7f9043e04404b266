"""The fitted form of `auto` without hedging: the pick has the least loss on an instance's neighbours."""

import numpy as np

from asel.runtime._experience import Experience
from asel.runtime._neighbourhood import Neighbourhood
from asel.runtime._parts import part
from asel.runtime._rule import Rule


@part("neighbours-losses")
class NeighboursLosses(Rule):
    """The overall mean loss of each algorithm, and each training row's deviation from it."""

    neighbourhood: Neighbourhood
    mean: np.ndarray
    deviations: np.ndarray
    experience: Experience | None = None

    def scores(self, features: np.ndarray) -> np.ndarray:
        return -(self.mean + self.neighbourhood.mean(features, self.deviations))
