"""The one cross-validation loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from asel.common import FitError, warn
from asel.jobs import Executor, Job, Reply, progress_bar, resumed
from asel.runtime import Decision
from asel.selectors import Baseline, Selector, decide, is_run_directly, model_jobs
from asel.study.folder._work import StoredWork
from asel.task import Experiment

# Each experiment with its models by label.
Plan = Sequence[tuple[Experiment, Mapping[str, Selector]]]
# By scenario and label.
Checkpoints = Mapping[tuple[str, str], StoredWork]


@dataclass(eq=False)
class Evaluation:
    """One model in one experiment: its decisions by seed and split, or why it has none."""

    experiment: Experiment
    label: str
    model: Selector
    decisions: dict[tuple[int, int], Decision] = field(default_factory=dict)
    failures: dict[tuple[int, int], str] = field(default_factory=dict)
    has_warned: bool = False
    pays_overhead: bool = True

    @property
    def error(self) -> str | None:
        """The failure of the earliest fold, so that it does not depend on the order in which workers end."""
        if not self.failures:
            return None
        seed, split = min(self.failures)
        return f"{self.experiment.name}, {self.label}, {self.experiment.splits[split]}: {self.failures[seed, split]}"

    def of_seed(self, seed: int) -> list[Decision]:
        """A decision for each split."""
        if self.error:
            raise FitError(self.error)
        return [self.decisions[seed, split] for split in range(len(self.experiment.splits))]

    def receive(self, seed: int, split: int, reply: Reply) -> None:
        # Every fold would say the same.
        if reply.warnings and not self.has_warned:
            self.has_warned = True
            on_one_line = " ".join(reply.warnings[0].split())
            warn(f"{self.experiment.name}, {self.label}: {on_one_line}")
        if reply.error is None:
            self.decisions[seed, split] = reply.value
        else:
            self.failures[seed, split] = reply.error


def baseline_decisions(experiment: Experiment, baseline: Baseline) -> list[Decision]:
    ranking = baseline.hindsight(experiment)
    return [Decision(ranking[split.test]) for split in experiment.splits]


class _Fold(NamedTuple):
    evaluation: Evaluation
    seed: int
    split: int


@dataclass(frozen=True)
class _StoredFolds:
    checkpoints: Checkpoints

    def _work(self, fold: _Fold) -> StoredWork:
        return self.checkpoints[fold.evaluation.experiment.name, fold.evaluation.label]

    def load(self, fold: _Fold) -> Reply | None:
        arrays = self._work(fold).load((fold.seed, fold.split))
        return Reply(Decision.from_arrays(arrays)) if arrays else None

    def save(self, fold: _Fold, reply: Reply) -> None:
        self._work(fold).save((fold.seed, fold.split), reply.value.as_arrays())


def _evaluate_baseline(evaluation: Evaluation, baseline: Baseline, seeds: Sequence[int]) -> None:
    decisions = baseline_decisions(evaluation.experiment, baseline)
    for seed, split in product(seeds, range(len(decisions))):
        evaluation.decisions[seed, split] = decisions[split]


def _jobs(
    experiment: Experiment, evaluations: Sequence[Evaluation], seeds: Sequence[int]
) -> dict[_Fold, Job]:
    """Fold by fold, so that a worker prepares each fold once. Baselines need no job."""
    job_makers = {}
    for evaluation in evaluations:
        if isinstance(evaluation.model, Baseline):
            _evaluate_baseline(evaluation, evaluation.model, seeds)
        else:
            job_makers[evaluation] = model_jobs(decide, experiment, evaluation.model)

    jobs = {}
    for seed, split in product(seeds, range(len(experiment.splits))):
        for evaluation, make_job in job_makers.items():
            jobs[_Fold(evaluation, seed, split)] = make_job(split, seed)
    return jobs


def _has_not_failed(fold: _Fold) -> bool:
    return not fold.evaluation.failures


def cross_validate(
    plan: Plan, seeds: Sequence[int], run: Executor, checkpoints: Checkpoints | None = None
) -> list[Evaluation]:
    """Train and test every model on every fold, except for the folds that `checkpoints` already holds."""
    evaluations: list[Evaluation] = []
    jobs: dict[_Fold, Job] = {}
    for experiment, models in plan:
        own = [
            Evaluation(experiment, label, model, pays_overhead=not is_run_directly(model))
            for label, model in models.items()
        ]
        evaluations += own
        jobs |= _jobs(experiment, own, seeds)

    store = _StoredFolds(checkpoints) if checkpoints else None
    with progress_bar(len(jobs)) as advance:
        for fold, reply in resumed(run, jobs, store, is_wanted=_has_not_failed):
            advance(f"{fold.evaluation.experiment.name}  {fold.evaluation.label}")
            fold.evaluation.receive(fold.seed, fold.split, reply)
    return evaluations
