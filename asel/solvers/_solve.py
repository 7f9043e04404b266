"""`asel.solve`: a selector's decision, carried out on one instance."""

from typing import BinaryIO

from asel.common import PathLike
from asel.deploy import FittedSelector
from asel.solvers._portfolio import Portfolio
from asel.solvers._serving import PortfolioSolver, Solution


def solve(
    portfolio: Portfolio | PathLike,
    selector: FittedSelector | PathLike,
    instance: object,
    *,
    trust: bool = False,
    output: PathLike | None = None,
    stdout: BinaryIO | None = None,
    stderr: BinaryIO | None = None,
) -> Solution:
    """Run the presolvers, the feature steps and the schedule on one instance, until the first answer.

    For many instances, a `PortfolioSolver` saves the start of each.

    Args:
        portfolio: The portfolio file, from which alone commands come, or a `PythonPortfolio`.
        selector: A fitted selector, or its file.
        instance: The instance's file or folder. For a `PythonPortfolio`, the object itself.
        trust: Allow a pickled selector, which can run any code.
        output: Gets the file that the winner wrote to {output}. An earlier file of this name is removed first.
        stdout: A binary stream that gets the winner's output piece by piece, in place of the solution.
        stderr: The same for the winner's standard error.

    Returns:
        A solution, with `algorithm`, `code`, `stdout`, `stderr`, `runs`, `quality`, `output`, `failures` and `value`.
    """
    with PortfolioSolver(portfolio, selector, trust=trust) as solver:
        return solver.solve(instance, output=output, stdout=stdout, stderr=stderr)
