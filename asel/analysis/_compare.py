"""`asel.compare`: is the difference between two models real?"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from asel._files import PathLike
from asel.analysis._losses import Losses, merged_losses
from asel.analysis._statistics import (
    RESAMPLES,
    friedman_p,
    holm,
    rank_difference_p,
    resampled_means,
    sign_flip_p,
)
from asel.errors import InputError, listing, unknown, warn
from asel.evaluation._results import Results
from asel.evaluation._store import read_results


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`models` goes from best to worst, and `pairs` has a test for each pair, the better one first.

    `friedman_p` is NaN for one scenario.
    """

    models: pd.DataFrame
    pairs: pd.DataFrame
    friedman_p: float

    def __repr__(self) -> str:
        return f"{self.models.to_string(index=False)}\n\n{self.pairs.to_string(index=False)}"


def _contenders(losses: Losses, against: str | None) -> pd.DataFrame:
    """Without the virtual best, which wins by definition. The single best joins a lone model, or on request."""
    models = losses.models.drop(columns="vbs", errors="ignore")
    return models.assign(sbs=losses.ends["sbs"]) if models.shape[1] < 2 or against == "sbs" else models


def _pairs(names: list[str], against: str | None) -> tuple[np.ndarray, np.ndarray]:
    if len(names) < 2:
        raise InputError(
            "There is nothing to compare: it takes two models besides vbs, on the same scenarios."
        )
    if against is not None and against not in names:
        raise unknown("model", against, [*names, "sbs"])
    pairs = [(a, b) for a, b in combinations(range(len(names)), 2) if against in (None, names[a], names[b])]
    first, second = np.array(pairs).T
    return first, second


def _pair_table(
    names: list[str], first: np.ndarray, second: np.ndarray, **columns: np.ndarray
) -> pd.DataFrame:
    labels = np.array(names, dtype=object)
    table = pd.DataFrame({"model": labels[first], "other": labels[second], **columns})
    return table.assign(p_holm=holm(columns["p_value"]))


def within_scenario(losses: Losses, against: str | None = None, seed: int = 0) -> Comparison:
    table = _contenders(losses, against)
    names = (losses.sign * table.mean()).sort_values(kind="stable").index.tolist()
    values = table[names].to_numpy()
    first, second = _pairs(names, against)
    means = resampled_means(values, seed)
    low, high = np.quantile(means, [0.025, 0.975], axis=0)
    models = pd.DataFrame(
        {"model": names, losses.facts["metric"]: values.mean(axis=0), "low": low, "high": high}
    )
    gains = losses.sign * (values[:, second] - values[:, first])
    low, high = np.quantile(losses.sign * (means[:, second] - means[:, first]), [0.025, 0.975], axis=0)
    # Enough that the smallest possible p-value survives the correction.
    p_values = sign_flip_p(gains, seed, max(RESAMPLES, 100 * len(first)))
    pairs = _pair_table(names, first, second, gain=gains.mean(axis=0), low=low, high=high, p_value=p_values)
    return Comparison(models, pairs, np.nan)


def across_scenarios(by_scenario: dict[str, Losses], against: str | None = None) -> Comparison:
    means = pd.DataFrame(
        {name: each.sign * _contenders(each, against).mean() for name, each in by_scenario.items()}
    ).T
    if partial := means.columns[means.isna().any()].tolist():
        warn(f"Not ranked, since they lack a result on some scenario: {listing(partial)}.")
    ranks = means.dropna(axis=1).rank(axis=1)
    mean_ranks = ranks.mean().sort_values(kind="stable")
    names = mean_ranks.index.tolist()
    first, second = _pairs(names, against)
    gains = mean_ranks.to_numpy()[second] - mean_ranks.to_numpy()[first]
    pairs = _pair_table(names, first, second, rank_gain=gains, p_value=rank_difference_p(gains, *ranks.shape))
    return Comparison(
        mean_ranks.rename_axis("model").reset_index(name="mean_rank"), pairs, friedman_p(ranks.to_numpy())
    )


def compare(
    *results: Results | PathLike, scenario: str | None = None, against: str | None = None, seed: int = 0
) -> Comparison:
    """Paired tests on one scenario, or mean ranks on several. `against` keeps only the pairs with one model."""
    by_scenario = merged_losses(
        {
            f"results {number}" if isinstance(each, Results) else str(each): (
                each if isinstance(each, Results) else read_results(each)
            )
            for number, each in enumerate(results, 1)
        }
    )
    if not by_scenario:
        raise InputError("There is nothing to compare: no model has results.")
    if scenario is not None and scenario not in by_scenario:
        raise unknown("scenario", scenario, by_scenario)
    if scenario is None and len(by_scenario) > 1:
        return across_scenarios(by_scenario, against)
    return within_scenario(by_scenario[scenario or next(iter(by_scenario))], against, seed)
