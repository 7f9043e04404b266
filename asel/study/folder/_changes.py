"""How a new run differs from the one that a folder holds."""

from collections.abc import Mapping

from asel.common import Option
from asel.selectors import version_changes
from asel.study._record import ModelRecord, RunRecord


def _changed(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [name for name, digest in new.items() if old.get(name, digest) != digest]


def _trained_on(record: RunRecord) -> dict[str, str]:
    return {name: facts.trained_on for name, facts in record.scenarios.items() if facts.trained_on}


def _option_differences(old: RunRecord, new: RunRecord) -> list[str]:
    # These may be given in several forms, and matter only through the scenarios' hashes.
    in_hashes = {"encoding"}
    if old.settings.groups and new.settings.groups:
        in_hashes.add("groups")

    before = old.options()
    differences = []
    for name, value in new.options().items():
        if name not in in_hashes and before.get(name) != value:
            differences.append(f"it has {name}={before.get(name)!r}, not {value!r}")
    return differences


def run_differences(old: RunRecord, new: RunRecord) -> list[str]:
    """Why the two cannot share a folder."""
    if old.kind != new.kind:
        return [f"it was made by `asel {old.kind}`"]
    differences = _option_differences(old, new)
    if differences:
        return differences
    if _trained_on(old) != _trained_on(new):
        return [f"a run with {Option('test')} needs a folder of its own"]

    for change in version_changes(old.versions, new.versions):
        differences.append(f"it was made with {change}")
    for name, facts in new.scenarios.items():
        if old.scenarios.get(name, facts).hash != facts.hash:
            differences.append(f"the data of {name} has changed")
    return differences


def definition_changes(before: ModelRecord, now: ModelRecord) -> list[str]:
    """What shows that a label now stands for another model."""
    changed = _changed(before.definition, now.definition)
    is_name_known = before.is_comparable or before.name_hash is not None
    is_renamed = is_name_known and before.name_hash != now.name_hash
    is_other_kind = (before.picks is None) != (now.picks is None)
    if not changed and (is_renamed or is_other_kind):
        return ["the parameters"]
    return changed


def input_changes(before: ModelRecord, now: ModelRecord) -> list[str]:
    """What makes the same model compute afresh."""
    if not before.is_comparable:
        return ["the way in which asel hashes it"]
    return _changed(before.inputs, now.inputs)


def pick_changes(before: ModelRecord, now: ModelRecord) -> list[str]:
    """Scored picks are defined scenario by scenario."""
    return [f"the picks on {name}" for name in _changed(before.picks or {}, now.picks or {})]
