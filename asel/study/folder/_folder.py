"""An output folder with one writer, which holds the results of one experiment."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from asel.common import InputError, Option, Settings, listing, locked, warn, writing
from asel.selectors import version_changes
from asel.study._results import Results
from asel.study.folder._record import RECORD, read_record, write_record
from asel.study.folder._store import sound_results, without_rows, write_results

Record = dict[str, Any]
# Scored picks are defined scenario by scenario, under names that begin so.
PICKS_ON = "the picks on "


def _training_of(record: Record) -> dict[str, str]:
    return {name: facts["trained_on"] for name, facts in record["scenarios"].items() if "trained_on" in facts}


def _differences(old: Record, new: Record) -> list[str]:
    if old["kind"] != new["kind"]:
        return [f"it was made by `asel {old['kind']}`"]
    # An option that came later had its default.
    settings = vars(Settings()) | old["settings"]
    # These matter only through the tasks, whose hashes are compared below. They may be given in several forms.
    in_hashes = ["encoding", "groups"] if settings["groups"] and new["settings"]["groups"] else ["encoding"]
    changed = [
        name
        for name, value in new["settings"].items()
        if settings.get(name) != value and name not in in_hashes
    ]
    if changed:
        return [f"it has {name}={settings.get(name)!r}, not {new['settings'][name]!r}" for name in changed]
    if _training_of(old) != _training_of(new):
        return [f"a run with {Option('test')} needs a folder of its own"]
    differences = [
        f"it was made with {change}" for change in version_changes(old["versions"], new["versions"])
    ]
    for name, scenario in new["scenarios"].items():
        if old["scenarios"].get(name, scenario)["hash"] != scenario["hash"]:
            differences.append(f"the data of {name} has changed")
    return differences


def _changed(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [name for name, digest in new.items() if old.get(name, digest) != digest]


class RunFolder:
    """A folder while a run holds it. `record` describes its old and new results together."""

    def __init__(self, path: Path, record: Record, redo: Collection[str]) -> None:
        self.path = path
        self.record = record
        self.outdated: list[str] = []
        self._earlier: Results | None = None
        old = read_record(path) if (path / RECORD).exists() else None
        if old is not None:
            self._earlier = sound_results(path, old)
        if old is None or not self._holds_anything():
            self._earlier = None
            self.record["study_file"] = old.get("study_file", {}) if old else {}
            write_record(path, {**record, "finished": False})
            return
        differences = _differences(old, record)
        if differences:
            raise InputError(
                f"{path} holds another run: {listing(differences)}. Repeat its options, or choose another folder."
            )
        self._join(old, redo)
        # Until the new results are written, the record must describe the models of the old ones.
        unchanged = {key: self.record[key] | old[key] for key in ("models", "roles")}
        write_record(path, {**self.record, **unchanged, "finished": False})

    def _scenarios_of(self, label: str) -> list[str]:
        """Those on which the folder has a result of this model."""
        if self._earlier is None:
            return []
        table = self._earlier.table
        return table.loc[(table["model"] == label) & table["error"].isna(), "scenario"].tolist()

    def _holds_anything(self) -> bool:
        has_results = self._earlier is not None and self._earlier.table["error"].isna().any()
        return has_results or (self.path / "parity.csv").exists() or any(self.path.glob("work/*"))

    def _join(self, old: Record, redo: Collection[str]) -> None:
        new = self.record
        models = dict(old["models"])
        for label, model in new["models"].items():
            before = old["models"].get(label, model)
            if not self._scenarios_of(label):
                self._replace(label)
            elif label in redo:
                self._check_none_left_behind(label, before, model)
                self._replace(label)
            else:
                self._check_same_model(label, before, model)
            models[label] = model
            if self._scenarios_of(label):
                models[label] = {**model, "definition": before["definition"] | model["definition"]}
        roles = {label: role for label, role in old["roles"].items() if label not in new["models"]}
        self.record = old | new | {key: old[key] | new[key] for key in ("scenarios", "versions")}
        self.record |= {"models": models, "roles": roles | new["roles"]}

    def _elsewhere(self, label: str) -> list[str]:
        return [name for name in self._scenarios_of(label) if name not in self.record["scenarios"]]

    def _replace(self, label: str) -> None:
        """On this run's scenarios alone."""
        self.outdated.append(label)
        if self._earlier is not None:
            self._earlier = without_rows(self._earlier, [(name, label) for name in self.record["scenarios"]])

    def _check_none_left_behind(self, label: str, before: Record, now: Record) -> None:
        """One label must not stand for the old model on some scenarios and the new one on others."""
        changed = [name for part in ("definition", "inputs") for name in _changed(before[part], now[part])]
        changed = [name for name in changed if not name.startswith(PICKS_ON)]
        elsewhere = self._elsewhere(label)
        if changed and elsewhere:
            raise InputError(
                f"{self.path} has results of {label} on {listing(elsewhere)} from before {listing(changed)} changed. "
                "Run those scenarios too, give the model another label, or choose another folder."
            )

    def _check_same_model(self, label: str, before: Record, now: Record) -> None:
        changed = _changed(before["definition"], now["definition"])
        if changed:
            is_alone = self.record["kind"] == "tune" or now["definition"]["the parameters"] == "scored picks"
            flag = Option("redo", True if is_alone else label)
            raise InputError(
                f"{self.path} holds another run: its {label} is a different model, since {listing(changed)} changed. "
                f"Replace that model's results with {flag}, give it another label, or choose another folder."
            )
        changed = _changed(before["inputs"], now["inputs"])
        if changed:
            self._check_none_left_behind(label, before, now)
            self.outdated.append(label)
            warn(f"{label} is computed afresh, since {listing(changed)} changed.")

    def note(self, key: str) -> None:
        """Store one entry of the record ahead of the results."""
        write_record(self.path, read_record(self.path) | {key: self.record[key]})

    def forget_results(self) -> None:
        self._earlier = None

    def write(self, results: Results) -> None:
        heard = [*self.record.get("warnings", ()), *results.record.get("warnings", ())]
        self.record["warnings"] = list(dict.fromkeys(heard))
        write_results(self.path, results, self._earlier, self.record)


@contextmanager
def claimed(folder: Path, record: Record, redo: Collection[str] = ()) -> Iterator[RunFolder]:
    """Lock a folder that is new or holds the same experiment. The models in `redo` may have changed."""
    with writing(folder):
        tables = sorted(folder.glob("*.csv"))
        if tables and not (folder / RECORD).exists():
            raise InputError(
                f"{folder} holds {tables[0].name}, but no {RECORD}. Choose another folder for {Option('out')}."
            )
    with locked(folder):
        # Through JSON, so that it compares equal to what a file gives back.
        yield RunFolder(folder, json.loads(json.dumps(record)), redo)
