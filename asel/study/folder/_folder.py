"""An output folder with one writer, which holds the results of one experiment."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from asel.common import InputError, Option, listing, locked, warn, writing
from asel.study._record import Kind, ModelRecord, RunRecord, Study, WrittenFile
from asel.study._results import Results
from asel.study.folder._changes import definition_changes, input_changes, pick_changes, run_differences
from asel.study.folder._run_json import RECORD, read_record, write_record
from asel.study.folder._store import (
    DIFFERENCES,
    PARITY,
    TRIALS,
    sound_results,
    without_rows,
    write_results,
    write_table,
)


class RunFolder:
    """A folder while a run holds it. `record` describes its old and new results together."""

    def __init__(self, path: Path, record: RunRecord, redo: Collection[str]) -> None:
        self.path = path
        self.record = record
        self._earlier: Results | None = None
        self._has_outdated_model = False
        if not (path / RECORD).exists():
            write_record(path, record)
            return

        old = read_record(path)
        self._earlier = sound_results(path, old)
        if self._holds_anything():
            self._join(old, redo)
        else:
            self._earlier = None
            self.record = replace(record, study_file=old.study_file)
            write_record(path, self.record)

    def _holds_anything(self) -> bool:
        has_results = self._earlier is not None and self._earlier.table["error"].isna().any()
        return has_results or (self.path / PARITY).exists() or any(self.path.glob("work/*"))

    def _scenarios_of(self, label: str) -> list[str]:
        """Those on which the folder has a result of this model."""
        if self._earlier is None:
            return []
        table = self._earlier.table
        return table.loc[(table["model"] == label) & table["error"].isna(), "scenario"].tolist()

    def _join(self, old: RunRecord, redo: Collection[str]) -> None:
        new = self.record
        differences = run_differences(old, new)
        if differences:
            raise InputError(
                f"{self.path} holds another run: {listing(differences)}. Repeat its options, or choose another folder."
            )

        models = dict(old.models)
        for label, now in new.models.items():
            models[label] = self._admitted(label, old.models.get(label, now), now, label in redo)
        kept_roles = {label: role for label, role in old.roles.items() if label not in new.models}
        self.record = replace(
            old,
            settings=new.settings,
            scenarios=old.scenarios | new.scenarios,
            versions=old.versions | new.versions,
            models=models,
            roles=kept_roles | new.roles,
            finished=False,
        )
        # Until the new results are written, the file must describe the models of the old ones.
        meanwhile = replace(self.record, models=models | old.models, roles=self.record.roles | old.roles)
        write_record(self.path, meanwhile)

    def _admitted(self, label: str, before: ModelRecord, now: ModelRecord, redo: bool) -> ModelRecord:
        """Refuses a model that would mix with another's results. Gives the label's record from now on."""
        if not self._scenarios_of(label):
            self._drop_results(label)
        elif redo:
            self._check_none_left_behind(label, before, now)
            self._drop_results(label)
        else:
            self._check_same_model(label, before, now)

        if not self._scenarios_of(label):
            return now
        picks = None if now.picks is None else (before.picks or {}) | now.picks
        return replace(now, definition=before.definition | now.definition, picks=picks)

    def _drop_results(self, label: str) -> None:
        """On this run's scenarios alone."""
        self._has_outdated_model = True
        if self._earlier is not None:
            self._earlier = without_rows(self._earlier, [(name, label) for name in self.record.scenarios])

    def _check_none_left_behind(self, label: str, before: ModelRecord, now: ModelRecord) -> None:
        """One label must not stand for the old model on some scenarios and the new one on others."""
        changed = definition_changes(before, now) + input_changes(before, now)
        elsewhere = [name for name in self._scenarios_of(label) if name not in self.record.scenarios]
        if changed and elsewhere:
            raise InputError(
                f"{self.path} has results of {label} on {listing(elsewhere)} from before {listing(changed)} changed. "
                "Run those scenarios too, give the model another label, or choose another folder."
            )

    def _check_same_model(self, label: str, before: ModelRecord, now: ModelRecord) -> None:
        changed = definition_changes(before, now) + pick_changes(before, now)
        if changed:
            redo_is_a_switch = self.record.kind == Kind.TUNE or now.picks is not None
            flag = Option("redo", True if redo_is_a_switch else label)
            raise InputError(
                f"{self.path} holds another run: its {label} is a different model, since {listing(changed)} changed. "
                f"Replace that model's results with {flag}, give it another label, or choose another folder."
            )
        changed = input_changes(before, now)
        if changed:
            self._check_none_left_behind(label, before, now)
            self._has_outdated_model = True
            warn(f"{label} is computed afresh, since {listing(changed)} changed.")

    def note_study(self, study: Study, file: WrittenFile) -> None:
        self.record = replace(self.record, study=study, study_file=file)
        # A run that is stopped now must still know the file as its own.
        write_record(self.path, replace(read_record(self.path), study_file=file))

    def write(self, results: Results) -> None:
        warnings = dict.fromkeys([*self.record.warnings, *results.record.warnings])
        write_results(self.path, results, self._earlier, replace(self.record, warnings=list(warnings)))

    def write_search(self, results: Results, trials: pd.DataFrame) -> None:
        """The folder keeps the trials of its longest search, unless those were of the model before a change."""
        if self._has_outdated_model:
            self._earlier = None
        if self._has_outdated_model or results.record.trials >= self.record.trials:
            self.record = replace(self.record, trials=results.record.trials)
            write_table(self.path / TRIALS, trials, self.record)
        self.write(results)

    def write_parity(self, verdicts: pd.DataFrame, differences: pd.DataFrame) -> None:
        write_table(self.path / PARITY, verdicts, self.record)
        write_table(self.path / DIFFERENCES, differences, self.record)
        write_record(self.path, replace(self.record, finished=True))


@contextmanager
def claimed(folder: Path, record: RunRecord, redo: Collection[str] = ()) -> Iterator[RunFolder]:
    """Lock a folder that is new or holds the same experiment. The models in `redo` may have changed."""
    with writing(folder):
        tables = sorted(folder.glob("*.csv"))
        if tables and not (folder / RECORD).exists():
            raise InputError(
                f"{folder} holds {tables[0].name}, but no {RECORD}. Choose another folder for {Option('out')}."
            )
    with locked(folder):
        yield RunFolder(folder, record, redo)
