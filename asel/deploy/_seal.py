"""Whether the user's code still decides as it did when a selector was saved."""

from pathlib import Path

import numpy as np

from asel.common import InputError, listing, warn
from asel.deploy._manifest import Seal
from asel.models import changed_modules, source_hashes
from asel.runtime import Policy
from asel.selectors import Trained

_ROWS_CHECKED = 200


def _picks(policy: Policy, rows: list[list[float]]) -> np.ndarray:
    return policy.rank(np.array(rows))[:, 0] if rows else np.array([], dtype=int)


def seal_of(policy: Policy) -> Seal:
    rows = []
    if isinstance(policy, Trained):
        count = len(policy.training.instances)
        evenly_spread = np.linspace(0, count - 1, min(count, _ROWS_CHECKED)).astype(int)
        rows = policy.features_of(policy.training, evenly_spread).tolist()
    return Seal(source_hashes(policy.rule), rows, _picks(policy, rows).tolist())


def check_seal(path: Path, policy: Policy, seal: Seal) -> None:
    changed = changed_modules(seal.modules)
    picks_now = _picks(policy, seal.rows)
    differing = int((picks_now != seal.picks).sum())
    picks = f"{differing} of {len(seal.picks)} checked picks have changed"

    if changed and differing:
        raise InputError(
            f"{listing(changed)} has changed since {path} was saved, and {picks}. Restore the code, or fit again."
        )
    if changed:
        warn(f"{listing(changed)} has changed since {path} was saved. Its picks may differ, though {picks}.")
        return
    picks_at_random = (picks_now != _picks(policy, seal.rows)).any()
    if differing and not picks_at_random:
        raise InputError(
            f"{path} does not pick as it did when it was saved: {picks}. "
            "Install the versions that its asel.json lists, or fit again."
        )
