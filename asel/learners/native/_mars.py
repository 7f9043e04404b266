"""The forward pass of MARS (Friedman, 1991). Where the paper leaves a choice, it does what R's earth is seen to do."""

from typing import NamedTuple

import numpy as np

from asel.learners.native._trees import Sorted, kernel, presorted

ABOVE, BELOW, LINEAR = 1, -1, 2
_ALPHA = 0.05
# The squared length below which a feature counts as already in the model, in its own units.
_SHORTEST_LINE = 0.01


class Factor(NamedTuple):
    feature: int
    direction: int
    knot: float

    def of(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self.feature]
        return values if self.direction == LINEAR else np.maximum(self.direction * (values - self.knot), 0)


Term = tuple[Factor, ...]


class Limits(NamedTuple):
    degree: int
    nk: int
    thresh: float
    minspan: int
    endspan: int
    fast_k: int
    penalty: float


def gcv(rss: np.ndarray | float, terms: np.ndarray | int, count: int, penalty: float) -> np.ndarray:
    parameters = np.asarray(terms + penalty * (terms - 1) / 2 if penalty >= 0 else 0 * terms)
    return np.where(parameters < count, rss / np.maximum(1 - parameters / count, 1e-100) ** 2, np.inf)


@kernel
def _knots(
    values: np.ndarray, order: np.ndarray, parent: np.ndarray, first: int, minspan: int, endspan: int
) -> tuple[np.ndarray, np.ndarray]:
    """Per feature, the sorted positions that may be knots, from the top down, and their hinges' squared norms."""
    width, count = values.shape
    places = np.full((width, count // minspan + 2), -1)
    squares = np.zeros(places.shape)
    for feature in range(width):
        found, wait, mass, moment, square = 0, first, 0.0, 0.0, 0.0
        for place in range(count - 2, endspan - 1, -1):
            step = values[feature, place + 1] - values[feature, place]
            weight = parent[order[feature, place + 1]]
            mass += weight * weight
            square += step * (2 * moment + step * mass)
            moment += step * mass
            if weight > 0 and square > 0:
                wait -= 1
                if wait == 0:
                    places[feature, found], squares[feature, found] = place, square
                    found, wait = found + 1, minspan
    return places, squares


@kernel
def _hinge_products(
    values: np.ndarray, order: np.ndarray, places: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    """Each hinge's dot product with one vector, or with its own feature's row of `vectors`."""
    products = np.zeros(places.shape)
    for feature in range(len(values)):
        vector = vectors[feature if len(vectors) > 1 else 0]
        place, mass, product = values.shape[1] - 1, 0.0, 0.0
        for index in range(places.shape[1]):
            while place > places[feature, index] >= 0:
                mass += vector[order[feature, place]]
                product += (values[feature, place] - values[feature, place - 1]) * mass
                place -= 1
            products[feature, index] = product
    return products


def _spans(count: int, width: int, support: int, limits: Limits, degree: int) -> tuple[int, int, int]:
    """Rows before the first knot, between knots and after the last: equations 43 and 45 of the paper."""
    endspan = limits.endspan or int(3 - np.log2(_ALPHA / width))
    endspan = max(1, min(endspan * (3 if degree > 1 else 1), count // 2 - 1))
    minspan = limits.minspan or max(1, int(-np.log2(-np.log1p(-_ALPHA) / (width * support)) / 2.5))
    # The knots are centred between the two ends.
    free = max(0, count - 2 * endspan)
    offset = ((free % minspan or minspan) if free > minspan else free) // 2
    return max(1, endspan + offset), minspan, endspan


class _Parent:
    """A term, and what remains of each way to extend it beside the model's terms."""

    def __init__(
        self, term: Term, column: np.ndarray, x: np.ndarray, ordered: Sorted, limits: Limits
    ) -> None:
        self.term, self.column, self.ordered = term, column, ordered
        spans = _spans(len(x), x.shape[1], max(1, int((column > 0).sum())), limits, len(term) + 1)
        self.places, self.unexplained = _knots(ordered.values, ordered.order, column, *spans)
        self.lines = np.ascontiguousarray(x.T * column)
        self.extended = np.zeros(x.shape[1], dtype=bool)
        self.seen = 0

    def _products(self, vectors: np.ndarray) -> np.ndarray:
        weighted = np.atleast_2d(vectors * self.column if self.term else vectors)
        return _hinge_products(self.ordered.values, self.ordered.order, self.places, weighted)

    def _catch_up(self, basis: np.ndarray) -> None:
        for index in range(self.seen, len(basis)):
            self.unexplained -= self._products(basis[index]) ** 2
            self.lines -= np.outer(self.lines @ basis[index], basis[index])
            if index == 0:
                self.variation = self.unexplained.copy()
        self.seen = len(basis)

    def best(self, basis: np.ndarray, residual: np.ndarray, slots: int, most: float) -> tuple[float, Factor]:
        """The extension that lowers the squared error most, with no knot allowed to gain `most`."""
        self._catch_up(basis)
        lengths = np.einsum("ij,ij->i", self.lines, self.lines)
        has_line = self.has_line = ~self.extended & (lengths > _SHORTEST_LINE)
        inverse = np.where(has_line, 1 / np.sqrt(np.maximum(lengths, 1e-10)), 0)[:, None]
        along = (self.lines @ residual)[:, None] * inverse
        overlap = self._products(self.lines) * inverse
        rest = self.unexplained - overlap**2
        # A hinge that the model nearly holds already would fit noise.
        tolerance = np.where(slots + has_line[:, None] < 15, 0.01, 1e-5)
        usable = (self.places >= 0) & (self.variation > 0) & (rest > tolerance * self.variation)
        gains = along**2 + (self._products(residual) - along * overlap) ** 2 / np.where(usable, rest, 1)
        gains = np.column_stack([along**2, np.where(usable & (gains < most), gains, 0)])
        gains[[factor.feature for factor in self.term]] = 0
        feature, index = map(
            int, np.unravel_index(np.argmax(gains >= gains.max() * (1 - 1e-10)), gains.shape)
        )
        if index == 0:
            return gains[feature, 0], Factor(feature, LINEAR, 0.0)
        knot = self.ordered.values[feature, self.places[feature, index - 1]]
        return gains[feature, index], Factor(feature, ABOVE, float(knot))


def _ahead_of_intercept(entered: list[int], slots: int) -> int:
    """How many terms come before the intercept in Fast MARS's queue, which orders by rank plus age.

    In an additive model the other terms are never tried as parents, so they keep their first rank. Once
    `fast_k` of them are ahead, the intercept is not tried either, and the pass ends.
    """
    return sum(rank + slots - since <= len(entered) + 2 for rank, since in enumerate(entered))


def forward_pass(x: np.ndarray, y: np.ndarray, limits: Limits) -> tuple[list[Term], np.ndarray]:
    """The terms, and a column of values for each."""
    count, ordered = len(x), presorted(x)
    terms: list[Term] = [()]
    columns = [np.ones(count)]
    entered: list[int] = []
    basis = np.full((1, count), count**-0.5)
    parents = [_Parent((), columns[0], x, ordered, limits)]
    residual = y - y.mean()
    total = rss = last_gain = float(residual @ residual)
    # Every step takes two of the `nk` slots, even if it adds one term.
    for slots in range(1, limits.nk - 1, 2):
        if np.ptp(y) == 0 or (
            limits.degree == 1 and 0 < limits.fast_k <= _ahead_of_intercept(entered, slots)
        ):
            break
        most = min(1.01 * rss, 10 * last_gain)
        offers = [(*parent.best(basis, residual, slots, most), parent) for parent in parents]
        last_gain, factor, parent = max(offers, key=lambda offer: offer[0])
        is_pair = factor.direction == ABOVE and parent.has_line[factor.feature]
        rss -= last_gain
        fit = 1 - gcv(rss, len(terms) + 1 + is_pair, count, limits.penalty) / gcv(
            total, 1, count, limits.penalty
        )
        if last_gain <= 1e-10 * total or last_gain < limits.thresh * total or (limits.thresh and fit < -10):
            break
        parent.extended[factor.feature] = True
        for added in [factor, factor._replace(direction=BELOW)] if is_pair else [factor]:
            column = parent.column * added.of(x)
            rest = column - (basis @ column) @ basis
            rest -= (basis @ rest) @ basis
            if np.linalg.norm(rest) > 1e-8 * np.linalg.norm(column):
                terms.append((*parent.term, added))
                columns.append(column)
                entered.append(slots)
                basis = np.vstack([basis, rest / np.linalg.norm(rest)])
                residual = residual - (basis[-1] @ residual) * basis[-1]
                if len(terms[-1]) < limits.degree:
                    parents.append(_Parent(terms[-1], column, x, ordered, limits))
        if rss <= limits.thresh * total:
            break
    return terms, np.column_stack(columns)
