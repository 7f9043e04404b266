"""Which feature steps are worth their cost."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from asel.common import (
    DEFAULT_ENCODING,
    Execution,
    FitError,
    Groups,
    InputError,
    Names,
    Option,
    Scheduler,
    Settings,
    SplitLike,
    check_integer,
)
from asel.importance._complete import complete_experiment
from asel.importance._hyperparameters import comparable
from asel.importance._ped_anova import ped_anova
from asel.jobs import executor
from asel.models import ModelLike, label_of, resolve
from asel.study import (
    Results,
    ScenarioLike,
    checked,
    cross_validate,
    judged_metric,
    results_of,
    run_record,
    search_folds,
)
from asel.task import Task
from asel.tuning import Search

_MODEL = "py.regr.randomForest(ntree=20)"


@dataclass(frozen=True, eq=False, repr=False)
class StepImportance:
    """`best` is the best set found. `gain` is what choosing steps this way saves on unseen folds, per instance."""

    table: pd.DataFrame
    best: tuple[str, ...]
    gain: float
    results: Results

    def __repr__(self) -> str:
        return f"{self.table.to_string()}\nbest={self.best}, gain={self.gain:.4g}"


def _candidates(task: Task, count: int) -> list[tuple[str, ...]]:
    """The chosen steps first, then none, then distinct random sets, each with the steps that it requires."""
    rules, rng = task.step_table.rules, np.random.default_rng(task.seed)
    found = dict.fromkeys([task.steps, ()])
    for _ in range(50 * count):
        if len(found) < count:
            found[rules.in_order(name for name in rules.names if rng.random() < 0.5)] = None
    return list(found)


def _step_table(
    task: Task, trials: pd.DataFrame, candidates: list[tuple[str, ...]], top: float
) -> pd.DataFrame:
    rules, folds = task.step_table.rules, [trials["repetition"], trials["fold"]]
    on = pd.DataFrame(
        {name: [name in candidates[number] for number in trials["trial"]] for name in rules.names}
    )
    table = ped_anova(on, comparable(trials["loss"], folds), max(top, 1 / len(candidates)), bootstrap=0)
    # Least squares, so that a step is not credited with the effect of those drawn along with it.
    design = np.column_stack([on - on.mean(), np.ones(len(on))]).astype(float)
    effect = pd.Series(np.linalg.lstsq(design, trials["loss"], rcond=None)[0][:-1], on.columns)
    return table.rename_axis("step").assign(
        effect=effect.map(lambda change: "helps" if change < 0 else "hurts"),
        loss_change=effect,
        mean_cost=pd.Series(task.step_table.costs.mean(axis=0), rules.names),
        requires=pd.Series({name: ",".join(step.requires) for name, step in rules.by_name.items()}),
    )


def step_importance(
    scenario: ScenarioLike,
    model: ModelLike = None,
    *,
    trials: int = 64,
    top: float = 0.2,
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
    jobs: int = 1,
    scheduler: Scheduler = None,
    timeout: float | None = None,
) -> StepImportance:
    """Cross-validate sets of feature steps inside each training fold, with their costs charged.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        model: A name, a selector or a scikit-learn estimator. Default: a small forest.
        trials: The most sets to try.
        top: The share of the sets that counts as the best.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize, split, average, jobs, scheduler, timeout.

    Returns:
        A study, with `table`, `best`, `gain` and `results`.
    """
    settings = Settings.among(locals())
    execution = Execution.among(locals())
    check_integer("trials", trials, 4, 100_000)
    if not 0 < top < 1:
        raise InputError(f"top must be between 0 and 1; got {top}.")
    experiment = complete_experiment(scenario, settings)
    task = experiment.task
    if task.preparation.all_features:
        raise InputError(f"With {Option('all_features', True)} the steps change no feature. Leave it out.")
    if len(task.step_table.rules.names) < 2:
        raise InputError(
            f"{task.name} has one feature step. To see if it pays, compare a selector with sbs-par10."
        )
    label = label_of(model or _MODEL)
    plain, candidates = checked(resolve(model or _MODEL), label, task), _candidates(task, trials)
    with executor(execution) as run:
        search = Search(
            experiment,
            plain,
            lambda _, number, __: {"steps": candidates[number]},
            [range(len(candidates))],
            3,
        )
        searched, found = search_folds(search, [task.seed], run)
        for failed in found[found["error"].notna()].itertuples():
            raise FitError(
                f"{task.name}, {label}, fold {failed.fold}, steps {failed.params_steps}: {failed.error}"
            )
        models = {"steps chosen in each fold": searched, "the given steps": plain}
        evaluations = cross_validate([(experiment, models)], [task.seed], run)
    results = results_of(evaluations, settings, run_record([experiment], settings, {label: plain}))
    for error in results.table["error"].dropna():
        raise FitError(error)
    chosen, given = task.objective.as_loss(results.table[judged_metric(task)].to_numpy())
    best = candidates[int(found.groupby("trial")["loss"].mean().argmin())]
    return StepImportance(_step_table(task, found, candidates, top), best, float(given - chosen), results)
