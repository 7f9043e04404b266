"""Whether the user's code still decides as it did when a selector was saved."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from asel.common import InputError, listing, warn
from asel.deploy._manifest import Seal
from asel.models import changed_modules, source_hashes
from asel.runtime import Json, Policy
from asel.selectors import Trained

_ROWS_CHECKED = 200
# Another machine may round a computed time differently.
_TIME_TOLERANCE = 1e-6
_Ask = Callable[[Policy, list[list[float]]], list[Json]]


def _picks(policy: Policy, rows: list[list[float]]) -> list[int]:
    return policy.rank(np.array(rows))[:, 0].tolist() if rows else []


def _schedules(policy: Policy, rows: list[list[float]]) -> list[Json]:
    if not rows:
        return []
    decision = policy.decide(np.array(rows), range(len(rows)))
    return decision.what_runs.as_lists(policy.algorithms)


def _is_same(first: Json, second: Json) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_is_same, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=_TIME_TOLERANCE)
    return bool(first == second)


def _count_changed(before: list[Json], now: list[Json]) -> int:
    return sum(not _is_same(old, new) for old, new in zip(before, now, strict=True))


def seal_of(policy: Policy) -> Seal:
    rows = []
    if isinstance(policy, Trained):
        count = len(policy.training.instances)
        evenly_spread = np.linspace(0, count - 1, min(count, _ROWS_CHECKED)).astype(int)
        rows = policy.features_of(policy.training, evenly_spread).tolist()
    return Seal(source_hashes(policy.rule), rows, _picks(policy, rows), _schedules(policy, rows))


def check_seal(path: Path, policy: Policy, seal: Seal) -> None:
    changed = changed_modules(seal.modules)
    checks: list[tuple[str, list[Json] | None, _Ask]] = [
        ("picks", seal.picks, _picks),
        ("schedules", seal.schedules, _schedules),
    ]
    for what, sealed, ask in checks:
        if sealed is None:
            continue
        now = ask(policy, seal.rows)
        differing = _count_changed(sealed, now)
        if not differing:
            continue
        finding = f"{differing} of {len(sealed)} checked {what} have changed"
        if changed:
            raise InputError(
                f"{listing(changed)} has changed since {path} was saved, and {finding}. Restore the code, or fit again."
            )
        is_random = _count_changed(now, ask(policy, seal.rows)) > 0
        if not is_random:
            raise InputError(
                f"{path} does not pick as it did when it was saved: {finding}. "
                "Install the versions that its asel.json lists, or fit again."
            )
    if changed:
        warn(
            f"{listing(changed)} has changed since {path} was saved. "
            f"Its picks may differ, though 0 of {len(seal.picks)} checked picks have changed."
        )
