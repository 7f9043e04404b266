"""From what a user calls a scenario, and the settings, to an experiment."""

import os
from pathlib import Path
from typing import NamedTuple

from asel.common import InputError, Option, PathLike, Settings
from asel.llama import read_llama
from asel.scenario import Scenario, as_scenario
from asel.selectors import Selector, check_model
from asel.task import Experiment, Task, make_experiment

ScenarioLike = Scenario | PathLike


class Opened(NamedTuple):
    """A scenario, with the way in which the user gave it."""

    source: ScenarioLike
    scenario: Scenario


def open_scenario(source: ScenarioLike, cutoff: float | None = None) -> Scenario:
    if not isinstance(source, Scenario | str | os.PathLike):
        raise InputError(f"Expected a scenario, its folder or its name; got a {type(source).__name__}.")
    if not isinstance(source, Scenario) and Path(source).suffix.lower() == ".rds":
        return read_llama(source, cutoff=cutoff)
    scenario = as_scenario(source)
    if cutoff is not None and (cutoff or None) != scenario.cutoff:
        raise InputError(
            f"{Option('cutoff')} is for .rds files. {scenario.name} has its own: {scenario.cutoff}."
        )
    return scenario


def experiment_from(source: ScenarioLike, settings: Settings) -> Experiment:
    return make_experiment(open_scenario(source, settings.cutoff), settings)


def checked(model: Selector, label: str, task: Task) -> Selector:
    try:
        check_model(model, task)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    return model
