"""MATILDA's metadata.csv, of instance space analysis: one table with the columns feature_NAME and algo_NAME."""

from asel.common import InputError, Option
from asel.importing._rules import RunRules
from asel.importing.layouts._known import KnownRuns
from asel.importing.tables._cells import Sheet

_FEATURE, _ALGORITHM = "feature_", "algo_"


def _marked(sheet: Sheet, prefix: str) -> dict[str, str]:
    return {name: name[len(prefix) :] for name in sheet.columns if name.lower().startswith(prefix)}


def _part(sheet: Sheet, prefix: str, id_column: str | None) -> Sheet | None:
    if not _marked(sheet, _FEATURE) or len(_marked(sheet, _ALGORITHM)) < 2:
        return None
    ids = sheet.id_column(
        id_column if id_column and sheet.find([id_column]) else None, [sheet.find(["source"])]
    )
    folds = {name: name for name in sheet.columns if name.lower() == "fold"}
    return sheet.with_columns({ids: "instance_id", **folds, **_marked(sheet, prefix)})


def read_runs(sheet: Sheet, rules: RunRules, id_column: str | None) -> KnownRuns | None:
    part = _part(sheet, _ALGORITHM, id_column)
    if part is None:
        return None
    if not rules.is_quality and not rules.cutoff:
        raise InputError(
            f"{sheet.source}: MATILDA's table does not say which way is better. "
            f"Give {Option('maximize', True)}, {Option('quality', True)} if lower is better, "
            f"or {Option('cutoff', takes='SECONDS')} for runtimes."
        )
    return KnownRuns(part, list(_marked(sheet, _ALGORITHM).values()), "MATILDA's")


def read_features(sheet: Sheet, id_column: str | None) -> Sheet | None:
    return _part(sheet, _FEATURE, id_column)
