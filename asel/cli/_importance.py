"""Commands that tune and explain."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import asel
from asel.cli._options import (
    Decimal,
    Encoding,
    Format,
    Formatted,
    OneModel,
    Out,
    RawNames,
    Redo,
    ScenarioArgument,
    with_options,
)
from asel.cli._printing import print_ranked, print_results, print_table
from asel.common import InputError, ParallelTaskOptions, RunOptions, StepOptions

Top = Annotated[float, Option(metavar="FRACTION", help="The share of the best that forms the top set.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Save a figure as .svg, .pdf or .png.")]
Densities = Annotated[
    bool, Option("--densities", help="Print which values the top set has, in place of importances.")
]
_FEATURES_SHOWN = 5


@with_options(RunOptions)
def tune(
    scenario: ScenarioArgument,
    model: Annotated[str, Option("--model", "-m", metavar="MODEL", help="The model to tune.")],
    trials: Annotated[int, Option(metavar="N", help="Trials in each outer fold.")] = 30,
    space: Annotated[
        str | None, Option(help="Such as \"cp=(0.001, 0.1, 'log'), weights=[True, False]\".")
    ] = None,
    sampler: Annotated[str, Option(metavar="random|tpe", help="Importances need random trials.")] = "random",
    inner_folds: Annotated[int, Option(metavar="N", help="Folds that score a trial.")] = 3,
    out: Out = None,
    redo: Redo = False,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Tune a model by nested search, and score it beside the untuned one."""

    options |= {
        "space": space,
        "sampler": sampler,
        "inner_folds": inner_folds,
        "out": out,
        "redo": redo,
        "raw_names": raw_names,
    }
    table = asel.tune(scenario, model, trials, **options).table
    print_results(table, style, raw_names)
    raise Exit(int(table["error"].notna().any()))


def _check_plot(plot: Path | None, densities: bool = False) -> None:
    if plot and densities:
        raise InputError(
            "--plot draws importances. For densities, asel.plots.densities and the report draw them."
        )
    if plot:
        from asel.common import check_writable
        from asel.plots import figure_format

        figure_format(plot)
        check_writable(plot)


def _save_plot(plot: Path | None, table: Any) -> None:
    if plot:
        from asel.plots import OWN_AXES, feature_panels, importance, save_figure

        save_figure(
            importance(table, ax=OWN_AXES).figure if "share" in table else feature_panels(table), plot
        )


def hyperparameters(
    source: Annotated[
        Path,
        Argument(metavar="DIR_OR_CSV", help="A tuning folder, a table of trials, or SMAC's run history."),
    ],
    top: Top = 0.1,
    region: Annotated[float, Option(metavar="FRACTION", help="Below 1 for local importance.")] = 1.0,
    loss: Annotated[str | None, Option(metavar="COLUMN", help="The table's loss column.")] = None,
    maximize: Annotated[bool, Option("--maximize", help="Higher is better in that column.")] = False,
    minimize: Annotated[bool, Option("--minimize", help="Lower is better in that column.")] = False,
    parameters: Annotated[str | None, Option(metavar="A,B", help="The table's parameter columns.")] = None,
    log: Annotated[str | None, Option(metavar="A,B", help="Those sampled on a log scale.")] = None,
    categorical: Annotated[
        str | None, Option(metavar="A,B", help="Those whose numbers are categories.")
    ] = None,
    method: Annotated[str, Option(metavar="grid|kde", help="kde is the slow reference.")] = "grid",
    decimal: Decimal = None,
    encoding: Encoding = "UTF-8",
    seed: Annotated[int, Option(metavar="N", help="The seed of the bootstrap.")] = 0,
    densities: Densities = False,
    plot: Plot = None,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
) -> None:
    """Which hyperparameters matter."""

    _check_plot(plot, densities)
    columns: dict[str, Any] = {"loss": loss, "parameters": parameters, "log": log, "categorical": categorical}
    if densities:
        columns |= {
            "top": top,
            "region": region,
            "maximize": maximize,
            "minimize": minimize,
            "decimal": decimal,
            "encoding": encoding,
        }
        print_table(asel.hyperparameter_densities(source, **columns), style, raw_names)
        return
    table = asel.hyperparameter_importance(
        source,
        top=top,
        region=region,
        maximize=maximize,
        minimize=minimize,
        method=method,
        decimal=decimal,
        encoding=encoding,
        seed=seed,
        **columns,
    )
    print_ranked(table.reset_index(), "share", style, raw_names)
    facts = table.attrs
    pruned = f", and {facts['pruned']} were pruned" if facts["pruned"] else ""
    print(
        f"The best trials are those with the {'highest' if facts['maximize'] else 'lowest'} {facts['loss']}. "
        f"{facts['top_trials']} of {facts['trials']} form the top set (r = {facts['r']:.3g}); "
        f"{facts['failed']} failed{pruned}.",
        file=sys.stderr,
    )
    _save_plot(plot, table)


@with_options(ParallelTaskOptions)
def features(
    scenario: ScenarioArgument,
    model: OneModel = None,
    top: Top = 0.1,
    permutations: Annotated[int, Option(metavar="N", help="For the p-values.")] = 999,
    densities: Densities = False,
    plot: Plot = None,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Which features mark where each algorithm wins or, with -m, where a selector goes wrong."""

    _check_plot(plot, densities)
    if densities:
        print_table(asel.feature_densities(scenario, model, top=top, **options), style, raw_names)
        return
    table = asel.feature_importance(scenario, model, top=top, permutations=permutations, **options)
    shown = (
        table.groupby(table.columns[0]).head(_FEATURES_SHOWN * (3 if model else 1))
        if style == "table"
        else table
    )
    print_ranked(shown, "importance", style, raw_names)
    if len(shown) < len(table):
        print("These are the leading features; --format csv gives them all.", file=sys.stderr)
    _save_plot(plot, table)


@with_options(StepOptions)
def steps(
    scenario: ScenarioArgument,
    model: OneModel = None,
    trials: Annotated[int, Option(metavar="N", help="The most sets of steps to try.")] = 64,
    top: Top = 0.2,
    plot: Plot = None,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Which feature steps are worth their cost."""
    from asel.common import readable

    _check_plot(plot)
    found = asel.step_importance(scenario, model, trials=trials, top=top, **options)
    print_ranked(
        found.table.assign(in_best=found.table.index.isin(found.best)).reset_index(),
        "share",
        style,
        raw_names,
    )
    metric = "par10" if found.results.table["par10"].notna().all() else "performance"
    chosen, given = map(readable, found.results.table[metric].tolist())
    best = (
        f"--steps {shlex.quote(','.join(found.best))}"
        if found.best
        else "no features, and the single best solver"
    )
    print(
        f"\nBest set found: {best}\nChoosing steps inside each training fold gives {metric} {chosen} on the test folds, "
        f"against {given} with the given steps: a gain of {readable(found.gain)}.",
        file=sys.stdout if style == Format.table else sys.stderr,
    )
    _save_plot(plot, found.table)
