"""aspeed's choice of slices, as a mixed integer program.

For each core and candidate slice, a 0-1 variable says that its algorithm runs there for at least that long. For
each kind of instance, a further variable says that it is solved. The number of solved instances is maximised.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from asel.common import FitError
from asel.selectors.literature._aspeed_quiet import without_stdout

NO_SLICE = -1.0
_UNSOLVED = -1


def _candidate_slices(times: np.ndarray, most: int) -> np.ndarray:
    """An algorithm's runtimes. Of too many, the longest in each of `most` bands, which are narrow where they are short."""
    distinct = np.unique(times[np.isfinite(times)])
    if len(distinct) <= most:
        return distinct
    bands = np.ceil(np.cbrt(distinct / distinct[-1]) * most)
    ends_band = np.append(np.diff(bands) > 0, True)
    return distinct[ends_band]


class _Candidates(NamedTuple):
    """The slices of one algorithm after another, each from short to long. `added` is a length less the one before."""

    algorithms: np.ndarray
    lengths: np.ndarray
    added: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, most: int) -> "_Candidates":
        by_algorithm = [_candidate_slices(column, most) for column in times.T]
        counts = [len(lengths) for lengths in by_algorithm]
        added = [np.diff(lengths, prepend=0) for lengths in by_algorithm]
        algorithms = np.repeat(np.arange(len(counts)), counts)
        return cls(algorithms, np.concatenate(by_algorithm), np.concatenate(added))


def _kinds_of_instance(times: np.ndarray, candidates: _Candidates) -> tuple[sparse.csr_array, np.ndarray]:
    """Kinds by candidates, with a 1 for each algorithm's shortest slice that solves; and each kind's instances."""
    shortest = np.full(times.shape, _UNSOLVED)
    for algorithm, column in enumerate(times.T):
        own = np.flatnonzero(candidates.algorithms == algorithm)
        is_solved = np.isfinite(column)
        shortest[is_solved, algorithm] = own[np.searchsorted(candidates.lengths[own], column[is_solved])]

    kinds, counts = np.unique(shortest, axis=0, return_counts=True)
    rows, algorithms = np.nonzero(kinds != _UNSOLVED)
    cells = (rows, kinds[rows, algorithms])
    solves = sparse.csr_array((np.ones(len(rows)), cells), shape=(len(kinds), len(candidates.lengths)))
    return solves, counts


def _constraints(
    candidates: _Candidates, solves: sparse.csr_array, cutoff: float, cores: int
) -> LinearConstraint:
    per_core = sparse.eye_array(cores)
    # At most 1: the slices of a core fit in the cutoff.
    time_taken = sparse.kron(per_core, candidates.added[None, :] / cutoff)
    # At most 0: a slice is taken only with the next shorter one of its algorithm.
    variables = sparse.eye_array(len(candidates.lengths), format="csr")
    longer = np.flatnonzero(candidates.algorithms[1:] == candidates.algorithms[:-1]) + 1
    without_shorter = sparse.kron(per_core, variables[longer] - variables[longer - 1])
    # At most 0: an instance counts only if a slice on some core solves it.
    solving_slices = sparse.hstack([solves] * cores)
    counted = sparse.eye_array(solves.shape[0])

    matrix = sparse.block_array([[time_taken, None], [without_shorter, None], [-solving_slices, counted]])
    upper = np.zeros(matrix.shape[0])
    upper[:cores] = 1
    return LinearConstraint(matrix.tocsr(), ub=upper)


def best_slices(times: np.ndarray, cutoff: float, cores: int, most_candidates: int, nodes: int) -> np.ndarray:
    """Cores by algorithms: the slices that solve the most rows, or `NO_SLICE`. A failed run's time is infinite."""
    slices = np.full((cores, times.shape[1]), NO_SLICE)
    candidates = _Candidates.of(times, most_candidates)
    if not len(candidates.lengths):
        return slices

    solves, counts = _kinds_of_instance(times, candidates)
    slice_variables = cores * len(candidates.lengths)
    costs = np.concatenate([np.zeros(slice_variables), -counts])
    # Within half an instance of the bound, no schedule solves more.
    gap = 0.5 / len(times)
    with without_stdout():
        found = milp(
            costs,
            integrality=np.arange(len(costs)) < slice_variables,
            bounds=Bounds(0, 1),
            constraints=_constraints(candidates, solves, cutoff, cores),
            options={"node_limit": nodes, "mip_rel_gap": gap},
        )
    if found.x is None:
        raise FitError(f"no schedule was found within {nodes} nodes: {found.message}")

    is_taken = found.x[:slice_variables].reshape(cores, -1) > 0.5
    # An algorithm's longest slice comes last, and stays.
    for core, candidate in np.argwhere(is_taken):
        slices[core, candidates.algorithms[candidate]] = candidates.lengths[candidate]
    return slices
