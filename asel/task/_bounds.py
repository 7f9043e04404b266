"""The price of a decision where runs are capped or unmeasured. It never rests on an estimate.

A run that ends sooner never makes a decision dearer. So the price lies between that with every unknown run at its
best and that with every one at its worst, and it is known where the two agree.
"""

from typing import NamedTuple

import numpy as np

from asel.runtime import Decision
from asel.task._scoring import Price, price_decision, solved_by
from asel.task._task import Task


class BoundedPrice(NamedTuple):
    """`price` is NaN wherever it is not known."""

    price: Price
    solved_by: np.ndarray
    par10_low: np.ndarray
    par10_high: np.ndarray


def bounded_price(
    task: Task, rows: np.ndarray, decision: Decision, is_virtual_best: bool = False
) -> BoundedPrice:
    """The virtual best's decision names the best known run, and an unknown one may be better still."""
    tested, every_row = task.take(rows), np.arange(len(rows))
    best, worst = tested.at_best(), tested.at_worst()
    hoped_for = decision
    if is_virtual_best:
        hoped_for = Decision(best.free_outcome.par10.argmin(axis=1)[:, None])
    low = price_decision(best, every_row, hoped_for)
    high = price_decision(worst, every_row, decision)

    is_known = low.par10 == high.par10
    price = Price(
        success=np.where(low.success == high.success, high.success, np.nan),
        par10=np.where(is_known, high.par10, np.nan),
        mcp=np.where(is_known & (low.mcp == high.mcp), high.mcp, np.nan),
        performance=np.where(is_known, high.performance, np.nan),
    )
    stage = np.where(is_known, solved_by(worst, every_row, decision, high), "unknown").astype(object)
    return BoundedPrice(price, stage, low.par10, high.par10)
