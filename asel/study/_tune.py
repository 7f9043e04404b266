"""`asel.tune`."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from asel.common import (
    DEFAULT_ENCODING,
    Execution,
    Groups,
    Names,
    PathLike,
    Scheduler,
    Settings,
    SplitLike,
    check_switches,
    noted_warnings,
    parse_options,
    to_csv,
    warn,
    write_text,
)
from asel.jobs import executor
from asel.models import ModelLike, fingerprint, label_of, resolve
from asel.selectors import Selector
from asel.study._benchmark import run_record
from asel.study._loop import cross_validate
from asel.study._nested import search_folds
from asel.study._results import Results, results_of
from asel.study._sources import ScenarioLike, checked, experiment_from, open_scenario
from asel.study._study_file import write_study
from asel.study._study_record import study_record
from asel.study.folder._folder import RunFolder, claimed
from asel.study.folder._work import StoredWork
from asel.tuning import Tuned, is_plain, with_models


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """`results` sets the tuned model beside the untuned one, on test folds that the search never saw.

    `model` repeats the search on whatever it is trained on, so it can be benchmarked or fitted.
    """

    results: Results
    trials: pd.DataFrame
    model: Selector

    @property
    def table(self) -> pd.DataFrame:
        return self.results.table

    @property
    def best(self) -> pd.DataFrame:
        """The trial that each fold chose."""
        return self.trials[self.trials["chosen"]].drop(columns=["chosen", "error"]).reset_index(drop=True)

    def __repr__(self) -> str:
        return repr(self.results)


def _write(folder: RunFolder, results: Results, table: pd.DataFrame, trials: int) -> None:
    """The folder keeps the trials of its longest search, unless those were of the model before a change."""
    if folder.outdated:
        folder.forget_results()
    if folder.outdated or trials >= folder.record.get("trials", 0):
        folder.record["trials"] = trials
        write_text(folder.path / "trials.csv", to_csv(table, folder.record["settings"]["raw_names"]))
    folder.write(results)


def tune(
    scenario: ScenarioLike,
    model: ModelLike,
    trials: int = 30,
    *,
    space: Mapping[str, Any] | str | None = None,
    sampler: str = "random",
    inner_folds: int = 3,
    out: PathLike | None = None,
    redo: bool = False,
    raw_names: bool = False,
    measure: str | None = None,
    steps: Names = None,
    all_features: bool = False,
    impute: str | None = None,
    weights: bool = False,
    repeated_runs: str = "skip",
    seed: int = 0,
    cutoff: float | None = None,
    groups: Groups = None,
    algorithms: Names = None,
    drop_unsolved: bool = False,
    encoding: str = DEFAULT_ENCODING,
    without: Names = None,
    as_llama: bool = False,
    normalize: bool = False,
    split: SplitLike = None,
    average: str = "folds",
    seeds: int = 1,
    par: float | None = None,
    ranking: bool = False,
    jobs: int = 1,
    scheduler: Scheduler = None,
    timeout: float | None = None,
) -> Tuning:
    """Search a model's parameters inside each training fold.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        model: A name, a selector or a scikit-learn estimator.
        trials: How many settings each fold tries. The first is the untuned model.
        space: Names with (low, high), (low, high, "log") or [choices]. Default: the model's own.
        sampler: "random" or "tpe".
        inner_folds: The folds that score a trial.
        out: A folder for the results, from which a stopped search continues.
        redo: Replace this model's results in `out`.
        raw_names: In CSV files, put no apostrophe before names that look like formulas.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize, split, average, seeds, par, ranking, jobs,
    scheduler, timeout.

    Returns:
        A search, with `table`, `results`, `trials`, `best` and `model`.

    Example:
        >>> len(asel.tune("sparse-solvers", "py.regr.rpart", trials=3, split="kfold(k=2)").trials)
        6
    """
    settings = Settings.among(locals())
    execution = Execution.among(locals())
    check_switches(redo=redo, raw_names=raw_names)
    opened = open_scenario(scenario, settings.cutoff)
    experiment = experiment_from(opened, settings)
    task = experiment.task
    label, plain = label_of(model), resolve(model)
    space = parse_options(space) if isinstance(space, str) else space
    tuned = Tuned(plain, trials, with_models(space, resolve), sampler, inner_folds)
    checked(tuned, label, task)
    given = {"inner_folds": inner_folds, "sampler": sampler, "space": space}
    changed = "".join(
        f", {name}={value!r}" for name, value in given.items() if value != getattr(Tuned(plain), name)
    )
    dimensions = tuned.dimensions(task)
    # Objects among the choices are code and settings on which the trials depend too.
    objects = [
        choice for each in dimensions.values() for choice in each.choices or () if not is_plain(choice)
    ]
    identity = fingerprint(model, Tuned(plain, space={"": objects}) if objects else plain)
    record = run_record("tune", [experiment], settings, raw_names, {label: identity}, {label: plain})
    recorded_space = json.loads(
        json.dumps({name: vars(each) for name, each in dimensions.items()}, default=repr)
    )
    record["settings"] |= {"scenario": task.name, "model": label, **given, "space": recorded_space}
    folder = work = None
    with ExitStack() as stack:
        heard = stack.enter_context(noted_warnings())
        run = stack.enter_context(executor(execution))
        if out is not None:
            folder = stack.enter_context(claimed(Path(out), record, [label] if redo else ()))
            work = StoredWork(folder.path, experiment, label, plain, identity)
            work.open(redo)
        searched, table = search_folds(tuned.search(experiment), settings.all_seeds, run, work)
        models = {f"tuned(trials={trials}{changed}):{label}": searched, label: plain}
        # Not stored: a trial that failed before may succeed now, and change what a fold chose.
        evaluations = cross_validate([(experiment, models)], settings.all_seeds, run)
        searched.add_search_time(evaluations[0])
        results = results_of(evaluations, settings, record)
        record["warnings"] = list(dict.fromkeys(heard))
        if folder:
            repeating = dict(zip(models, [tuned, model], strict=True))
            write_study(
                folder, [experiment], settings, study_record(folder.path, [(scenario, opened)], repeating)
            )
            _write(folder, results, table, trials)
    for error in results.table["error"].dropna():
        warn(error)
    return Tuning(results, table, tuned)
