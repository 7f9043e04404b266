"""The ways to extend one term of MARS, and how much each would gain.

A term can be extended by a feature (a line), or by a hinge at one of that feature's knots. A line counts as the hinge
at the feature's least value, which differs from it only by a multiple of the term. All that the gains need is updated
in one pass over the sorted features per new basis vector.
"""

from typing import NamedTuple

import numpy as np

from asel.learners.native._trees import Sorted, kernel


class Offers(NamedTuple):
    """What is left of each line and hinge beside the model's terms. Every array has a row per feature."""

    # The knots' sorted positions, from the top down. A 0 ends the row.
    places: np.ndarray
    line_squares: np.ndarray
    hinge_squares: np.ndarray
    line_by_hinge: np.ndarray
    line_by_residual: np.ndarray
    hinge_by_residual: np.ndarray


@kernel
def offers_of(
    ordered: Sorted, term: np.ndarray, residual: np.ndarray, first: int, minspan: int, endspan: int
) -> Offers:
    """`term` holds the term's values. No basis vector has been projected out yet."""
    width, count = ordered.values.shape
    shape = (width, count // minspan + 2)
    places, line_squares, line_by_residual = np.zeros(shape, np.int64), np.zeros(width), np.zeros(width)
    hinge_squares, line_by_hinge, hinge_by_residual = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for feature in range(width):
        values, order = ordered.values[feature], ordered.order[feature]
        found, wait, mass, moment, square, pull, product = 0, first, 0.0, 0.0, 0.0, 0.0, 0.0
        for place in range(count - 2, -1, -1):
            step, row = values[place + 1] - values[place], order[place + 1]
            mass += term[row] ** 2
            square += step * (2 * moment + step * mass)
            moment += step * mass
            pull += term[row] * residual[row]
            product += step * pull
            if place >= endspan and term[row] > 0 and square > 0:
                wait -= 1
                if wait == 0:
                    places[feature, found], hinge_squares[feature, found] = place, square
                    line_by_hinge[feature, found] = square + (values[place] - values[0]) * moment
                    hinge_by_residual[feature, found] = product
                    found, wait = found + 1, minspan
        line_squares[feature], line_by_residual[feature] = square, product
    return Offers(places, line_squares, hinge_squares, line_by_hinge, line_by_residual, hinge_by_residual)


@kernel
def project_out(offers: Offers, ordered: Sorted, vector: np.ndarray, fitted: float) -> None:
    """`vector` is a basis vector times the term's values, and `fitted` is what it takes from the residual."""
    hinges = np.empty(offers.places.shape[1])
    one = np.uint64(1)
    for feature in range(len(offers.places)):
        values, order, places = ordered.values[feature], ordered.order[feature], offers.places[feature]
        place, mass, product, found = np.uint64(len(values) - 1), 0.0, 0.0, 0
        while True:
            knot = np.uint64(places[found])
            while place > knot:
                mass += vector[order[place]]
                product += (values[place] - values[place - one]) * mass
                place -= one
            if knot == 0:
                break
            hinges[found] = product
            found += 1
        offers.line_squares[feature] -= product**2
        offers.line_by_residual[feature] -= fitted * product
        squares, by_line = offers.hinge_squares[feature], offers.line_by_hinge[feature]
        by_residual = offers.hinge_by_residual[feature]
        for index in range(found):
            squares[index] -= hinges[index] ** 2
            by_line[index] -= product * hinges[index]
            by_residual[index] -= fitted * hinges[index]


@kernel
def gains_of(
    offers: Offers, variation: np.ndarray, has_line: np.ndarray, slots: int, most: float
) -> np.ndarray:
    """The fall in squared error from each line, in column 0, and from each hinge together with its line."""
    gains = np.empty((len(has_line), offers.places.shape[1] + 1))
    for feature in range(len(has_line)):
        inverse = 1 / offers.line_squares[feature] if has_line[feature] else 0.0
        slope = offers.line_by_residual[feature] * inverse
        from_line = offers.line_by_residual[feature] * slope
        gains[feature, 0] = from_line
        # A hinge that the model nearly holds already would fit noise.
        tolerance = 0.01 if slots + has_line[feature] < 15 else 1e-5
        squares, by_line = offers.hinge_squares[feature], offers.line_by_hinge[feature]
        by_residual, whole, out = offers.hinge_by_residual[feature], variation[feature], gains[feature, 1:]
        for index in range(len(out)):
            rest = squares[index] - by_line[index] ** 2 * inverse
            gain = from_line + (by_residual[index] - slope * by_line[index]) ** 2 / rest
            usable = (whole[index] > 0) & (rest > tolerance * whole[index]) & (gain < most)
            out[index] = gain if usable else 0.0
    return gains
