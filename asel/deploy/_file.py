"""The .asel file: a zip of a JSON manifest and NumPy arrays.

Only plain arrays load with numpy alone, so what the other kinds of storage need is imported where it is used.
"""

import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from asel.common import Option, check_limit, check_writable, reading, replacing
from asel.errors import AselError, InputError, MissingBackendError, describe_failure, warn
from asel.runtime import NotPlainError, Policy, Reader, UnknownPartError, Writer

Seal = dict[str, Any]
# The features that each step gives.
Provides = dict[str, list[str]]
Stored = tuple[Policy, dict[str, Any], Seal | None, Provides | None]
FORMAT = 2
_MANIFEST = "asel.json"


def _stored_form(policy: Policy) -> tuple[str, Any, dict[str, np.ndarray]]:
    """The fitted state if it is plain, else what is needed to refit, else a pickle."""
    bare = replace(policy, selector=None, training=None)
    with suppress(NotPlainError):
        writer = Writer()
        return "arrays", writer.write(bare), writer.arrays

    import cloudpickle

    from asel.deploy._recipe import RecipeWriter, recipe_of

    with suppress(NotPlainError):
        writer = RecipeWriter()
        return "refit", writer.write(recipe_of(policy)), writer.arrays
    return "pickle", {"array": "pickle"}, {"pickle": np.frombuffer(cloudpickle.dumps(bare), dtype=np.uint8)}


def _load_all_selectors() -> None:
    from asel.selectors import all_named

    all_named()


def _content(manifest: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Any:
    if manifest["format"] == 1:
        from asel.deploy._format1 import read_format_1

        return read_format_1(manifest["content"], arrays)
    if manifest["storage"] == "refit":
        from asel.deploy._recipe import RecipeReader

        return RecipeReader(arrays).read(manifest["content"])
    return Reader(arrays, _load_all_selectors).read(manifest["content"])


def _policy(path: Path, manifest: dict[str, Any]) -> Policy:
    with np.load(path, allow_pickle=False) as arrays:
        content = _content(manifest, arrays)
    if manifest["storage"] == "refit":
        from asel.deploy._recipe import refitted

        return refitted(path, *content)
    if manifest["storage"] == "pickle":
        from asel.deploy._seal import unpickled

        return unpickled(path, content.tobytes(), manifest)
    return content


def _is_selector(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()


def check_destination(path: Path) -> None:
    check_writable(path)
    if path.is_file() and path.stat().st_size and path.suffix != ".asel" and not _is_selector(path):
        raise InputError(
            f"{path} exists and is no saved selector. Choose another name, such as {path.stem}.asel."
        )


def write_policy(
    path: Path, policy: Policy, origin: dict[str, Any], seal: Seal | None, provides: Provides
) -> None:
    check_destination(path)
    storage, content, arrays = _stored_form(policy)
    if storage == "pickle":
        warn(f"{origin['model']} can be saved only as a pickle, so loading it takes {Option('trust', True)}.")
    manifest = {
        "format": FORMAT,
        "storage": storage,
        "origin": origin,
        "provides": provides,
        "content": content,
    }
    if storage == "pickle":
        from asel.deploy._seal import seal_of

        manifest["seal"] = seal or seal_of(policy)
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps(manifest))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _opened(path: Path, trust: bool) -> Stored:
    with zipfile.ZipFile(path) as archive:
        check_limit("bytes of a selector", sum(member.file_size for member in archive.infolist()), path)
        manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{path} has format {manifest['format']}, and this asel reads up to {FORMAT}. Upgrade asel."
        )
    if manifest["storage"] == "pickle" and not trust:
        raise InputError(
            f"{path} holds a pickle, which can run any code. If you trust it, give {Option('trust', True)}."
        )
    policy = _policy(path, manifest)
    # Shows up damage now, and not at the first real instance.
    policy.rank(np.full((1, len(policy.columns)), np.nan))
    origin = {**manifest["origin"], "storage": manifest["storage"]}
    return policy, origin, manifest.get("seal"), manifest.get("provides")


def read_policy(path: Path, trust: bool) -> Stored:
    with reading(path, "bytes of a selector"):
        try:
            return _opened(path, trust)
        except AselError:
            raise
        except UnknownPartError as error:
            raise InputError(f"{path} holds the part {error}, which this asel lacks. Upgrade asel.") from None
        except ModuleNotFoundError as error:
            raise MissingBackendError(
                f"{path} needs {error.name}. Install asel with all its dependencies."
            ) from None
        except Exception as error:
            raise InputError(
                f"{path} is not a whole selector saved by asel ({describe_failure(error)})."
            ) from None
