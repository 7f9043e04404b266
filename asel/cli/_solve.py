"""`asel solve`. Its start counts as a solver's time, so this module imports as little as it can."""

import importlib
import os
import sys

from click import argument, option

import asel
from asel.cli._command import command

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


def _load_numpy_with_one_thread() -> None:
    """Each further thread would spin for a tenth of a second. Solvers get the environment as it was."""
    if _BLAS_THREADS not in os.environ:
        os.environ[_BLAS_THREADS] = "1"
        importlib.import_module("numpy")
        del os.environ[_BLAS_THREADS]


@command("solve")
@argument("portfolio", metavar="PORTFOLIO.toml")
@argument("selector", metavar="SELECTOR.asel")
@argument("instance")
@option("--verbose", is_flag=True, help="List what ran on standard error.")
@option("--trust", is_flag=True, help="Allow a pickled selector, which can run any code.")
def solve(portfolio: str, selector: str, instance: str, verbose: bool = False, trust: bool = False) -> None:
    """Solve one instance with the portfolio. It prints the winner's output and exits with its code, or with 124.

    PORTFOLIO.toml names the solvers, steps and limits. SELECTOR.asel is a saved selector, and INSTANCE the
    instance's file.
    """
    _load_numpy_with_one_thread()
    solution = asel.solve(
        portfolio, selector, instance, trust=trust, stdout=sys.stdout.buffer, stderr=sys.stderr.buffer
    )
    if verbose:
        for name, status, seconds in solution.runs:
            timing = "" if status == "stopped" else f" after {seconds:.3f} s"
            print(f"{name}: {status}{timing}", file=sys.stderr, flush=True)
    sys.exit(solution.code)
