"""The versions of the software that a model's numbers depend on."""

import platform
from functools import cache
from importlib import metadata

from asel.common import __version__
from asel.learners import Adapter
from asel.selectors._base import Selector, all_parts

_PACKAGES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "optuna")


@cache
def _python_versions() -> dict[str, str]:
    python = ".".join(platform.python_version_tuple()[:2])
    return {"asel": __version__, "python": python, **{name: metadata.version(name) for name in _PACKAGES}}


def versions(*models: Selector) -> dict[str, str]:
    found = dict(_python_versions())
    for model in models:
        for part in all_parts(model):
            if isinstance(part, Adapter):
                found |= part.versions()
    return found


def version_changes(before: dict[str, str], now: dict[str, str]) -> list[str]:
    changes = []
    for name, version in now.items():
        if name in before and before[name] != version:
            changes.append(f"{name} {before[name]}, not {version}")
    return changes
