"""From a scenario's path or name to its folder."""

from pathlib import Path

from asel._files import PathLike, shipped
from asel.errors import InputError, unknown


def named_scenarios() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(shipped("scenarios").glob("*/description.txt"))}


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
    siblings = [str(file.parent) for file in path.parent.glob("*/description.txt")]
    raise unknown("scenario or folder", str(source), [*named, *siblings])
