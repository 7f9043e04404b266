"""Commands that put a selector to use."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import asel
from asel.cli._options import (
    Decimal,
    Encoding,
    IdColumn,
    RawNames,
    ScenarioArgument,
    with_options,
)
from asel.cli._printing import print_table, print_text
from asel.common import FitOptions, InputError, columns_text, listing


class PredictionFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"
    oasc = "oasc"


def _print_plan(selector: Any, style: str, raw_names: bool) -> None:
    import pandas as pd

    rows = [("presolve", *each) for each in selector.presolvers]
    rows += [("compute", step, None) for step in selector.steps]
    print_table(
        pd.DataFrame(rows, columns=["action", "name", "seconds"]).astype({"seconds": float}), style, raw_names
    )


def _print_reasons(
    selector: Any, columns: dict[str, list[str]], reasons: list[dict[str, Any]], style: str, raw_names: bool
) -> None:
    import pandas as pd

    if style != PredictionFormat.table:
        table = pd.DataFrame(reasons).drop(columns="algorithm", errors="ignore")
        for name in table.columns.intersection(["similar", "outside_range"]):
            table[name] = [json.dumps(names, ensure_ascii=False) for names in table[name]]
        print_table(pd.DataFrame(columns).join(table), style, raw_names)
        return
    measure = "time" if selector.policy.cutoff else "performance"
    for instance, schedule, found in zip(columns["instance_id"], columns["schedule"], reasons, strict=True):
        print(f"{instance}: {schedule}")
        if found["similar"]:
            print(
                f"Less familiar than {found['unfamiliarity']:.0%} of the training. Like: {listing(found['similar'])}."
            )
            print(f"Outside the training range: {listing(found['outside_range'])}.")
        rows = [(name, found[f"chance_{name}"], found[f"{measure}_{name}"]) for name in selector.algorithms]
        table = pd.DataFrame(rows, columns=["algorithm", "chance", f"likely {measure}"])
        print_table(table.sort_values("chance", ascending=False, kind="stable"), style)
        print()


@with_options(FitOptions)
def fit(
    scenario: ScenarioArgument,
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the selector.")],
    model: Annotated[str, Option("--model", "-m", metavar="MODEL", help="See `asel models`.")] = "auto",
    **options: Any,
) -> None:
    """Train a selector on a whole scenario, and save it."""
    from asel.deploy import check_destination

    check_destination(out)
    selector = asel.fit(scenario, model, **options)
    selector.save(out)
    print(
        f"Saved {out}. It has {len(selector.presolvers)} presolvers and needs {len(selector.features)} features.",
        file=sys.stderr,
    )


def predict(
    file: Annotated[Path, Argument(metavar="FILE", help="A saved selector.")],
    features: Annotated[
        Path | None,
        Argument(metavar="FEATURES", help="A table of instances, an ASlib folder, or - for standard input."),
    ] = None,
    plan: Annotated[
        bool, Option("--plan", help="Print the presolvers to run and the steps to compute.")
    ] = False,
    ranking: Annotated[bool, Option("--ranking", help="Add all algorithms, best first.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the evidence behind auto's decisions.")] = False,
    trust: Annotated[
        bool, Option("--trust", help="Allow a pickled selector, which can run any code.")
    ] = False,
    id_column: IdColumn = None,
    decimal: Decimal = None,
    encoding: Encoding = "UTF-8",
    style: Annotated[
        PredictionFormat, Option("--format", help="How to print the decisions.")
    ] = PredictionFormat.table,
    raw_names: RawNames = False,
) -> None:
    """Decide what to run on each new instance."""
    from asel.deploy import instances_in, oasc_submission, prediction_columns, reasons, warn_if_unfamiliar

    if plan == (features is not None) or (plan and style == PredictionFormat.oasc):
        raise InputError("Give either a table of features or --plan, which has no OASC format.")
    selector = asel.load(file, trust=trust)
    if features is None:
        _print_plan(selector, style, raw_names)
        return
    ids, matrix = instances_in(selector, features, id_column, decimal, encoding, raw_names)
    decision = selector.decide(matrix, ids)
    if not explain:
        warn_if_unfamiliar(selector.policy, matrix, ids)
    if style == PredictionFormat.oasc:
        if explain:
            raise InputError("OASC's format has no place for --explain.")
        print_text(oasc_submission(selector, ids, decision), style)
        return
    columns = prediction_columns(selector, ids, decision, ranking)
    if explain:
        _print_reasons(selector, columns, list(reasons(selector.policy, matrix)), style, raw_names)
        return
    if style == PredictionFormat.table:
        del columns["presolvers"], columns["steps"]
        if decision.schedules is None:
            del columns["schedule"]
        if selector.presolvers:
            print("Run the presolvers first; --plan lists them.", file=sys.stderr)
    print_text(columns_text(columns, style, raw_names), style)
