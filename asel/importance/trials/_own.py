"""The trials of `asel tune`."""

import pandas as pd

from asel.common import InputError
from asel.importance.trials._trials import Trials, warn_of_adaptive_sampler
from asel.study import ESTIMATED_LOSS, Results


def from_search(results: Results, trials: pd.DataFrame) -> Trials:
    search = results.record.search
    assert search is not None
    if ESTIMATED_LOSS in trials or any(facts.is_partial for facts in results.record.scenarios.values()):
        raise InputError(
            "This search trained on capped or unmeasured runs, and importances need the outcome of every run."
        )
    if search.sampler != "random":
        warn_of_adaptive_sampler()
    # Trial 0 is the untuned model, which was not drawn from the space.
    drawn = trials[trials["trial"] > 0]
    parameters = drawn.reindex(columns=[f"params_{name}" for name in search.space])
    return Trials(
        parameters.set_axis(list(search.space), axis=1),
        drawn["loss"],
        folds=[drawn["repetition"], drawn["fold"]],
        log=[name for name, dimension in search.space.items() if dimension.log],
        categorical=[name for name, dimension in search.space.items() if dimension.choices],
    )
