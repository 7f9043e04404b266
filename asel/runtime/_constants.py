"""The constants with which `auto` decides. Those of its training are in selectors/auto/_constants.py.

A saved selector does not hold them, so a change here changes what stored files decide.
"""

from typing import NamedTuple

import numpy as np

# Familiarity

# An instance's distance from the training is the mean over this many nearest instances.
NEAREST = 3
# The weight that all training instances share alike: for the most and for the least familiar instance.
LEAST_DOUBT = 0.02
MOST_DOUBT = 0.2
# Above this unfamiliarity, an instance is planned with the caution `UNFAMILIAR`.
UNFAMILIAR_FROM = 0.85

# Main algorithms

# What a failure weighs beside the losses by which a core's main algorithm is chosen.
FAILURE_WEIGHT = 5

# Slots


class Caution(NamedTuple):
    """A slot must raise the chance of solving by `least_gain`, and by `errors` standard errors more."""

    blur: float
    least_gain: float
    errors: float


FAMILIAR = Caution(blur=0.35, least_gain=0.005, errors=0.5)
# The neighbours say less about such an instance, so their runtimes are blurred more and the bar is lower.
UNFAMILIAR = Caution(blur=0.8, least_gain=0.004, errors=0)
# The lengths that a slot can have, as shares of the time that is left after the features.
SLOT_SHARES = np.array([0.01, 0.025, 0.05, 0.1, 0.18, 0.3, 0.45])
# A main algorithm keeps more than this share of that time.
LEAST_REST = 0.05
# In cutoffs: a slot shorter than this runs before the main algorithm.
SHORT_SLOT = 0.06
