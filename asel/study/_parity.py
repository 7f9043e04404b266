"""`asel.parity`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asel.common import (
    DEFAULT_ENCODING,
    Execution,
    Groups,
    InputError,
    Names,
    Option,
    PathLike,
    Scheduler,
    Settings,
    SplitLike,
    check_switches,
    listing,
    to_csv,
    warn,
    write_text,
)
from asel.jobs import Executor, Reply, executor, progress_bar
from asel.learners import WekaLearner, call_r
from asel.llama import (
    Difference,
    LlamaRun,
    Plan,
    compare_with_llama,
    known_defect,
    least_share,
    llama_plan,
    r_task,
    repair_note,
)
from asel.models import ModelLike, labelled, resolve, suite_models
from asel.scenario import Scenario
from asel.selectors import Baseline, Joint, Selector, all_parts, model_jobs
from asel.study._benchmark import run_record
from asel.study._loop import Evaluation, cross_validate
from asel.study._predictions import prediction_rows
from asel.study._sources import ScenarioLike, checked, experiment_from
from asel.study.folder._folder import claimed
from asel.study.folder._record import write_record
from asel.task import Experiment

_COLUMNS = (
    *("scenario", "model", "equal_picks", "required", "llama_self_agreement", "asel_par10", "llama_par10"),
    *("asel_seconds", "llama_seconds", "verdict", "stage", "note"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Parity:
    """A verdict per model in `table`, and every instance on which the two sides differ in `differences`."""

    table: pd.DataFrame
    differences: pd.DataFrame

    @property
    def passed(self) -> bool:
        return not self.table["verdict"].isin(["fail", "error"]).any()

    def __repr__(self) -> str:
        return self.table.to_string(index=False, na_rep="")


def _llamas_input(experiment: Experiment, untouched: str | None) -> dict[str, Any]:
    """With the path of a user's own data, LLAMA reads that, and gets only the names by which to answer."""
    if untouched is None:
        return r_task(experiment)
    task = experiment.task
    names = {"instances": task.instances, "algorithms": task.algorithms}
    return {"path": untouched, "cutoff": task.cutoff, "normalize": task.scaling.scales, **names}


def run_llama(
    experiment: Experiment, model: Selector, plan: Plan, seed: int, untouched: str | None = None
) -> LlamaRun:
    task, values = experiment.task, _llamas_input(experiment, untouched)
    if isinstance(model, Baseline):
        free = task.with_steps(())
        values |= {"performance": free.performance, "success": free.success == 1}
    if plan.get("joint") and task.algorithm_features is not None:
        values["algorithm_features"] = task.algorithm_features.to_numpy()
    reply = call_r("llama_run", task=values, plan=plan, seed=seed)
    return LlamaRun(**{**reply, "seconds": float(reply["seconds"][0])})


def _untouched_file(scenario: ScenarioLike, experiment: Experiment, settings: Settings) -> str | None:
    if not experiment.from_r or isinstance(scenario, Scenario):
        if settings.as_llama:
            raise InputError(
                f"With {Option('as_llama', True)}, parity starts from the .rds file of a llama.data that was made in R."
            )
        return None
    if not settings.as_llama:
        warn(
            f"LLAMA gets the task as asel has prepared it. To give it your data untouched, add {Option('as_llama', True)}."
        )
        return None
    changes = [
        name
        for name in ("split", "groups", "steps", "algorithms", "drop_unsolved")
        if getattr(settings, name)
    ]
    if changes or experiment.task.algorithm_features is not None:
        raise InputError(
            f"Untouched data cannot be compared with {listing(changes or ['algorithm features'])}."
        )
    return str(Path(scenario).absolute())


def _llama_runs(
    experiment: Experiment,
    evaluations: Iterable[Evaluation],
    reseed: int,
    run: Executor,
    untouched: str | None,
) -> dict[str, Reply]:
    """A counterpart and its original share one run."""
    task = experiment.task
    plans = {each.label: (each.model, llama_plan(each.model, task, reseed)) for each in evaluations}
    jobs = {
        repr(plan): model_jobs(run_llama, experiment, model)(plan, task.seed + 1 + reseed, untouched)
        for model, plan in plans.values()
    }
    replies = {}
    with progress_bar(len(jobs)) as advance:
        for key, reply in run(jobs.items()):
            replies[key] = reply
            advance("LLAMA, under another seed" if reseed else "LLAMA")
    return {label: replies[repr(plan)] for label, (_, plan) in plans.items()}


def _may_be_random(evaluation: Evaluation, reply: Reply) -> bool:
    if evaluation.error or reply.error or isinstance(evaluation.model, Baseline):
        return False
    ours = np.concatenate(
        [decision.ranking[:, 0] for decision in evaluation.of_seed(evaluation.experiment.task.seed)]
    )
    if known_defect(
        llama_plan(evaluation.model, evaluation.experiment.task), evaluation.experiment.task, reply
    ):
        return False
    return np.mean(ours == reply.value.picks) < least_share(evaluation.model)


