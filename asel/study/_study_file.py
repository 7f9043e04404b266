"""Study files: one TOML file with scenarios, labelled models and options."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import tomli_w

from asel.common import TomlFile, write_text
from asel.errors import InputError, warn
from asel.evaluation import RunFolder
from asel.models import suite_models
from asel.options import FIELDS, Settings
from asel.study._study_record import Study, recorded_split
from asel.task import Task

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


def write_study(
    folder: RunFolder, tasks: Sequence[Task], settings: Settings, new: Study, suites: Iterable[str] = ()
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
        "split": recorded_split(settings.split, tasks)
    }
    if options["split"] is False or (isinstance(options["split"], list) and settings.drop_unsolved):
        study["unwritten"]["the split"], options["split"] = "It was given as an object.", None
    if settings.groups not in (None, "folder"):
        study["groups"] = dict(old.get("groups", {}))
        for task in tasks:
            assert task.group_names is not None
            study["groups"] |= dict(zip(task.instances, task.group_names, strict=True))
        options["groups"] = study["groups"]
    folder.record["study"] = study

    content = {"format": _FORMAT, "scenarios": list(study["scenarios"].values())}
    if study["test"]:
        content["test"] = list(study["test"].values())[-1]
    content |= {"suite": list(study["suites"])} if study["suites"] else {}
    content |= {
        name: value for name, value in options.items() if value != FIELDS[name].default or name == "seed"
    }
    content |= {part: study[part] for part in ("models", "unwritten", "hashes") if study[part]}
    write_text(folder.path / STUDY_FILE, tomli_w.dumps(content))


def _located(text: str, study: Path) -> str:
    """A path is relative to the study file. If it is gone, the scenario is looked for there, and then by name."""
    for candidate in (study.parent / Path(text).expanduser(), study.parent / Path(text).name):
        if (candidate / "description.txt").exists() or candidate.is_file():
            return str(candidate)
    return Path(text).name if Path(text).is_absolute() else text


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
    content["scenarios"] = [_located(each, path) for each in content["scenarios"]]
    return content | {"test": _located(content["test"], path) if "test" in content else None}
