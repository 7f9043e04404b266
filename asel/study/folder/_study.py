"""The study file that a run leaves in its folder, so that it can be repeated."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from asel.common import InputError, Settings, file_hash, warn
from asel.models import ModelLike, resolve, suite_models, written_down
from asel.scenario import Scenario
from asel.study._record import RunRecord, Study, WrittenFile
from asel.study._sources import Opened
from asel.study._study_file import TEST_HASH, UNWRITTEN_SPLIT, StudyFile, write_study_file
from asel.study.folder._folder import RunFolder
from asel.task import Experiment

_STUDY_FILE = "study.toml"


def _location(opened: Opened, folder: Path) -> str:
    """A scenario that was passed as an object is copied into the run folder."""
    source, scenario = opened
    if not isinstance(source, Scenario):
        is_path = Path(source, "description.txt").exists() or Path(source).is_file()
        return str(Path(source).absolute()) if is_path else str(source)
    copy = Path("scenarios", scenario.data_hash, scenario.name)
    if not (folder / copy).exists():
        with warnings.catch_warnings(action="ignore"):
            scenario.write(folder / copy)
    return copy.as_posix()


def study_of(
    folder: Path,
    sources: Sequence[Opened],
    models: Mapping[str, ModelLike],
    test: Opened | None = None,
    suites: Sequence[str] = (),
) -> Study:
    """Of one run. `models` are those that no suite gave."""
    scenarios, hashes, names, unwritten = {}, {}, {}, {}
    test_location = None
    for opened in [*sources, test] if test else sources:
        scenario = opened.scenario
        try:
            location = _location(opened, folder)
        except InputError as error:
            unwritten[f"the scenario {scenario.name}"] = str(error)
            continue
        if opened is test:
            test_location = location
            hashes[TEST_HASH] = scenario.data_hash
        else:
            scenarios[scenario.name] = location
            hashes[scenario.name] = scenario.data_hash

    for label, model in models.items():
        name, why_not = (model, None) if isinstance(model, str) else written_down(resolve(model))
        if why_not:
            unwritten[label] = f"{name}: {why_not}"
        else:
            names[label] = name
    return Study(scenarios, test_location, hashes, names, unwritten, list(suites))


def _joined(record: RunRecord, new: Study) -> Study:
    old = record.study
    models = {label: name for label, name in (old.models | new.models).items() if label not in new.unwritten}
    unwritten = {what: why for what, why in (old.unwritten | new.unwritten).items() if what not in new.models}
    suites = list(dict.fromkeys([*old.suites, *new.suites]))

    in_suites = set(chain.from_iterable(map(suite_models, suites)))
    for label in record.models:
        if label not in models and label not in in_suites:
            unwritten.setdefault(label, "It was run by an earlier release, or scored from a file.")
    return Study(
        scenarios=old.scenarios | new.scenarios,
        test=new.test or old.test,
        hashes=old.hashes | new.hashes,
        models=models,
        unwritten=unwritten,
        suites=suites,
        groups=old.groups,
    )


def _with_split(
    study: Study, settings: Settings, experiments: Sequence[Experiment]
) -> tuple[Study, Settings]:
    """A splitter is written as the rows that it gave, which fit one whole scenario only."""
    if settings.split is None or isinstance(settings.split, str):
        return study, settings
    if len(experiments) > 1 or settings.drop_unsolved:
        unwritten = study.unwritten | {UNWRITTEN_SPLIT: "It was given as an object."}
        return replace(study, unwritten=unwritten), replace(settings, split=None)
    pairs = [[split.train.tolist(), split.test.tolist()] for split in experiments[0].splits]
    return study, replace(settings, split=pairs)


def _with_groups(
    study: Study, settings: Settings, experiments: Sequence[Experiment]
) -> tuple[Study, Settings]:
    """The user's groups are written out, since their file may change or move."""
    if settings.groups in (None, "folder"):
        return study, settings
    groups = dict(study.groups)
    for experiment in experiments:
        assert experiment.group_names is not None
        groups.update(zip(experiment.task.instances, experiment.group_names, strict=True))
    return replace(study, groups=groups), replace(settings, groups=groups)


def _last_name(record: RunRecord) -> str:
    # A name from run.json must not lead out of the folder.
    return Path(record.study_file.name).name if record.study_file else _STUDY_FILE


def _free_place(folder: RunFolder) -> Path:
    """The first name that is free, or whose file is still as asel wrote it."""
    written = folder.record.study_file
    for number in count(1):
        path = folder.path / (_STUDY_FILE if number == 1 else f"study-{number}.toml")
        if not path.exists() or (written and file_hash(path) == written.hash):
            break
    if path.name != _last_name(folder.record):
        warn(f"{folder.path / _STUDY_FILE} is left as it is. The study file of this run is {path.name}.")
    return path


def write_study(folder: RunFolder, experiments: Sequence[Experiment], settings: Settings, new: Study) -> None:
    """It covers all that the folder holds, from earlier runs too."""
    study = _joined(folder.record, new)
    study, settings = _with_split(study, settings, experiments)
    study, settings = _with_groups(study, settings, experiments)
    file = StudyFile(
        scenarios=list(study.scenarios.values()),
        test=study.test,
        suites=study.suites,
        settings=settings,
        models=study.models,
        unwritten=study.unwritten,
        hashes=study.hashes,
    )
    path = _free_place(folder)
    write_study_file(path, file)
    folder.note_study(study, WrittenFile(path.name, file_hash(path)))


def study_text(folder: Path, record: RunRecord) -> str | None:
    """The folder's study file, if it has one."""
    path = folder / _last_name(record)
    return path.read_text(encoding="utf-8") if path.exists() else None
