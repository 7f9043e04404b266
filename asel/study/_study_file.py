"""Study files: one TOML file with scenarios, labelled models and options."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields
from itertools import chain, count
from pathlib import Path
from typing import Any

import tomli_w

from asel.common import InputError, Settings, TomlFile, file_hash, warn, write_text
from asel.models import suite_models
from asel.scenario import is_scenario_name
from asel.study._sources import open_scenario
from asel.study._study_record import Study, recorded_split
from asel.study.folder._folder import RunFolder
from asel.task import Experiment

STUDY_FILE = "study.toml"
_FORMAT = 1
_OPTIONS = [each.name for each in fields(Settings)]
_KINDS = {
    "format": int,
    "scenarios": list,
    "test": str,
    "suite": str | list,
    "models": dict,
    "hashes": dict,
    "unwritten": dict,
}


def _place_of_study(folder: RunFolder) -> Path:
    """The first name that is free, or whose file is still as asel wrote it."""
    written = folder.record.get("study_file", {})
    names = chain([STUDY_FILE], (f"study-{number}.toml" for number in count(2)))
    paths = (folder.path / name for name in names)
    path = next(path for path in paths if not path.exists() or file_hash(path) == written.get("hash"))
    if path.name != written.get("name", STUDY_FILE):
        warn(f"{folder.path / STUDY_FILE} is left as it is. The study file of this run is {path.name}.")
    return path


def write_study(
    folder: RunFolder,
    experiments: Sequence[Experiment],
    settings: Settings,
    new: Study,
    suites: Iterable[str] = (),
) -> None:
    """It covers all that the folder holds, from earlier runs too."""
    old = folder.record.get("study", {})
    study = {part: old.get(part, {}) | entries for part, entries in new.items()}
    study["models"] = {
        label: text for label, text in study["models"].items() if label not in new["unwritten"]
    }
    study["unwritten"] = {
        label: text for label, text in study["unwritten"].items() if label not in new["models"]
    }
    study["suites"] = old.get("suites", {}) | dict.fromkeys(suites, "")
    in_suites = {name for suite in study["suites"] for name in suite_models(suite)}
    for label in folder.record["models"].keys() - study["models"].keys() - in_suites:
        study["unwritten"].setdefault(label, "It was run by an earlier release, or scored from a file.")
    options = {name: getattr(settings, name) for name in _OPTIONS} | {
        "split": recorded_split(settings.split, experiments)
    }
    if options["split"] is False or (isinstance(options["split"], list) and settings.drop_unsolved):
        study["unwritten"]["the split"], options["split"] = "It was given as an object.", None
    if settings.groups not in (None, "folder"):
        study["groups"] = dict(old.get("groups", {}))
        for experiment in experiments:
            assert experiment.group_names is not None
            study["groups"] |= dict(zip(experiment.task.instances, experiment.group_names, strict=True))
        options["groups"] = study["groups"]
    folder.record["study"] = study

    content = {"format": _FORMAT, "scenarios": list(study["scenarios"].values())}
    if study["test"]:
        content["test"] = list(study["test"].values())[-1]
    content |= {"suite": list(study["suites"])} if study["suites"] else {}
    content |= {
        name: value for name, value in options.items() if value != getattr(Settings, name) or name == "seed"
    }
    content |= {part: study[part] for part in ("models", "unwritten", "hashes") if study[part]}
    path = _place_of_study(folder)
    write_text(path, tomli_w.dumps(content))
    folder.record["study_file"] = {"name": path.name, "hash": file_hash(path)}
    # A run that is stopped now must still know the file as its own.
    folder.note("study_file")


def _is_scenario(path: Path) -> bool:
    return (path / "description.txt").exists() or path.is_file()


def _located(text: str, key: str, file: TomlFile) -> str:
    """A folder relative to the study file, or a scenario's name. Elsewhere, only a recorded hash proves it the same."""
    path, home = Path(text).expanduser(), file.path.parent
    if _is_scenario(home / path):
        return str(home / path)
    if is_scenario_name(text) and not _is_scenario(path):
        return text
    hashes = file.content.get("hashes", {}).values()
    candidates = [str(each) for each in (home / path.name, path, Path(path.name)) if _is_scenario(each)]
    candidates += [path.name] if is_scenario_name(path.name) else []
    for candidate in candidates if hashes else ():
        with suppress(InputError):
            if open_scenario(candidate, file.content.get("cutoff")).data_hash in hashes:
                return candidate
    other = f" No hash in the file shows {candidates[0]} to be the same data." if candidates else ""
    raise file.error(key, f"there is no scenario at {home / path}.{other}")


def read_study(path: Path) -> dict[str, Any]:
    """With its scenarios located."""
    file = TomlFile(path)
    content = file.content
    file.check_keys(content, _KINDS | dict.fromkeys(_OPTIONS, object))
    if content.get("format", _FORMAT) > _FORMAT:
        raise InputError(
            f"{path} has format {content['format']}, and this asel reads up to {_FORMAT}. Upgrade asel."
        )
    if not content.get("scenarios") or not all(isinstance(each, str) for each in content["scenarios"]):
        raise file.error(
            "scenarios", 'scenarios must list folders or names, as in scenarios = ["SAT11-HAND"].'
        )
    for label, model in content.get("models", {}).items():
        if label == "split" and "format" not in content:
            raise file.error(label, "Options go above [models].")
        if not isinstance(model, str):
            hint = (
                "Options go above [models]." if label in _OPTIONS else "A label with a dot needs quotes too."
            )
            raise file.error(label, f"the model {label} must be a name in quotes. {hint}")
    if isinstance(content.get("groups"), str) and content["groups"] != "folder":
        content["groups"] = str(path.parent / content["groups"])
    for name in content.keys() & _OPTIONS:
        try:
            Settings(**{name: content[name]})
        except InputError as error:
            raise file.error(name, str(error)) from None
    if "impute" not in content:
        content["impute"] = "all"
        warn(
            f"{path} does not name impute, so it follows the 2014 protocol, which lets test rows into training. "
            'For a new study, add impute = "train".'
        )
    content["scenarios"] = [_located(each, "scenarios", file) for each in content["scenarios"]]
    return content | {"test": _located(content["test"], "test", file) if "test" in content else None}
