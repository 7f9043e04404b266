"""run.json: what a folder's results were made from."""

import json
from pathlib import Path
from typing import Any

from asel.common import InputError, open_text, write_text
from asel.models import name_hash

RECORD = "run.json"
FORMAT = 3
_PARTS = {"format": int, "kind": str, "settings": dict, "scenarios": dict, "models": dict, "versions": dict}
_BASELINES = ("vbs", "sbs-count", "sbs-par10", "sbs-successes", "sbs-mean")


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """A model was one hash then. For asel's own models it is that of the name, which gives the baselines away."""
    models, roles = {}, {}
    for label, digest in record["models"].items():
        is_comparable = digest in (name_hash(label), "scored picks")
        models[label] = {"definition": {"the parameters": digest} if is_comparable else {}, "inputs": {}}
        for name in _BASELINES:
            if digest == name_hash(name) or (is_comparable and label.lower() == name):
                roles[label] = name[:3]
    return {**record, "models": models, "roles": roles}


def read_record(folder: Path) -> dict[str, Any]:
    path = folder / RECORD
    if not path.exists():
        raise InputError(f"{folder} holds no results: there is no {RECORD}.")
    with open_text(path) as stream:
        try:
            record = json.load(stream)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    record = record if isinstance(record, dict) else {}
    if isinstance(record.get("format"), int) and record["format"] > FORMAT:
        raise InputError(
            f"{path} has format {record['format']}, and this asel reads up to {FORMAT}. Upgrade asel."
        )
    is_whole = all(isinstance(record.get(name), kind) for name, kind in _PARTS.items())
    if is_whole and record["format"] == 1:
        record = _from_format_1(record)
    if not is_whole or not isinstance(record.get("roles"), dict):
        raise InputError(f"{path} was not written by asel.")
    if record["format"] < 3:
        # These measured a model that could run several algorithms against a virtual best with free features.
        record["earlier_mcp"] = [[name, label] for name in record["scenarios"] for label in record["models"]]
    return record


def write_record(folder: Path, record: dict[str, Any]) -> None:
    text = json.dumps({**record, "format": FORMAT}, indent=2, ensure_ascii=False)
    write_text(folder / RECORD, text + "\n")
