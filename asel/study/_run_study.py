"""`asel.run_study`."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from asel.common import (
    InputError,
    PathLike,
    Scheduler,
    Settings,
    check_switches,
    listing,
    warn,
)
from asel.models import ModelLike
from asel.study._benchmark import benchmark
from asel.study._results import Results
from asel.study._sources import open_scenario
from asel.study._study_file import read_study


def _check_hashes(path: Path, study: Mapping[str, Any]) -> None:
    hashes = study.get("hashes", {})
    sources = filter(None, [*study["scenarios"], study["test"]]) if hashes else ()
    found = {}
    for source in sources:
        scenario = open_scenario(source, study.get("cutoff"))
        found["test" if source is study["test"] else scenario.name] = (source, scenario.data_hash)
    # A folder that was renamed must still hold the data of the name that is gone.
    gone = {name: value for name, value in hashes.items() if name not in found}
    for name, (source, data_hash) in found.items():
        expected = {name: hashes[name]} if name in hashes else gone
        if expected and data_hash not in expected.values():
            raise InputError(
                f"The data of {name} in {source} differs from that of {path}. To run on it all the same, "
                f"remove the line of {listing(expected)} under [hashes]."
            )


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
    study = read_study(path)
    # So that the user's modules are found beside the file, as they are in the working directory.
    if str(path.parent.absolute()) not in sys.path:
        sys.path.append(str(path.parent.absolute()))
    given = {**study.get("models", {}), **(models or {})}
    for label, reason in study.get("unwritten", {}).items():
        if label == "the split" or not (given or study.get("suite")):
            raise InputError(
                f"{path} cannot be run without {label}, which could not be written down. {reason}"
            )
        if label not in given:
            warn(f"{label} is left out, since it could not be written down. {reason}")
    _check_hashes(path, study)
    keywords = {
        name: value for name, value in study.items() if name in vars(Settings()) or name in ("suite", "test")
    }
    return benchmark(
        study["scenarios"],
        given,
        out=out,
        redo=redo,
        raw_names=raw_names,
        **keywords,
        jobs=jobs,
        scheduler=scheduler,
        timeout=timeout,
    )
