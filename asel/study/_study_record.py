"""What a run records so that it can be repeated: where its scenarios are, and its models by name."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from asel.common import InputError
from asel.models import ModelLike, resolve, written_down
from asel.scenario import Scenario
from asel.study._sources import ScenarioLike
from asel.task import Experiment

Study = dict[str, dict[str, Any]]


def _source_text(source: ScenarioLike, scenario: Scenario, folder: Path) -> str:
    """A scenario that was passed as an object is copied into the run folder."""
    if not isinstance(source, Scenario):
        is_named = not Path(source, "description.txt").exists() and not Path(source).is_file()
        return str(source) if is_named else str(Path(source).absolute())
    copy = Path("scenarios", scenario.data_hash, scenario.name)
    if not (folder / copy).exists():
        with warnings.catch_warnings(action="ignore"):
            scenario.write(folder / copy)
    return copy.as_posix()


def study_record(
    folder: Path,
    sources: Sequence[tuple[ScenarioLike, Scenario]],
    given: Mapping[str, ModelLike],
    test: tuple[ScenarioLike, Scenario] | None = None,
) -> Study:
    """Each part maps names to texts, so that the records of two runs in one folder can be joined."""
    study: Study = {"scenarios": {}, "test": {}, "hashes": {}, "models": {}, "unwritten": {}}
    for part, opened in (("scenarios", sources), ("test", [test] if test else [])):
        for source, scenario in opened:
            try:
                study[part][scenario.name] = _source_text(source, scenario, folder)
                study["hashes"][scenario.name if part == "scenarios" else "test"] = scenario.data_hash
            except InputError as error:
                study["unwritten"][f"the scenario {scenario.name}"] = str(error)
    for label, model in given.items():
        text, why_not = (model, None) if isinstance(model, str) else written_down(resolve(model))
        study["unwritten" if why_not else "models"][label] = f"{text}: {why_not}" if why_not else text
    return study


def recorded_split(split: Any, experiments: Sequence[Experiment]) -> Any:
    """A splitter is written as the rows that it gave. False if that cannot be done."""
    if split is None or isinstance(split, str):
        return split
    if len(experiments) > 1:
        return False
    return [[each.train.tolist(), each.test.tolist()] for each in experiments[0].splits]
