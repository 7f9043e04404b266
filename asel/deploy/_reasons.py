"""Why `auto` decides as it does, and when it should not be trusted."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from asel.common import InputError, listing, warn
from asel.runtime import Experience, Policy

_VERY_UNFAMILIAR = 0.99
# One training instance in a hundred is that far out, so a few among many new ones mean nothing.
_SHARE_TO_WARN = 0.05
_SIMILAR = 3
_SHARPENING = 0.5
_ROWS_AT_ONCE = 100


def warn_if_unfamiliar(policy: Policy, matrix: np.ndarray, instances: Sequence[Any]) -> None:
    experience = getattr(policy.rule, "experience", None)
    if not isinstance(experience, Experience) or not len(matrix):
        return
    rows = np.flatnonzero(experience.unfamiliarity(matrix) > _VERY_UNFAMILIAR).tolist()
    if len(rows) > _SHARE_TO_WARN * len(matrix):
        warn(
            f"{len(rows)} of {len(matrix)} instances are unlike those of the training, so expect less of their "
            f"decisions: {listing((instances[row] for row in rows), 3)}. `explain` says more."
        )


def _likely_values(experience: Experience, weights: np.ndarray) -> np.ndarray:
    """Instances by algorithms: the weighted median of the runs that succeeded."""
    likely = np.full((len(weights), experience.values.shape[1]), np.nan)
    for algorithm in np.flatnonzero(experience.solved.any(axis=0)):
        order = np.argsort(experience.values[:, algorithm])
        below = np.cumsum(weights[:, order] * experience.solved[order, algorithm], axis=1)
        likely[:, algorithm] = experience.values[order, algorithm][
            (below >= below[:, -1:] / 2).argmax(axis=1)
        ]
    return likely


def _sharpened(chances: np.ndarray, unfamiliarity: np.ndarray) -> np.ndarray:
    """Means over many trees' neighbours are too near one half, except for an unfamiliar instance."""
    power = 1 + _SHARPENING * (1 - unfamiliarity[:, None] ** 2)
    return chances**power / (chances**power + (1 - chances) ** power)


def reasons(policy: Policy, matrix: np.ndarray) -> Iterator[dict[str, Any]]:
    experience = getattr(policy.rule, "experience", None)
    if not isinstance(experience, Experience):
        raise InputError(
            "Only auto can explain its decisions. If this is an auto from the first release, fit it again."
        )
    names, has_features = (
        np.array(list(map(str, policy.columns)), dtype=object),
        experience.neighbourhood is not None,
    )
    measure = "time" if policy.cutoff else "performance"
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        block = matrix[start : start + _ROWS_AT_ONCE]
        unfamiliarity = experience.unfamiliarity(block)
        weights = experience.weights(block, unfamiliarity)
        chances, likely = (weights @ experience.solved).clip(0, 1), _likely_values(experience, weights)
        if has_features:
            chances = _sharpened(chances, unfamiliarity)
        for row, pick in enumerate(policy.rank(block)[:, 0]):
            found: dict[str, Any] = {"algorithm": policy.algorithms[pick], "unfamiliarity": np.nan}
            found |= {"similar": [], "outside_range": []}
            if has_features:
                found["unfamiliarity"] = unfamiliarity[row]
                found["similar"] = experience.instances[
                    np.argsort(-weights[row], kind="stable")[:_SIMILAR]
                ].tolist()
                found["outside_range"] = names[
                    (block[row] < experience.low) | (block[row] > experience.high)
                ].tolist()
            found |= {
                f"chance_{name}": value for name, value in zip(policy.algorithms, chances[row], strict=True)
            }
            found |= {
                f"{measure}_{name}": value for name, value in zip(policy.algorithms, likely[row], strict=True)
            }
            yield found
