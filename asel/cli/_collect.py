"""The command that measures real solvers."""

from pathlib import Path

from click import argument, option

import asel
from asel.cli import _options as shared
from asel.cli._command import Given, command
from asel.cli._printing import print_table


@command("collect")
@argument("portfolio", type=Path, metavar="PORTFOLIO.toml")
@option("--out", required=True, type=Path, metavar="SCENARIO", help="The folder to write, or to add to.")
@shared.workers
def collect(portfolio: Path, out: Path, **options: Given) -> None:
    """Measure every solver and feature step on every instance.

    PORTFOLIO.toml names the solvers, steps and limits.
    """
    import pandas as pd

    runs = asel.collect(portfolio, out, **options).runs
    counts = pd.crosstab(runs["algorithm"], runs["runstatus"])
    print_table(counts.reset_index(), "table")
