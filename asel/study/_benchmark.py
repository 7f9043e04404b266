"""`asel.benchmark`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from asel._files import PathLike
from asel.errors import InputError, warn
from asel.evaluation._executor import executor
from asel.evaluation._folder import claimed
from asel.evaluation._loop import cross_validate
from asel.evaluation._results import Results, collect, scenario_record
from asel.evaluation._store import FinishedFolds, write_results
from asel.evaluation._versions import versions
from asel.models._resolve import ModelLike, fingerprint, labelled, resolve, suite_models
from asel.scenario._scenario import Scenario
from asel.selectors._base import Model
from asel.study._sources import ScenarioLike, checked, open_scenario, settings_from
from asel.task._build import RepeatedRunsError, make_task
from asel.task._settings import Settings
from asel.task._task import Task


def run_record(
    kind: str,
    tasks: Sequence[Task],
    settings: Settings,
    raw_names: bool,
    models: dict[str, str],
    used: Iterable[Model],
) -> dict[str, Any]:
    return {
        "kind": kind,
        "seed": settings.seed,
        "settings": {**asdict(settings), "raw_names": raw_names},
        "scenarios": {task.name: scenario_record(task) for task in tasks},
        "models": models,
        "versions": versions(*used),
    }


def _tasks(scenarios: Iterable[ScenarioLike], settings: Settings) -> tuple[list[Task], dict[str, str]]:
    tasks: dict[str, Task] = {}
    left_out: dict[str, str] = {}
    for source in scenarios:
        scenario = open_scenario(source, settings.cutoff)
        try:
            task = make_task(scenario, settings)
        except RepeatedRunsError as reason:
            left_out[scenario.name] = str(reason)
            continue
        earlier = tasks.setdefault(task.name, task)
        if earlier is not task and earlier._digest != task._digest:
            raise InputError(f"Two different scenarios are called {task.name}. Rename one's folder.")
    if not tasks:
        raise InputError(" ".join(left_out.values()) or "No scenario was given.")
    for message in left_out.values():
        warn(message)
    return list(tasks.values()), left_out


def benchmark(
    scenario: ScenarioLike | Iterable[ScenarioLike],
    models: ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike] = None,
    *,
    suite: str | None = None,
    out: PathLike | None = None,
    raw_names: bool = False,
    jobs: int = 1,
    scheduler: Any = None,
    timeout: float | None = None,
    **options: Any,
) -> Results:
    """Cross-validate models on one scenario or several.

    `models` holds names, selectors or scikit-learn estimators; a dict gives them labels. `options` are those
    of `asel run`, such as `steps`, `impute`, `average` and `seed`. A model that fails gets a row with its error.
    """
    settings = settings_from(options)
    named = labelled(models)
    suite = suite or (None if named else "default")
    given = {name: name for name in (suite_models(suite) if suite else ())} | named
    one = isinstance(scenario, Scenario | str | os.PathLike)
    tasks, left_out = _tasks([scenario] if one else scenario, settings)  # type: ignore[arg-type, list-item]
    resolved = {label: resolve(model) for label, model in given.items()}

    def applies(label: str, task: Task) -> bool:
        return label in named or label != "sbs-par10" or task.cutoff is not None

    plan = [
        (
            task,
            {label: checked(model, label, task) for label, model in resolved.items() if applies(label, task)},
        )
        for task in tasks
    ]
    fingerprints = {label: fingerprint(given[label], model) for label, model in resolved.items()}
    record = run_record("run", tasks, settings, raw_names, fingerprints, resolved.values())
    with executor(jobs, timeout, scheduler) as run:
        if out is None:
            results = collect(cross_validate(plan, settings.all_seeds, run), settings, record)
        else:
            with claimed(Path(out), record) as whole_record:
                evaluations = cross_validate(plan, settings.all_seeds, run, FinishedFolds(Path(out)))
                results = collect(evaluations, settings, record)
                write_results(Path(out), results, whole_record)
    for error in results.table["error"].dropna():
        warn(error)
    return replace(results, left_out=left_out)