def _judged(
    evaluation: Evaluation, stages: Any, first: Reply, second: Reply | None
) -> tuple[dict[str, Any], list[Difference]]:
    experiment = evaluation.experiment
    task = experiment.task
    row: dict[str, Any] = {"scenario": task.name, "model": evaluation.label}
    plan = llama_plan(evaluation.model, task)
    defect = known_defect(plan, task, first)
    if defect and first.error and not evaluation.error:
        return row | {"verdict": "llama-defect", "note": defect}, []
    llama_error = first.error or (second.error if second else None)
    if evaluation.error or llama_error:
        note = evaluation.error or f"{task.name}, {evaluation.label}, in LLAMA: {llama_error}"
        return row | {"verdict": "error", "note": note}, []
    decisions, theirs = evaluation.of_seed(task.seed), first.value
    verdict = compare_with_llama(
        experiment, evaluation.model, decisions, stages, theirs, second.value if second else None
    )
    row |= {
        "equal_picks": verdict.equal_picks,
        "required": verdict.required,
        "llama_self_agreement": verdict.self_agreement,
        "asel_par10": prediction_rows(experiment, evaluation.label, task.seed, decisions)["par10"].mean(),
        "llama_par10": np.nan if theirs.par10 is None else theirs.par10.mean(),
        "asel_seconds": sum(decision.seconds for decision in decisions),
        "llama_seconds": theirs.seconds,
        "verdict": "llama-defect"
        if defect and verdict.stage == "picks"
        else "fail"
        if verdict.stage
        else "pass",
        "note": defect or repair_note(plan, theirs),
        "stage": verdict.stage or ("picks" if verdict.differences else None),
    }
    return row, verdict.differences


def _compared(
    experiment: Experiment, models: dict[str, Selector], run: Executor, untouched: str | None
) -> Parity:
    stages = call_r("llama_stages", task=_llamas_input(experiment, untouched))
    evaluations = cross_validate([(experiment, models)], [experiment.task.seed], run)
    first = _llama_runs(experiment, evaluations, 0, run, untouched)
    second = _llama_runs(
        experiment,
        [each for each in evaluations if _may_be_random(each, first[each.label])],
        1,
        run,
        untouched,
    )
    judged = [_judged(each, stages, first[each.label], second.get(each.label)) for each in evaluations]
    differences = [(row["model"], *difference) for row, found in judged for difference in found]
    return Parity(
        pd.DataFrame([row for row, _ in judged], columns=_COLUMNS),
        pd.DataFrame(differences, columns=["model", *Difference._fields]),
    )


def parity(
    scenario: ScenarioLike,
    models: ModelLike | Iterable[ModelLike] = None,
    *,
    suite: str | None = None,
    out: PathLike | None = None,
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
    jobs: int = 1,
    scheduler: Scheduler = None,
    timeout: float | None = None,
) -> Parity:
    """Run models in asel and in LLAMA on the same task, and compare features, labels, picks and metrics.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        models: Names of weka.*, mlr.* and py.* models.
        suite: A named list of models. Without any model, the suite `python` runs.
        out: A folder for the results.
        raw_names: In CSV files, put no apostrophe before names that look like formulas.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize, split, jobs, scheduler, timeout.

    Returns:
        The verdicts, with `table`, `differences` and `passed`.
    """
    settings = Settings.among(locals(), impute=impute or "all")
    execution = Execution.among(locals())
    check_switches(raw_names=raw_names)
    experiment = experiment_from(scenario, settings)
    task = experiment.task
    r_task(experiment)
    untouched = _untouched_file(scenario, experiment, settings)
    named = labelled(models)
    suite = suite or (None if named else "python")
    members = [name for name in (suite_models(suite) if suite else ()) if name != "sbs-par10" or task.cutoff]
    given = {name: name for name in members} | named
    resolved = {label: checked(resolve(model), label, task) for label, model in given.items()}
    described = task.feature_table.of_algorithms
    if described is not None and any(
        isinstance(part, Joint) for model in resolved.values() for part in all_parts(model)
    ):
        # LLAMA drops the algorithms that have no features, so both sides must.
        settings = replace(settings, algorithms=list(described.index))
        experiment = experiment_from(scenario, settings)
        task = experiment.task
    for label, model in resolved.items():
        try:
            llama_plan(model, task)
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
    needs_weka = any(
        isinstance(part, WekaLearner) for model in resolved.values() for part in all_parts(model)
    )
    found = call_r("package_versions", packages=("llama", "mlr", *["RWeka", "RWekajars"] * needs_weka))
    with executor(execution) as run:
        if out is None:
            return _compared(experiment, resolved, run, untouched)
        record = run_record("parity", [experiment], settings, raw_names, {}, resolved)
        record["versions"] |= {name: version[0] for name, version in found.items()}
        record["settings"] |= {"scenario": task.name, "models": list(resolved)}
        with claimed(Path(out), record) as folder:
            result = _compared(experiment, resolved, run, untouched)
            write_text(Path(out) / "parity.csv", to_csv(result.table, raw_names))
            write_text(Path(out) / "differences.csv", to_csv(result.differences, raw_names))
            write_record(Path(out), {**folder.record, "finished": True})
    return result
