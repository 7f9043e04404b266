"""Commands that involve LLAMA."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import asel
from asel.cli._options import Format, Formatted, Models, Out, RawNames, ScenarioArgument, Suite, with_options
from asel.cli._printing import print_table
from asel.common import FitError, ParallelTaskOptions, TaskOptions, as_in_2014


@with_options(ParallelTaskOptions)
def parity(
    scenario: ScenarioArgument,
    models: Models = None,
    suite: Suite = None,
    out: Out = None,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Compare models with the real LLAMA, stage by stage."""

    result = asel.parity(scenario, models, suite=suite, out=out, raw_names=raw_names, **options)
    print_table(
        result.table.drop(columns="scenario") if style == Format.table else result.table, style, raw_names
    )
    raise Exit(0 if result.passed else 1)


@with_options(TaskOptions)
def export(
    scenario: ScenarioArgument,
    out: Annotated[Path, Option(metavar="FILE.rds", help="The file to write.")],
    model: Annotated[
        str | None, Option("--model", "-m", metavar="MODEL", help="Export this model's picks.")
    ] = None,
    algorithm_features: Annotated[
        bool, Option("--algorithm-features", help="Include them in the task.")
    ] = False,
    **options: Any,
) -> None:
    """Write the task as a llama.data, or a model's picks as a llama.model."""
    from asel.study import check_export

    check_export(out)
    if model is None:
        asel.write_llama(scenario, out, algorithm_features=algorithm_features, **options)
        return
    results = asel.benchmark(scenario, model, **as_in_2014(options))
    if results.predictions.empty:
        raise FitError(f"{model} failed, so nothing was written.")
    asel.write_llama(results, out)
