"""The .asel file: a zip of a JSON manifest and NumPy arrays.

Only plain arrays load with numpy alone, so what the other kinds of storage need is imported where it is used.
"""

import json
import sys
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asel.common import (
    AselError,
    InputError,
    MissingBackendError,
    Option,
    check_format,
    check_limit,
    check_writable,
    describe_failure,
    reading,
    replacing,
    warn,
)
from asel.deploy._manifest import FORMAT, Manifest, Provides, Seal, Storage
from asel.deploy._upgrade import old_content, unpickled_policy, without_old_fields
from asel.runtime import Json, NotPlainError, Policy, Reader, UnknownPartError, Writer

_MANIFEST = "asel.json"
# Unpacking takes 5 ms a megabyte at every start of `asel solve`, so it is left to files where it saves real room.
_PACKED_FROM_BYTES = 10_000_000


class Saved(NamedTuple):
    policy: Policy
    origin: dict[str, Json]
    seal: Seal | None
    provides: Provides


class _StoredForm(NamedTuple):
    storage: Storage
    content: Json
    arrays: dict[str, np.ndarray]
    needs_users_code: bool
    why_pickled: str = ""


def _stored_form(policy: Policy) -> _StoredForm:
    """The fitted state if it is plain, else what is needed to refit, else a pickle."""
    without_training = Policy(**{each.name: getattr(policy, each.name) for each in fields(Policy)})
    try:
        writer = Writer()
        content = writer.write(without_training)
        return _StoredForm(Storage.ARRAYS, content, writer.arrays, bool(writer.modules))
    except NotPlainError as error:
        why_pickled = str(error)

    import cloudpickle

    from asel.deploy._recipe import RecipeWriter, recipe_of

    with suppress(NotPlainError):
        writer = RecipeWriter()
        content = writer.write(recipe_of(policy))
        return _StoredForm(Storage.REFIT, content, writer.arrays, False)

    pickled = np.frombuffer(cloudpickle.dumps(without_training), dtype=np.uint8)
    return _StoredForm(Storage.PICKLE, {"array": "pickle"}, {"pickle": pickled}, True, why_pickled)


def _is_selector(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()


def check_destination(path: Path) -> None:
    check_writable(path)
    if path.is_file() and path.stat().st_size and not _is_selector(path):
        raise InputError(f"{path} exists and is no saved selector. Choose another name, or delete it.")


def write_selector(path: Path, saved: Saved) -> None:
    check_destination(path)
    form = _stored_form(saved.policy)
    manifest = Manifest(form.storage, saved.origin, form.content, saved.provides)
    if form.storage == Storage.PICKLE:
        warn(
            f"{saved.origin['model']} can be saved only as a pickle, so loading it takes {Option('trust', True)}. "
            f"Its {form.why_pickled}."
        )
    if form.needs_users_code:
        from asel.deploy._seal import seal_of

        manifest = replace(manifest, seal=saved.seal or seal_of(saved.policy))

    size = sum(array.nbytes for array in form.arrays.values())
    packing = zipfile.ZIP_DEFLATED if size >= _PACKED_FROM_BYTES else zipfile.ZIP_STORED
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", packing, compresslevel=1) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps(asdict(manifest)))
        for name, array in form.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _read_manifest(path: Path) -> Manifest:
    with zipfile.ZipFile(path) as archive:
        check_limit("bytes of a selector", sum(member.file_size for member in archive.infolist()), path)
        stored = json.loads(archive.read(_MANIFEST))
    check_format(path, stored["format"], FORMAT)
    return Manifest.from_json(stored)


def _look_near(path: Path) -> None:
    """The user's modules may be in the working directory, or beside the file."""
    for folder in (Path.cwd(), path.absolute().parent):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))


def _define_parts(path: Path, trust: bool, users_module: str) -> None:
    """Load the code of a part that is not known yet."""
    if not users_module:
        from asel.selectors import all_named

        all_named()
    elif trust:
        _look_near(path)
        import_module(users_module)
    elif users_module not in sys.modules:
        raise InputError(
            f"{path} needs code from the module {users_module}. "
            f"Import that first or, if you trust it, give {Option('trust', True)}."
        )


def _content(path: Path, manifest: Manifest, arrays: Mapping[str, np.ndarray], trust: bool) -> Json:
    if manifest.format == 1 or (manifest.format == 2 and manifest.storage == Storage.REFIT):
        return old_content(manifest, arrays)
    if manifest.storage == Storage.REFIT:
        from asel.deploy._recipe import RecipeReader

        return RecipeReader(arrays).read(manifest.content)
    return Reader(arrays, partial(_define_parts, path, trust)).read(without_old_fields(manifest))


def _policy(path: Path, manifest: Manifest, trust: bool) -> Policy:
    with np.load(path, allow_pickle=False) as arrays:
        content = _content(path, manifest, arrays, trust)
    if manifest.storage == Storage.ARRAYS:
        return content
    if manifest.storage == Storage.REFIT:
        return content.refitted(path)

    if not trust:
        raise InputError(
            f"{path} holds a pickle, which can run any code. If you trust it, give {Option('trust', True)}."
        )
    _look_near(path)
    try:
        return unpickled_policy(content.tobytes(), manifest.format)
    except (AttributeError, SyntaxError) as error:
        raise InputError(
            f"{path} needs its code as it was when it was saved: {describe_failure(error)}"
        ) from None


def _opened(path: Path, manifest: Manifest, trust: bool) -> Saved:
    policy = _policy(path, manifest, trust)
    if manifest.seal:
        from asel.deploy._seal import check_seal

        check_seal(path, policy, manifest.seal)
    # Shows up damage now, and not at the first real instance.
    policy.rank(np.full((1, len(policy.columns)), np.nan))
    origin = {**manifest.origin, "storage": manifest.storage.value}
    return Saved(policy, origin, manifest.seal, manifest.provides)


def _missing_module(path: Path, manifest: Manifest | None, name: str | None) -> AselError:
    if manifest and (manifest.seal or manifest.storage == Storage.PICKLE):
        return InputError(
            f"{path} needs the module {name}. Put it beside the file or in the working directory, or install it."
        )
    return MissingBackendError(f"{path} needs {name}. Install asel with all its dependencies.")


def read_selector(path: Path, trust: bool) -> Saved:
    manifest = None
    with reading(path, "bytes of a selector"):
        try:
            manifest = _read_manifest(path)
            return _opened(path, manifest, trust)
        except AselError:
            raise
        except UnknownPartError as error:
            advice = "Restore your code." if manifest and manifest.seal else "Upgrade asel."
            raise InputError(f"{path} holds the part {error}, which is not defined here. {advice}") from None
        except ModuleNotFoundError as error:
            raise _missing_module(path, manifest, error.name) from None
        except Exception as error:
            raise InputError(
                f"{path} is not a whole selector saved by asel ({describe_failure(error)})."
            ) from None
