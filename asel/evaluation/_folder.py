"""An output folder with one writer, and a JSON record of what it holds."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from asel._files import open_text, write_text, writing
from asel.errors import InputError, listing
from asel.evaluation._versions import version_changes

RECORD = "run.json"
FORMAT = 1


def read_record(folder: Path) -> dict[str, Any]:
    path = folder / RECORD
    if not path.exists():
        raise InputError(f"{folder} holds no results: there is no {RECORD}.")
    with open_text(path) as stream:
        try:
            record = json.load(stream)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    expected = {"format": int, "settings": dict, "scenarios": dict, "models": dict, "versions": dict}
    if isinstance(record, dict) and isinstance(record.get("format"), int) and record["format"] > FORMAT:
        raise InputError(
            f"{path} has format {record['format']}, and this asel reads up to {FORMAT}. Upgrade asel."
        )
    if not isinstance(record, dict) or any(
        not isinstance(record.get(k), kind) for k, kind in expected.items()
    ):
        raise InputError(f"{path} was not written by asel.")
    return record


def write_record(folder: Path, record: dict[str, Any]) -> None:
    write_text(folder / RECORD, json.dumps(record, indent=2, ensure_ascii=False) + "\n")


def _differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    if old.get("kind") != new["kind"]:
        return [f"it was made by `asel {old.get('kind')}`"]
    settings = old["settings"]
    if changed := [name for name, value in new["settings"].items() if settings.get(name) != value]:
        return [f"it has {name}={settings.get(name)!r}, not {new['settings'][name]!r}" for name in changed]
    return [
        *(f"it was made with {change}" for change in version_changes(old["versions"], new["versions"])),
        *(
            f"the data of {name} has changed"
            for name, scenario in new["scenarios"].items()
            if old["scenarios"].get(name, scenario) != scenario
        ),
        *(
            f"its {name} is a different model"
            for name, fingerprint in new["models"].items()
            if old["models"].get(name, fingerprint) != fingerprint
        ),
    ]


@contextmanager
def claimed(folder: Path, record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Lock a folder that is new or holds the same experiment, and yield the record of old and new together."""
    record = json.loads(json.dumps({"format": FORMAT, **record}))
    lock = filelock.FileLock(folder / ".lock")
    with writing(folder):
        if not (folder / RECORD).exists() and (found := sorted(folder.glob("*.csv"))):
            raise InputError(f"{folder} already holds {found[0].name}. Choose another folder for --out.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise InputError(
                f"Another run is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    try:
        if (folder / RECORD).exists():
            old = read_record(folder)
            if differences := _differences(old, record):
                raise InputError(
                    f"{folder} holds another run: {listing(differences)}. Choose another folder."
                )
            record = (
                old | record | {key: old[key] | record[key] for key in ("scenarios", "models", "versions")}
            )
        for leftover in [*folder.glob(".*.partial"), *folder.glob("work/.*.partial")]:
            leftover.unlink()
        write_record(folder, {**record, "finished": False})
        yield record
    finally:
        lock.release()
