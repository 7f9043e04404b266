"""`asel.run_study`."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from asel.common import (
    InputError,
    PathLike,
    Scheduler,
    check_switches,
    listing,
    warn,
)
from asel.models import ModelLike
from asel.study._benchmark import benchmark
from asel.study._results import Results
from asel.study._sources import open_scenario
from asel.study._study_file import TEST_HASH, UNWRITTEN_SPLIT, StudyFile, read_study_file


def _check_hashes(path: Path, study: StudyFile) -> None:
    if not study.hashes:
        return
    found = {}
    for source in study.scenarios:
        scenario = open_scenario(source, study.settings.cutoff)
        found[scenario.name] = (source, scenario.data_hash)
    if study.test:
        found[TEST_HASH] = (study.test, open_scenario(study.test, study.settings.cutoff).data_hash)

    # A folder that was renamed must still hold the data of the name that is gone.
    gone = {name: value for name, value in study.hashes.items() if name not in found}
    for name, (source, data_hash) in found.items():
        expected = {name: study.hashes[name]} if name in study.hashes else gone
        if expected and data_hash not in expected.values():
            raise InputError(
                f"The data of {name} in {source} differs from that of {path}. To run on it all the same, "
                f"remove the line of {listing(expected)} under [hashes]."
            )


def _check_unwritten(path: Path, study: StudyFile, models: Mapping[str, ModelLike]) -> None:
    has_nothing_to_run = not models and not study.suites
    for what, reason in study.unwritten.items():
        if what == UNWRITTEN_SPLIT or has_nothing_to_run:
            raise InputError(
                f"{path} cannot be run without {what}, which could not be written down. {reason}"
            )
        if what not in models:
            warn(f"{what} is left out, since it could not be written down. {reason}")


def run_study(
    path: PathLike,
    *,
    out: PathLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    redo: str | Iterable[str] = (),
    raw_names: bool = False,
    jobs: int = 1,
    scheduler: Scheduler = None,
    timeout: float | None = None,
) -> Results:
    """Run what a study file describes. Every run folder holds the one that repeats it.

    Args:
        path: The TOML file.
        out: A folder for the results.
        models: More models by label, such as those that could not be written down.
        redo: The models whose results in `out` are to be replaced.
        raw_names: In CSV files, put no apostrophe before names that look like formulas.

    As for `benchmark`: jobs, scheduler, timeout.

    Returns:
        `Results`.

    Example:
        >>> first = asel.benchmark("sparse-solvers", "py.regr.lm", out="run")
        >>> asel.run_study("run/study.toml").predictions.equals(first.predictions)
        True
    """
    check_switches(raw_names=raw_names)
    path = Path(path)
    study = read_study_file(path)
    # So that the user's modules are found beside the file, as they are in the working directory.
    home = str(path.parent.absolute())
    if home not in sys.path:
        sys.path.append(home)
    given = {**study.models, **(models or {})}
    _check_unwritten(path, study, given)
    _check_hashes(path, study)
    return benchmark(
        study.scenarios,
        given,
        suite=study.suites,
        test=study.test,
        out=out,
        redo=redo,
        raw_names=raw_names,
        jobs=jobs,
        scheduler=scheduler,
        timeout=timeout,
        **vars(study.settings),
    )
