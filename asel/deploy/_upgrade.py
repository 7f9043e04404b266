"""Saved selectors of earlier formats, as they are today.

Format 1 named asel's classes and their attributes. Format 2 had parts, but stored a task as it was held in memory.
What needs more than numpy is in `_old_classes`, which is loaded only for such a file.
"""

import io
import pickle
import pkgutil
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module

import numpy as np

from asel.deploy._manifest import FORMAT, Manifest, Storage
from asel.runtime import Json, Policy

# Those whose classes a fitted selector can hold.
_PACKAGES = ("runtime", "task", "selectors", "learners", "tuning", "scenario")


def without_old_fields(manifest: Manifest) -> Json:
    """The content of a file of arrays. In format 2, a policy had two more fields, which were always empty."""
    if manifest.format != 2 or manifest.storage != Storage.ARRAYS:
        return manifest.content
    kept = {
        name: value
        for name, value in manifest.content["fields"].items()
        if name not in ("selector", "training")
    }
    return {**manifest.content, "fields": kept}


def old_content(manifest: Manifest, arrays: Mapping[str, np.ndarray]) -> Json:
    """For any file of format 1, and for one of format 2 that is refitted."""
    from asel.deploy._old_classes import Format2Reader, read_format_1, recipe_from_list

    if manifest.format == 1:
        content = read_format_1(manifest.content, arrays)
    else:
        content = Format2Reader(arrays).read(manifest.content)
    return recipe_from_list(*content) if manifest.storage == Storage.REFIT else content


def _moved(name: str) -> object:
    """One of asel's classes or functions, wherever it is now."""
    for package in _PACKAGES:
        folder = import_module(f"asel.{package}").__path__
        for found in pkgutil.walk_packages(folder, f"asel.{package}."):
            # A backend's server can be imported only beside its Java or R.
            if found.name.endswith("_server"):
                continue
            defined = getattr(import_module(found.name), name, None)
            if getattr(defined, "__module__", None) == found.name:
                return defined
    raise AttributeError(f"asel no longer has {name}")


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, version: int) -> None:
        super().__init__(io.BytesIO(content))
        self._version = version

    def find_class(self, module: str, name: str) -> object:
        # So that what was pickled beside numpy 2 also loads beside numpy 1.
        if np.__version__.startswith("1.") and module.startswith("numpy._core"):
            module = module.replace("_core", "core", 1)
        if not module.startswith("asel."):
            return super().find_class(module, name)

        if self._version < FORMAT:
            from asel.deploy._old_classes import stand_in

            changed = stand_in(name, self._version)
            if changed:
                return changed
        with suppress(ImportError, AttributeError):
            return super().find_class(module, name)
        return _moved(name)


def unpickled_policy(content: bytes, version: int) -> Policy:
    return _Unpickler(content, version).load()
