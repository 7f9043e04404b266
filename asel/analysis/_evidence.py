"""What one scenario's losses say about each model's mean, the gains between models, and the gap closed."""

from functools import cached_property

import numpy as np
import pandas as pd

from asel.analysis._intervals import Bounds, gain_intervals, ratio_intervals
from asel.analysis._losses import Losses
from asel.analysis._statistics import LEVEL, RESAMPLES, can_be_significant, holm, sign_flip_test
from asel.study import difference

BETTER, WORSE, UNCLEAR = "better", "worse", "unclear"
# With fewer than ten units, or with unequal ones that count for fewer, intervals miss too often.
_FEWEST_UNITS = 9.5
# So few groups may well lack one that goes wrong throughout, so the intervals allow for such a group.
_FEW_GROUPS = 20


def too_few(units: str) -> str:
    return f"too few {units}"


def verdicts(p_holm: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A difference counts if it passes the test and its interval lies on one side of 0."""
    significant = p_holm <= LEVEL
    return np.select([significant & (low > 0), significant & (high < 0)], [BETTER, WORSE], UNCLEAR)


class Evidence:
    """Sums losses within the units that count as independent: the groups if there are any, else the instances.

    The methods take tables of instances by models, in the metric's own direction.
    """

    def __init__(self, losses: Losses, seed: int = 0) -> None:
        self.losses = losses
        self.seed = seed
        self.units = "instances" if losses.groups is None else "groups"
        self._unit = np.arange(len(losses.weights)) if losses.groups is None else losses.groups.to_numpy()
        self.weights = losses.weights.groupby(self._unit).sum().to_numpy()
        self._vbs = self._totals(losses.ends[["vbs"]])
        self._sbs = self._totals(losses.ends[["sbs"]])

    @cached_property
    def _effective_units(self) -> float:
        """Kish's number, to which a unit of little weight adds little."""
        return float(self.weights.sum() ** 2 / (self.weights**2).sum())

    @property
    def has_enough_units(self) -> bool:
        return self._effective_units >= _FEWEST_UNITS

    def _totals(self, table: pd.DataFrame) -> np.ndarray:
        """Units by models, with lower as better."""
        weighted = self.losses.sign * table.mul(self.losses.weights, axis=0)
        return weighted.groupby(self._unit).sum().to_numpy()

    def _if_enough_units(self, bounds: Bounds) -> Bounds:
        if self.has_enough_units:
            return bounds
        unbounded = np.full(len(bounds[0]), np.inf)
        return -unbounded, unbounded

    def _at_stake(self, table: pd.DataFrame) -> np.ndarray:
        """How far, on each unit, the worse of a model and the single best is behind the virtual best."""
        at_stake = np.maximum(self._totals(table), self._sbs) - self._vbs
        if self._effective_units >= _FEW_GROUPS:
            return at_stake
        sign, ends = self.losses.sign, self.losses.ends
        behind = (
            np.maximum(sign * table.to_numpy(), sign * ends[["sbs"]].to_numpy())
            - sign * ends[["vbs"]].to_numpy()
        )
        worst = pd.DataFrame(behind).groupby(self._unit).max()
        return np.maximum(at_stake, worst.to_numpy() * np.minimum(self.weights, self.weights.mean())[:, None])

    def _gain_bounds(self, models: pd.DataFrame, others: pd.DataFrame, per: np.ndarray) -> Bounds:
        """The interval behind every verdict. In the added unit, one side is perfect and the other at its worst."""
        gains = self._totals(others) - self._totals(models)
        alternatives = [self._at_stake(others), -self._at_stake(models)]
        return self._if_enough_units(gain_intervals(gains, per, alternatives, self.seed))

    def _single_best_for(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.losses.ends[["sbs"] * table.shape[1]]

    def means(self, table: pd.DataFrame) -> pd.DataFrame:
        """The columns mean, low and high."""
        sign = self.losses.sign
        worse = np.maximum(sign * table, sign * self.losses.ends[["sbs"]].to_numpy())
        all_at_worst = worse.groupby(self._unit).max().to_numpy() * self.weights[:, None]
        bounds = ratio_intervals(self._totals(table), self.weights, [self._vbs, all_at_worst], self.seed)
        low, high = np.sort(sign * np.array(self._if_enough_units(bounds)), axis=0)
        means = self.losses.means(table)
        return pd.DataFrame({"mean": means, "low": np.minimum(low, means), "high": np.maximum(high, means)})

    def gains(self, models: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
        """A row for each column of `models` against the same column of `others`, with a test and a verdict."""
        ours, theirs = self._totals(models), self._totals(others)
        count = ours.shape[1]
        gain = np.array(list(map(difference, theirs.sum(axis=0), ours.sum(axis=0))))
        low, high = self._gain_bounds(models, others, per=self.weights)
        # Enough draws that the smallest possible p-value survives the correction.
        test = sign_flip_test(theirs - ours, self.seed, max(RESAMPLES, 100 * count))
        p_holm = holm(test.values)
        can_tell = self.has_enough_units and can_be_significant(len(self.weights), count)
        return pd.DataFrame(
            {
                "gain": gain,
                "low": np.minimum(low, gain),
                "high": np.maximum(high, gain),
                "p_value": test.values,
                "p_holm": p_holm,
                "verdict": verdicts(p_holm, low, high) if can_tell else too_few(self.units),
                "p_is_bound": test.is_bound,
            }
        )

    def against_single_best(self) -> pd.DataFrame:
        """Each selector's `gains` over the single best, corrected for the number of selectors. There must be one."""
        table = self.losses.models[self.losses.selectors]
        return self.gains(table, self._single_best_for(table)).set_axis(table.columns)

    def gaps(self, table: pd.DataFrame) -> pd.DataFrame:
        """The columns low and high: the gain over the single best, as a share of the gap. There must be a gap."""
        gap = self._sbs - self._vbs
        low, high = self._gain_bounds(table, self._single_best_for(table), per=gap[:, 0])
        never_beats_vbs = (self._totals(table) >= self._vbs).all(axis=0)
        if self.has_enough_units:
            high = np.where(never_beats_vbs, np.minimum(high, 1), high)
        return pd.DataFrame({"low": low, "high": high}, table.columns)
