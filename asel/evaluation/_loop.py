"""The one cross-validation loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from asel.errors import FitError, warn
from asel.evaluation._folds import decide, model_jobs
from asel.evaluation._work import StoredWork
from asel.jobs import Executor, Job, Reply, progress_bar, resumed
from asel.runtime import Decision
from asel.selectors import Baseline, Selector
from asel.task import Task

# By scenario and label.
Checkpoints = Mapping[tuple[str, str], StoredWork]


@dataclass(eq=False)
class Evaluation:
    """One model on one task: its decisions by seed and split, or why it has none."""

    task: Task
    label: str
    model: Selector
    decisions: dict[tuple[int, int], Decision] = field(default_factory=dict)
    failures: dict[tuple[int, int], str] = field(default_factory=dict)
    warned: bool = False

    @property
    def error(self) -> str | None:
        """The failure of the earliest fold, so that it does not depend on the order in which workers end."""
        if not self.failures:
            return None
        seed, split = min(self.failures)
        return f"{self.task.name}, {self.label}, {self.task.splits[split]}: {self.failures[seed, split]}"

    def of_seed(self, seed: int) -> list[Decision]:
        if self.error:
            raise FitError(self.error)
        return [self.decisions[seed, split] for split in range(len(self.task.splits))]


def baseline_decisions(task: Task, baseline: Baseline) -> list[Decision]:
    ranking = baseline.hindsight(task)
    return [Decision(ranking[split.test]) for split in task.splits]


class Unit(NamedTuple):
    evaluation: Evaluation
    seed: int
    split: int


@dataclass(frozen=True)
class _StoredFolds:
    checkpoints: Checkpoints

    def _work(self, unit: Unit) -> StoredWork:
        return self.checkpoints[unit.evaluation.task.name, unit.evaluation.label]

    def load(self, unit: Unit) -> Reply | None:
        arrays = self._work(unit).load((unit.seed, unit.split))
        return Reply(Decision.from_arrays(arrays)) if arrays else None

    def save(self, unit: Unit, reply: Reply) -> None:
        self._work(unit).save((unit.seed, unit.split), reply.value.as_arrays(), reply.files_read)


def _jobs(task: Task, evaluations: Sequence[Evaluation], seeds: Sequence[int]) -> dict[Unit, Job]:
    """Fold by fold, so that a worker prepares each fold once. Baselines need no job."""
    job_makers = {}
    for evaluation in evaluations:
        if isinstance(evaluation.model, Baseline):
            for split, decision in enumerate(baseline_decisions(task, evaluation.model)):
                evaluation.decisions |= {(seed, split): decision for seed in seeds}
        else:
            job_makers[evaluation] = model_jobs(decide, task, evaluation.model)
    jobs = {}
    for seed, split in product(seeds, range(len(task.splits))):
        for evaluation, make_job in job_makers.items():
            jobs[Unit(evaluation, seed, split)] = make_job(split, seed)
    return jobs


def cross_validate(
    plan: Sequence[tuple[Task, Mapping[str, Selector]]],
    seeds: Sequence[int],
    run: Executor,
    checkpoints: Checkpoints | None = None,
) -> list[Evaluation]:
    evaluations: list[Evaluation] = []
    jobs: dict[Unit, Job] = {}
    for task, models in plan:
        own = [Evaluation(task, label, model) for label, model in models.items()]
        evaluations += own
        jobs |= _jobs(task, own, seeds)
    store = _StoredFolds(checkpoints) if checkpoints else None
    with progress_bar(len(jobs)) as advance:
        for unit, reply in resumed(run, jobs, store, lambda unit: not unit.evaluation.failures):
            evaluation = unit.evaluation
            advance(f"{evaluation.task.name}  {evaluation.label}")
            if reply.warnings and not evaluation.warned:
                evaluation.warned = True
                warn(f"{evaluation.task.name}, {evaluation.label}: {' '.join(reply.warnings[0].split())}")
            if reply.error is None:
                evaluation.decisions[unit.seed, unit.split] = reply.value
            else:
                evaluation.failures[unit.seed, unit.split] = reply.error
    return evaluations
