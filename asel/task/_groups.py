"""Groups: families of instances that stay on one side of every split."""

import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from asel.common import DEFAULT_ENCODING, InputError, PathLike, Reading, listing
from asel.importing import read_sheet
from asel.scenario import folder_of


def _from_file(path: PathLike, encoding: str) -> Mapping[str, object]:
    sheet = read_sheet(path, Reading(encoding=encoding))
    family = sheet.find(["group", "family"])
    ids = sheet.id_column(others=[family])
    others = [name for name in sheet.columns if name != ids]
    if family is None and len(others) != 1:
        raise InputError(f"{path} needs a column of instance ids and one called group.")
    return dict(zip(sheet.unique_names(ids), sheet.names(family or others[0]), strict=True))


def _from_folders(instances: Sequence[str]) -> Mapping[str, object]:
    folders = {instance: folder_of(instance) for instance in instances}
    if len(set(folders.values())) < 2:
        raise InputError(
            "The instance ids name fewer than two folders, so they give no groups. Give a table of them."
        )
    return folders


def by_instance(groups: Iterable[object], instances: Sequence[str]) -> Mapping[str, object]:
    """From a group per instance, in their order."""
    listed = list(groups)
    if len(listed) != len(instances):
        raise InputError(f"groups has {len(listed)} entries, and there are {len(instances)} instances.")
    return dict(zip(instances, listed, strict=True))


def group_names(
    groups: PathLike | Mapping[str, object] | Iterable[object],
    instances: Sequence[str],
    encoding: str = DEFAULT_ENCODING,
) -> np.ndarray:
    """Each instance's group, from a table's path, the word "folder", a mapping from ids, or a group per instance."""
    if isinstance(groups, str) and groups == "folder":
        known = _from_folders(instances)
    elif isinstance(groups, str | os.PathLike):
        known = _from_file(groups, encoding)
    elif isinstance(groups, Mapping):
        known = groups
    else:
        known = by_instance(groups, instances)

    absent = [instance for instance in instances if instance not in known]
    if absent:
        raise InputError(f"These instances have no group: {listing(absent)}.")
    return np.array([str(known[instance]) for instance in instances], dtype=object)


def group_numbers(names: np.ndarray | None, count: int) -> np.ndarray:
    """Without names, each of `count` instances is a group of its own."""
    if names is None:
        return np.arange(count)
    return pd.factorize(names)[0]
