"""Importances rest on measured runs alone."""

from asel.common import InputError, Settings
from asel.study import ScenarioLike, experiment_from
from asel.task import Experiment


def complete_experiment(scenario: ScenarioLike, settings: Settings) -> Experiment:
    experiment = experiment_from(scenario, settings)
    if experiment.task.is_partial:
        raise InputError(
            f"{experiment.name} has capped or unmeasured runs, and importances need the outcome of every run."
        )
    return experiment
