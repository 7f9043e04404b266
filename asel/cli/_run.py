"""Commands that benchmark."""

from typing import Annotated, Any

from typer import Argument, Exit

import asel
from asel.cli._options import EXECUTION, TASK, Format, Formatted, Models, Out, RawNames, Suite, with_options


@with_options(*TASK, "average", *EXECUTION)
def run(
    scenarios: Annotated[list[str], Argument(metavar="SCENARIO...", help="Folders, or scenarios' names.")],
    models: Models = None,
    suite: Suite = None,
    out: Out = None,
    style: Formatted = Format.table,
    raw_names: RawNames = False,
    **options: Any,
) -> None:
    """Cross-validate selectors on scenarios."""
    from asel.cli._printing import print_results

    results = asel.benchmark(scenarios, models, suite=suite, out=out, raw_names=raw_names, **options)
    print_results(results.table, style, raw_names)
    raise Exit(2 if results.left_out else int(results.table["error"].notna().any()))
