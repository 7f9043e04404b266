"""PED-ANOVA on trials from a tuning folder, another tool's search or a table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from asel.common import (
    DEFAULT_ENCODING,
    InputError,
    Names,
    Option,
    Reading,
    check_switches,
    format_of,
    name_list,
    warn,
)
from asel.importance._ped_anova import density_table, ped_anova, top_sets
from asel.importance.trials import _marked, _optuna, _own, _plain, _sklearn, _smac
from asel.importance.trials._runs import by_configuration
from asel.importance.trials._trials import PRUNED, UNFINISHED, Choices, Trials
from asel.importing import read_sheet
from asel.study import Tuning, read_search

# A search of asel's, of Optuna or of scikit-learn, a path or a table. Other tools' classes are known by their members.
TrialSource = object


def comparable(loss: pd.Series, folds: list[pd.Series]) -> pd.Series:
    """Ranks within each fold, since folds differ more in loss than trials do."""
    by_fold = loss.where(np.isfinite(loss)).groupby(folds)
    return (by_fold.rank() - 0.5) / by_fold.transform("count")


def _self_describing(source: TrialSource) -> Trials | None:
    if isinstance(source, Tuning):
        return _own.from_search(source.results, source.trials)
    if hasattr(source, "get_trials"):
        return _optuna.from_study(source)
    if isinstance(source, Path) and source.is_dir():
        return _own.from_search(*read_search(source))
    return None


def _trials(source: TrialSource, choices: Choices, how: Reading) -> Trials:
    source = getattr(source, "cv_results_", source)
    source = pd.DataFrame(source) if isinstance(source, dict) else source
    source = Path(source) if isinstance(source, str) else source
    if isinstance(source, Path) and (source / "runhistory.json").is_file():
        source = source / "runhistory.json"
    trials = _self_describing(source)
    if trials is not None:
        if choices != Choices():
            raise InputError(
                "This source records its own loss and parameters. Those options are for a table of trials."
            )
        return trials
    if isinstance(source, Path) and format_of(source) == ".json":
        return _smac.from_file(source, choices, how.encoding)
    sheet = read_sheet(source, how)
    return (
        _sklearn.from_sheet(sheet, choices)
        or _optuna.from_sheet(sheet, choices)
        or _marked.from_sheet(sheet, choices)
        or _plain.from_sheet(sheet, choices)
    )


def _choices(loss: str | None, maximize: bool, minimize: bool, lists: Sequence[Names]) -> Choices:
    check_switches(maximize=maximize, minimize=minimize)
    if maximize and minimize:
        raise InputError(f"Give {Option('maximize', True)} or {Option('minimize', True)}, not both.")
    direction = bool(maximize) if maximize or minimize else None
    return Choices(loss, direction, *(name_list(names) or () for names in lists))


def _count(trials: Trials, state: str) -> int:
    return 0 if trials.states is None else int((trials.states == state).sum())


def _ended_trials(source: TrialSource, choices: Choices, how: Reading) -> tuple[Trials, dict[str, int]]:
    """With losses that compare across folds, budgets and instances, and the counts of pruned and unfinished trials."""
    trials = _trials(source, choices, how)
    unfinished = _count(trials, UNFINISHED)
    if unfinished:
        warn(f"{unfinished} of {len(trials.loss)} trials are unfinished, and are left out.")
        trials = trials.rows(trials.states != UNFINISHED)
    if trials.runs is not None:
        trials = by_configuration(trials, trials.runs)
    if trials.folds:
        trials = replace(trials, loss=comparable(trials.loss, trials.folds).rename(trials.loss.name))
    return trials, {PRUNED: _count(trials, PRUNED), UNFINISHED: unfinished}


def hyperparameter_importance(
    source: TrialSource,
    *,
    top: float = 0.1,
    region: float = 1.0,
    loss: str | None = None,
    maximize: bool = False,
    minimize: bool = False,
    parameters: Names = None,
    log: Names = None,
    categorical: Names = None,
    method: str = "grid",
    decimal: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    seed: int = 0,
) -> pd.DataFrame:
    """`ped_anova` on the trials of a search.

    Args:
        source: What `tune` returned or wrote, an Optuna study, a fitted search of scikit-learn, SMAC's
            runhistory.json, or a table of trials.
        top: The share of the best trials that forms the top set.
        region: The share that it is compared with. Below 1, the importance is local.
        loss: In a table, the column of the loss.
        maximize: In a table, that higher is better.
        minimize: That lower is better. One of the two is needed unless the table records its direction.
        parameters: In a table, the columns of the parameters.
        log: In a table, the parameters that were sampled on a log scale.
        categorical: In a table, the parameters whose numbers are categories.
        method: "grid", or "kde" for the slow reference.
        decimal: "." or ",", where a file leaves it unclear.
        encoding: That of a text file.
        seed: The seed of the intervals.

    Returns:
        The table of `ped_anova`. Its `attrs` also hold the `loss` and `maximize` that were used, and how many
        trials were `pruned` or `unfinished`.
    """
    choices = _choices(loss, maximize, minimize, (parameters, log, categorical))
    trials, counts = _ended_trials(source, choices, Reading(decimal, encoding))
    table = ped_anova(
        trials.parameters,
        trials.loss,
        top,
        region,
        maximize=trials.maximize,
        log=trials.log,
        categorical=trials.categorical,
        method=method,
        seed=seed,
    )
    table.attrs["failed"] -= counts[PRUNED]
    table.attrs |= {"loss": trials.loss.name, "maximize": trials.maximize, **counts}
    return table


def hyperparameter_densities(
    source: TrialSource,
    *,
    top: float = 0.1,
    region: float = 1.0,
    loss: str | None = None,
    maximize: bool = False,
    minimize: bool = False,
    parameters: Names = None,
    log: Names = None,
    categorical: Names = None,
    decimal: str | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> pd.DataFrame:
    """Which values are good: the two distributions that `hyperparameter_importance` compares.

    Args:
        source: As for `hyperparameter_importance`, like all that follow.
        top: The share of the best trials that forms the top set.
        region: The share that it is compared with.
        loss: In a table, the column of the loss.
        maximize: In a table, that higher is better.
        minimize: That lower is better. One of the two is needed unless the table records its direction.
        parameters: In a table, the columns of the parameters.
        log: In a table, the parameters that were sampled on a log scale.
        categorical: In a table, the parameters whose numbers are categories.
        decimal: "." or ",", where a file leaves it unclear.
        encoding: That of a text file.

    Returns:
        A row per parameter and value, with its share of the `top` set and of the `region`.

    Example:
        >>> trials = pd.DataFrame({"x": np.linspace(0, 1, 300)}).eval("loss = (x - 0.7) ** 2")
        >>> densities = asel.hyperparameter_densities(trials, loss="loss", parameters="x")
        >>> round(float(densities["value"] @ densities["top"]), 2)
        0.7
    """
    choices = _choices(loss, maximize, minimize, (parameters, log, categorical))
    trials, _ = _ended_trials(source, choices, Reading(decimal, encoding))
    return density_table(
        top_sets(trials.parameters, trials.loss, top, region, trials.maximize, trials.log, trials.categorical)
    )
