"""Study files: one TOML file with scenarios, labelled models and options."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

import tomli_w

from asel.common import InputError, Settings, TomlFile, check_format, name_list, warn, write_text
from asel.scenario import is_scenario_name
from asel.study._sources import open_scenario

_FORMAT = 1
# The key in [hashes] of the scenario to test on, and that in [unwritten] of a split.
TEST_HASH = "test"
UNWRITTEN_SPLIT = "the split"

_DEFAULTS = {each.name: each.default for each in fields(Settings)}
_KINDS = {
    "format": int,
    "scenarios": list,
    "test": str,
    "suite": str | list,
    "models": dict,
    "hashes": dict,
    "unwritten": dict,
}


@dataclass(frozen=True)
class StudyFile:
    """What a study file says.

    Attributes:
        scenarios: Their folders or names.
        test: The scenario to score on, in place of folds.
        models: By label, the name that gives each.
        unwritten: What could not be written down, with the reason.
        hashes: Of each scenario's data, by its name.
    """

    scenarios: list[str]
    test: str | None
    suites: Sequence[str]
    settings: Settings
    models: dict[str, str]
    unwritten: dict[str, str]
    hashes: dict[str, str]


def write_study_file(path: Path, study: StudyFile) -> None:
    content: dict[str, object] = {"format": _FORMAT, "scenarios": study.scenarios}
    if study.test:
        content["test"] = study.test
    if study.suites:
        content["suite"] = study.suites
    for name, value in vars(study.settings).items():
        if value != _DEFAULTS[name] or name == "seed":
            content[name] = value
    for name, table in (("models", study.models), ("unwritten", study.unwritten), ("hashes", study.hashes)):
        if table:
            content[name] = table
    write_text(path, tomli_w.dumps(content))


def _is_scenario(path: Path) -> bool:
    return (path / "description.txt").exists() or path.is_file()


def _has_recorded_hash(source: str, file: TomlFile) -> bool:
    hashes = file.content.get("hashes")
    if hashes:
        with suppress(InputError):
            return open_scenario(source, file.content.get("cutoff")).data_hash in hashes.values()
    return False


def _located(text: str, key: str, file: TomlFile) -> str:
    """A folder relative to the study file, or a scenario's name. Elsewhere, only a recorded hash proves it the same."""
    path, home = Path(text).expanduser(), file.path.parent
    if _is_scenario(home / path):
        return str(home / path)
    if is_scenario_name(text) and not _is_scenario(path):
        return text

    candidates = [str(each) for each in (home / path.name, path, Path(path.name)) if _is_scenario(each)]
    if is_scenario_name(path.name):
        candidates.append(path.name)
    for candidate in candidates:
        if _has_recorded_hash(candidate, file):
            return candidate
    other = f" No hash in the file shows {candidates[0]} to be the same data." if candidates else ""
    raise file.error(key, f"there is no scenario at {home / path}.{other}")


def _models(file: TomlFile) -> dict[str, str]:
    models = file.content.get("models", {})
    # In TOML, an option at the end of the file falls into the last table.
    misplaced = "Options go above [models]."
    is_handwritten = "format" not in file.content
    for label, model in models.items():
        if label == "split" and is_handwritten:
            raise file.error(label, misplaced)
        if not isinstance(model, str):
            hint = misplaced if label in _DEFAULTS else "A label with a dot needs quotes too."
            raise file.error(label, f"the model {label} must be a name in quotes. {hint}")
    return models


def _settings(file: TomlFile) -> Settings:
    options = {name: value for name, value in file.content.items() if name in _DEFAULTS}
    if isinstance(options.get("groups"), str) and options["groups"] != "folder":
        options["groups"] = str(file.path.parent / options["groups"])
    # One by one, so that an error can name its line.
    for name, value in options.items():
        try:
            Settings(**{name: value})
        except InputError as error:
            raise file.error(name, str(error)) from None
    if "impute" not in options:
        options["impute"] = "all"
        warn(
            f"{file.path} does not name impute, so it follows the 2014 protocol, which lets test rows into training. "
            'For a new study, add impute = "train".'
        )
    return Settings(**options)


def read_study_file(path: Path) -> StudyFile:
    """With its scenarios located."""
    file = TomlFile(path)
    content = file.content
    # First, since a newer format may have keys that are unknown here.
    if isinstance(content.get("format"), int):
        check_format(path, content["format"], _FORMAT)
    file.check_keys(content, _KINDS | dict.fromkeys(_DEFAULTS, object))
    scenarios = content.get("scenarios")
    if not scenarios or not all(isinstance(each, str) for each in scenarios):
        raise file.error(
            "scenarios", 'scenarios must list folders or names, as in scenarios = ["SAT11-HAND"].'
        )
    return StudyFile(
        models=_models(file),
        settings=_settings(file),
        scenarios=[_located(each, "scenarios", file) for each in scenarios],
        test=_located(content["test"], "test", file) if "test" in content else None,
        suites=name_list(content.get("suite")) or (),
        unwritten=content.get("unwritten", {}),
        hashes=content.get("hashes", {}),
    )
