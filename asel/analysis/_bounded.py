"""Evidence from scores that are known only within bounds, since some runs are capped or unmeasured."""

from dataclasses import replace

import numpy as np
import pandas as pd

from asel.analysis._evidence import BETTER, UNCLEAR, WORSE, Evidence, too_few, verdicts
from asel.analysis._losses import Losses
from asel.analysis._statistics import holm

TOO_FEW_KNOWN = too_few("known runs")
BOUNDS_NOTE = (
    "Some runs are capped or unmeasured, so PAR10 is known only within bounds: the lower if every unknown run "
    "succeeds as early as it can, the upper if all fail. A model counts as better or worse only if that holds "
    "when every unknown run goes against it. A single best (sbs) is only the solver that looks best so far."
)
_SINGLE_BEST = "single best"


def _columns(losses: Losses, names: pd.Index) -> pd.DataFrame:
    """These models' losses. The single best has two names, unless a model took them."""
    single_best = dict.fromkeys(("sbs", _SINGLE_BEST), losses.ends["sbs"])
    return pd.DataFrame(single_best | dict(losses.models.items()))[names]


class BoundedEvidence(Evidence):
    """Its methods take the names of the models from their tables, and use those models' bounds."""

    def __init__(self, losses: Losses, seed: int = 0) -> None:
        super().__init__(losses, seed)
        # The widest gap, so that the intervals allow for the most that can be at stake.
        ends = losses.at_worst.ends.assign(vbs=losses.at_best.ends["vbs"])
        self._plain = Evidence(replace(losses.at_worst, ends=ends), seed)

    def _single_best_for(self, table: pd.DataFrame) -> pd.DataFrame:
        return super()._single_best_for(table).rename(columns={"sbs": _SINGLE_BEST})

    def means(self, table: pd.DataFrame) -> pd.DataFrame:
        """With the bounds as par10_low and par10_high. The interval from low to high holds both."""
        best = self._plain.means(_columns(self.losses.at_best, table.columns))
        worst = self._plain.means(_columns(self.losses.at_worst, table.columns))
        return pd.DataFrame(
            {
                "mean": self.losses.means(table),
                "par10_low": best["mean"],
                "par10_high": worst["mean"],
                "low": best["low"],
                "high": worst["high"],
            }
        )

    def gains(self, models: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
        """With the bounds as gain_low and gain_high. The test is that of the bound nearer to 0."""
        best, worst = self.losses.at_best, self.losses.at_worst
        least = self._plain.gains(_columns(worst, models.columns), _columns(best, others.columns))
        most = self._plain.gains(_columns(best, models.columns), _columns(worst, others.columns))
        is_ahead, is_behind = least["gain"] > 0, most["gain"] < 0
        is_exact = least["gain"] == most["gain"]
        nearer = least.mask(is_behind, most, axis=0)
        # Where the bounds hold 0, the unknown runs may make the two equal.
        p_values = nearer["p_value"].where(is_ahead | is_behind, 1.0).to_numpy(dtype=float)
        p_holm = holm(p_values)
        verdict = pd.Series(verdicts(p_holm, least["low"].to_numpy(), most["high"].to_numpy()), dtype=object)
        verdict = verdict.mask((verdict == UNCLEAR) & ~is_exact, TOO_FEW_KNOWN)
        can_tell = least["verdict"].isin([BETTER, WORSE, UNCLEAR])
        return pd.DataFrame(
            {
                "gain": np.where(is_exact, least["gain"], np.nan),
                "gain_low": least["gain"],
                "gain_high": most["gain"],
                "low": least["low"],
                "high": most["high"],
                "p_value": p_values,
                "p_holm": p_holm,
                "verdict": verdict.where(can_tell, least["verdict"]),
                "p_is_bound": nearer["p_is_bound"].astype(bool) & (is_ahead | is_behind),
            }
        )


def evidence_of(losses: Losses, seed: int = 0) -> Evidence:
    return BoundedEvidence(losses, seed) if losses.is_partial else Evidence(losses, seed)
