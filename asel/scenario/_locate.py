"""From a scenario's path or name to its folder."""

import csv
from functools import cache
from pathlib import Path

from asel.common import InputError, PathLike, cache_folder, shipped, unknown

ASLIB_COMMIT = "551b22beef8df17de59286b4822ef720e0aa4d6f"


@cache
def catalogue() -> dict[str, list[dict[str, str]]]:
    """Each ASlib scenario's files, with their sizes and checksums."""
    by_scenario: dict[str, list[dict[str, str]]] = {}
    for entry in csv.DictReader(
        (shipped("scenarios") / "aslib.csv").read_text(encoding="utf-8").splitlines()
    ):
        by_scenario.setdefault(entry["scenario"], []).append(entry)
    return by_scenario


def download_folder() -> Path:
    return cache_folder() / f"aslib-{ASLIB_COMMIT[:7]}"


def named_scenarios() -> dict[str, Path]:
    found = (
        path
        for root in (download_folder(), shipped("scenarios"))
        for path in root.glob("[!.]*/description.txt")
    )
    return {path.parent.name: path.parent for path in found}


def locate(source: PathLike) -> Path:
    path, named = Path(source).expanduser(), named_scenarios()
    by_lower = {name.lower(): folder for name, folder in named.items()}
    name = str(source).lower()
    # A results folder named after a scenario must not hide it.
    if name in by_lower and not (path / "description.txt").exists():
        return by_lower[name]
    if path.is_dir():
        return path
    if path.exists():
        raise InputError(f"{path} is a file. A scenario is the folder that holds description.txt.")
    if known := next((each for each in catalogue() if each.lower() == name), None):
        raise InputError(f"{known} is not downloaded yet. Run `asel fetch {known}`.")
    siblings = [str(file.parent) for file in path.parent.glob("*/description.txt")]
    raise unknown("scenario or folder", str(source), [*named, *siblings, *catalogue()])


def is_scenario_name(text: str) -> bool:
    """Whether it names a bundled scenario or one of ASlib's."""
    return text.lower() in map(str.lower, [*named_scenarios(), *catalogue()])
