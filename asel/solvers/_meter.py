"""How much of a budget is spent, on standard error: a bar on a terminal, and otherwise an occasional line."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

# Saying what has been learned takes a look at every run, so it is not done after each.
_SECONDS_BETWEEN_BARS = 1
_SECONDS_BETWEEN_LINES = 30

# Takes the seconds spent, and a function that says what has been learned.
Meter = Callable[[float, Callable[[], str]], None]


def spent_text(spent: float, budget: float) -> str:
    return f"{spent:,.1f} of {budget:,.10g} CPU seconds"


def _at_most_every(seconds: float, show: Callable[[float, str], None]) -> Meter:
    due = 0.0

    def update(spent: float, learned: Callable[[], str]) -> None:
        nonlocal due
        if time.monotonic() >= due:
            show(spent, learned())
            due = time.monotonic() + seconds

    return update


@contextmanager
def budget_meter(budget: float) -> Iterator[Meter]:
    def line(spent: float, learned: str) -> str:
        return f"{spent_text(spent, budget)}: {learned}"

    if not (sys.stderr and sys.stderr.isatty()):
        yield _at_most_every(_SECONDS_BETWEEN_LINES, lambda *state: print(line(*state), file=sys.stderr))
        return
    columns = BarColumn(bar_width=12), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("planning", total=budget)

        def move(spent: float, learned: str) -> None:
            progress.update(bar, completed=spent, description=line(spent, learned))

        yield _at_most_every(_SECONDS_BETWEEN_BARS, move)
