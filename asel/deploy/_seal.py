"""A pickle names the user's classes and does not hold them. Its seal shows whether they have changed since."""

import io
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

from asel.deploy._file import Seal
from asel.deploy._format1 import Format1Unpickler
from asel.deploy._unpickler import Unpickler
from asel.errors import InputError, describe_failure, listing, warn
from asel.models import source_hashes
from asel.runtime import Policy

_ROWS_CHECKED = 200


def seal_of(policy: Policy) -> Seal:
    """Hashes of the user's modules, and the picks for some training rows."""
    rows, picks = [], []
    if policy.training is not None:
        count = len(policy.training.instances)
        chosen = np.linspace(0, count - 1, min(count, _ROWS_CHECKED)).astype(int)
        raw = policy.features_of(policy.training, chosen)
        rows, picks = raw.tolist(), policy.rank(raw)[:, 0].tolist()
    return {"modules": source_hashes(policy.rule), "rows": rows, "picks": picks}


def _loaded(path: Path, unpickler: pickle.Unpickler) -> Any:
    """The user's modules are also looked for in the working directory and beside the file."""
    for folder in (Path.cwd(), path.absolute().parent):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
    try:
        return unpickler.load()
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path} needs the module {error.name}. Put it beside the file or in the working directory, or install it."
        ) from None
    except (AttributeError, ImportError, SyntaxError) as error:
        raise InputError(
            f"{path} needs its code as it was when it was saved: {describe_failure(error)}"
        ) from None


def _changed_picks(policy: Policy, seal: Seal) -> int:
    if not seal["picks"]:
        return 0
    return int((_picks_now(policy, seal) != seal["picks"]).sum())


def _picks_now(policy: Policy, seal: Seal) -> np.ndarray:
    return policy.rank(np.array(seal["rows"]))[:, 0]


def _picks_at_random(policy: Policy, seal: Seal) -> bool:
    return bool((_picks_now(policy, seal) != _picks_now(policy, seal)).any())


def _check_seal(path: Path, policy: Policy, seal: Seal) -> None:
    now = source_hashes(policy.rule)
    changed = [name for name, digest in seal["modules"].items() if now.get(name) != digest]
    differing = _changed_picks(policy, seal)
    picks = f"{differing} of {len(seal['picks'])} checked picks have changed"
    if changed and differing:
        raise InputError(
            f"{listing(changed)} has changed since {path} was saved, and {picks}. Restore the code, or fit again."
        )
    if changed:
        warn(f"{listing(changed)} has changed since {path} was saved. Its picks may differ, though {picks}.")
    elif differing and not _picks_at_random(policy, seal):
        raise InputError(
            f"{path} does not pick as it did when it was saved: {picks}. "
            "Install the versions that its asel.json lists, or fit again."
        )


def unpickled(path: Path, content: bytes, manifest: dict[str, Any]) -> Policy:
    unpickler = Format1Unpickler if manifest["format"] == 1 else Unpickler
    policy = _loaded(path, unpickler(io.BytesIO(content)))
    if manifest.get("seal"):
        _check_seal(path, policy, manifest["seal"])
    return policy
