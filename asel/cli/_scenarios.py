"""Commands that make, get and inspect scenarios."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import asel
from asel.cli._options import (
    Decimal,
    Encoding,
    Format,
    Formatted,
    IdColumn,
    RawNames,
    ScenarioArgument,
    with_options,
)
from asel.cli._printing import note_families, print_table
from asel.common import InputError


class Part(StrEnum):
    summary = "summary"
    algorithms = "algorithms"
    steps = "steps"


def import_(
    performance: Annotated[
        Path, Option(metavar="FILE", help="Runs: a column per algorithm, or a row per run.")
    ],
    features: Annotated[Path, Option(metavar="FILE", help="Features: a row per instance.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the scenario.")],
    cutoff: Annotated[
        float | None, Option(metavar="SECONDS", help="The time limit, in the runtimes' unit.")
    ] = None,
    maximize: Annotated[
        bool, Option("--maximize", help="The values are a quality, and higher is better.")
    ] = False,
    quality: Annotated[
        bool, Option("--quality", help="The values are a quality, and lower is better.")
    ] = False,
    costs: Annotated[
        str | None, Option(metavar="FILE|COLUMN", help="The time that the features took.")
    ] = None,
    folds: Annotated[Path | None, Option(metavar="FILE", help="A table of ids and folds.")] = None,
    timeout_marker: Annotated[
        str | None, Option(metavar="A,B", help="Your own words or numbers for a timeout.")
    ] = None,
    ok_status: Annotated[str | None, Option(metavar="A,B", help="The statuses that mean success.")] = None,
    missing_runs: Annotated[
        str, Option(metavar="error|timeout", help="What an absent row or an empty cell of runs means.")
    ] = "error",
    drop_unmatched: Annotated[
        bool, Option("--drop-unmatched", help="Leave out ids that a table lacks.")
    ] = False,
    id_column: IdColumn = None,
    algorithm_column: Annotated[
        str | None, Option(metavar="COLUMN", help="In long runs, the algorithm.")
    ] = None,
    algorithms: Annotated[
        str | None, Option(metavar="A,B", help="The algorithms to import; in wide runs, their columns.")
    ] = None,
    value: Annotated[
        str | None, Option(metavar="COLUMN", help="The column or objective that is the performance.")
    ] = None,
    status: Annotated[str | None, Option(metavar="COLUMN", help="In long runs, the status.")] = None,
    categorical: Annotated[str | None, Option(metavar="A,B", help="Features that are categories.")] = None,
    ignore: Annotated[str | None, Option(metavar="A,B", help="Columns to leave out.")] = None,
    decimal: Decimal = None,
    encoding: Encoding = "UTF-8",
    style: Formatted = Format.table,
    raw_names: RawNames = False,
) -> None:
    """Make a scenario from your own tables."""
    arguments = {name: given for name, given in locals().items() if name != "style"}

    understood = asel.import_scenario(**arguments).understood
    assert understood is not None
    print_table(understood.rename_axis("item").reset_index(name="understood"), style, raw_names)


def check(scenario: ScenarioArgument, style: Formatted = Format.table, raw_names: RawNames = False) -> None:
    """List every problem in a scenario."""

    problems = asel.check(scenario)
    if len(problems) or style != Format.table:
        print_table(problems, style, raw_names)
    errors = int((problems["severity"] == "error").sum())
    print(f"Errors: {errors}. Warnings: {len(problems) - errors}.", file=sys.stderr)
    raise Exit(int(errors > 0))


@with_options("measure", "steps", "cutoff", "algorithms", "drop_unsolved")
def describe(
    scenario: ScenarioArgument,
    only: Annotated[
        Part | None, Option(help="Print one table. CSV and JSON give the summary by default.")
    ] = None,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Show what a scenario holds, and how much selection could gain."""
    import pandas as pd

    found, for_programs = asel.describe(scenario, **options), style in (Format.csv, Format.json)
    summary = (
        pd.DataFrame([found.summary])
        if for_programs
        else pd.DataFrame(found.summary.items(), columns=["item", "value"])
    )
    tables = {Part.summary: summary, Part.algorithms: found.algorithms, Part.steps: found.steps}
    for position, part in enumerate([only] if only else [Part.summary] if for_programs else tables):
        print(end="\n" if position else "")
        print_table(tables[part], style, raw_names)
    note_families({found.summary["scenario"]: found.summary["folders"]})


def fetch(
    names: Annotated[list[str] | None, Argument(metavar="NAME...", help="Scenarios of ASlib.")] = None,
    show: Annotated[bool, Option("--list", help="List the scenarios.")] = False,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="A mirror, with a folder per scenario.")
    ] = None,
    style: Formatted = Format.table,
) -> None:
    """Download scenarios of ASlib. Their names then work in any command."""
    if show == bool(names):
        raise InputError("Give either the names of scenarios or --list.")
    if show:
        from asel.scenario import catalogue_table

        print_table(catalogue_table(), style)
    for name in names or ():
        print(asel.fetch(name, base_url=base_url))
