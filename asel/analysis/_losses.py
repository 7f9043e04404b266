"""Results as one loss per instance and model, which is what comparisons start from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asel.errors import InputError
from asel.evaluation._results import Results


@dataclass(frozen=True, eq=False)
class Losses:
    """Tables of instances by models, in the metric's own direction. `ends` has the columns vbs and sbs."""

    facts: dict[str, Any]
    models: pd.DataFrame
    ends: pd.DataFrame

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.facts["maximize"] else 1


def _by_instance(predictions: pd.DataFrame, metric: str) -> pd.DataFrame:
    """An instance counts once, however many repetitions and seeds tested it."""
    means = predictions.groupby(["instance_id", "model"])[metric].mean().unstack()
    return means[predictions["model"].unique()].astype(float)


def losses_of(results: Results) -> dict[str, Losses]:
    found = {}
    for name, predictions in results.predictions.groupby("scenario", sort=False):
        facts = results._record["scenarios"][name]
        ends = results._baselines[results._baselines["scenario"] == name]
        found[name] = Losses(
            facts, _by_instance(predictions, facts["metric"]), _by_instance(ends, facts["metric"])
        )
    return found


def _joined(name: str, parts: Sequence[tuple[str, Losses]]) -> Losses:
    first = parts[0][1]
    columns: list[tuple[str, str, pd.Series]] = []
    for source, part in parts:
        same = part.ends.index.equals(first.ends.index) and np.allclose(
            part.ends["vbs"], first.ends["vbs"], 1e-12, 0
        )
        if not same or any(
            part.facts[key] != first.facts[key] for key in ("cutoff", "maximize", "algorithms")
        ):
            raise InputError(
                f"{parts[0][0]} and {source} differ in the instances, algorithms or runs of {name}."
            )
        columns += [
            (model, source, values)
            for model, values in part.models.items()
            if not any(model == known and values.equals(other) for known, _, other in columns)
        ]
    uses = Counter(model for model, _, _ in columns)
    table = pd.DataFrame(
        {f"{model} [{source}]" if uses[model] > 1 else model: values for model, source, values in columns}
    )
    return Losses(first.facts, table, first.ends)


def merged_losses(sources: dict[str, Results]) -> dict[str, Losses]:
    """A model with different results in several sources is told apart by the source's name."""
    by_scenario: dict[str, list[tuple[str, Losses]]] = {}
    for source, results in sources.items():
        for name, losses in losses_of(results).items():
            by_scenario.setdefault(name, []).append((source, losses))
    return {name: _joined(name, parts) for name, parts in by_scenario.items()}
