"""Commands that benchmark."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import asel
from asel.cli._options import (
    Format,
    Formatted,
    IdColumn,
    Models,
    Out,
    RawNames,
    Redo,
    ScenarioArgument,
    Suite,
    with_options,
)
from asel.cli._printing import note_families, print_results
from asel.common import FIELDS, ExecutionOptions, InputError, RunOptions, ScoreOptions


@with_options(RunOptions)
def run(
    scenarios: Annotated[
        list[str] | None, Argument(metavar="SCENARIO...", help="Folders, or scenarios' names.")
    ] = None,
    models: Models = None,
    suite: Suite = None,
    test: Annotated[
        str | None, Option(metavar="SCENARIO", help="Score on this one, in place of folds.")
    ] = None,
    study: Annotated[
        Path | None, Option(metavar="FILE", help="Take scenarios, models and options from here.")
    ] = None,
    out: Out = None,
    redo: Annotated[
        list[str] | None, Option(metavar="MODEL", help="Replace this model's results in --out. Repeatable.")
    ] = None,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Cross-validate selectors on scenarios."""

    if study:
        execution = {name: options.pop(name) for name in ExecutionOptions.__annotations__}
        if (
            scenarios
            or models
            or suite
            or test
            or any(options[name] != FIELDS[name].default for name in options)
        ):
            raise InputError(
                "With --study, scenarios, models and options come from the file. Change them there."
            )
        results = asel.run_study(study, out=out, redo=redo or (), raw_names=raw_names, **execution)
    else:
        options |= {"suite": suite, "test": test, "out": out, "redo": redo or (), "raw_names": raw_names}
        results = asel.benchmark(scenarios or [], models, **options)
    print_results(results.table, style, raw_names)
    if results.record["settings"]["impute"] == "all":
        print("note: these figures follow the 2014 protocol (--impute all).", file=sys.stderr)
    if results.record["settings"]["groups"] is None and not test:
        note_families({name: facts["folders"] for name, facts in results.record["scenarios"].items()})
    raise Exit(2 if results.left_out else int(results.table["error"].notna().any()))


@with_options(ScoreOptions)
def score(
    scenario: ScenarioArgument,
    picks: Annotated[
        Path,
        Argument(metavar="PICKS", help="A table of picks or schedules, or OASC's JSON."),
    ],
    name: Annotated[str | None, Option(help="The model's name. Default: the file's.")] = None,
    id_column: IdColumn = None,
    out: Out = None,
    redo: Redo = False,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Score another tool's picks by the same protocol."""

    results = asel.score(
        scenario, picks, name=name, id_column=id_column, out=out, redo=redo, raw_names=raw_names, **options
    )
    print_results(results.table, style, raw_names)
