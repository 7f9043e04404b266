"""The same models in asel and in LLAMA, and a verdict on each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from asel.jobs import Executor, Reply, progress_bar
from asel.learners import call_r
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
from asel.runtime import Json
from asel.selectors import Baseline, Selector, model_jobs
from asel.study._loop import Evaluation, cross_validate
from asel.study._predictions import prediction_rows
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


def _llamas_input(experiment: Experiment, untouched: str | None) -> dict[str, object]:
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


def _llama_runs(
    experiment: Experiment,
    evaluations: Iterable[Evaluation],
    reseed: int,
    run: Executor,
    untouched: str | None,
) -> dict[str, Reply]:
    """By label. A counterpart and its original have the same plan, and share one run."""
    seed = experiment.task.seed + 1 + reseed
    jobs, key_of = {}, {}
    for evaluation in evaluations:
        plan = llama_plan(evaluation.model, experiment.task, reseed)
        key_of[evaluation.label] = repr(plan)
        jobs[repr(plan)] = model_jobs(run_llama, experiment, evaluation.model)(plan, seed, untouched)

    replies = {}
    with progress_bar(len(jobs)) as advance:
        for key, reply in run(jobs.items()):
            replies[key] = reply
            advance("LLAMA, under another seed" if reseed else "LLAMA")
    return {label: replies[key] for label, key in key_of.items()}


def _may_be_random(evaluation: Evaluation, reply: Reply) -> bool:
    """Whether the sides differ so much that LLAMA should show how far it agrees with itself."""
    task, model = evaluation.experiment.task, evaluation.model
    if evaluation.error or reply.error or isinstance(model, Baseline):
        return False
    if known_defect(llama_plan(model, task), task, reply):
        return False
    ours = np.concatenate([decision.ranking[:, 0] for decision in evaluation.of_seed(task.seed)])
    return np.mean(ours == reply.value.picks) < least_share(model)


def _outcome(failed_stage: str | None, defect: str | None) -> str:
    if defect and failed_stage == "picks":
        return "llama-defect"
    return "fail" if failed_stage else "pass"


def _judged(
    evaluation: Evaluation, stages: Sequence[Json], first: Reply, second: Reply | None
) -> tuple[dict[str, object], list[Difference]]:
    experiment = evaluation.experiment
    task = experiment.task
    row: dict[str, object] = {"scenario": task.name, "model": evaluation.label}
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
        "verdict": _outcome(verdict.stage, defect),
        "note": defect or repair_note(plan, theirs),
        "stage": verdict.stage or ("picks" if verdict.differences else None),
    }
    return row, verdict.differences


def compared(
    experiment: Experiment, models: dict[str, Selector], run: Executor, untouched: str | None
) -> Parity:
    stages = call_r("llama_stages", task=_llamas_input(experiment, untouched))
    evaluations = cross_validate([(experiment, models)], [experiment.task.seed], run)
    first = _llama_runs(experiment, evaluations, 0, run, untouched)
    doubtful = [each for each in evaluations if _may_be_random(each, first[each.label])]
    second = _llama_runs(experiment, doubtful, 1, run, untouched)

    rows, differences = [], []
    for evaluation in evaluations:
        label = evaluation.label
        row, found = _judged(evaluation, stages, first[label], second.get(label))
        rows.append(row)
        differences += [(label, *difference) for difference in found]
    return Parity(
        pd.DataFrame(rows, columns=_COLUMNS),
        pd.DataFrame(differences, columns=["model", *Difference._fields]),
    )
