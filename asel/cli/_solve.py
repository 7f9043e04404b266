"""`asel solve`, whose start counts as a solver's time. Its usual form runs without the parser, which would double that."""

import importlib
import os
import sys
from collections.abc import Sequence

import asel
from asel.common import PathLike

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


def _load_numpy_with_one_thread() -> None:
    """Each further thread would spin for a tenth of a second. Solvers get the environment as it was."""
    if _BLAS_THREADS not in os.environ:
        os.environ[_BLAS_THREADS] = "1"
        importlib.import_module("numpy")
        del os.environ[_BLAS_THREADS]


def solve_and_print(
    portfolio: PathLike, selector: PathLike, instance: PathLike, verbose: bool, trust: bool
) -> int:
    """Returns the exit code."""
    _load_numpy_with_one_thread()
    solution = asel.solve(
        portfolio, selector, instance, trust=trust, stdout=sys.stdout.buffer, stderr=sys.stderr.buffer
    )
    for name, status, seconds in solution.runs if verbose else ():
        timing = "" if status == "stopped" else f" after {seconds:.3f} s"
        print(f"{name}: {status}{timing}", file=sys.stderr, flush=True)
    return solution.code


def is_plain_solve(arguments: Sequence[str]) -> bool:
    """Three paths, and then perhaps --verbose."""
    has_shape = len(arguments) >= 4 and arguments[0] == "solve" and list(arguments[4:]) in ([], ["--verbose"])
    return has_shape and not any(path.startswith("-") for path in arguments[1:4])


def solve_plainly(arguments: Sequence[str]) -> int:
    _, portfolio, selector, instance, *flags = arguments
    return solve_and_print(portfolio, selector, instance, verbose=bool(flags), trust=False)
