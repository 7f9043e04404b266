"""The one scorer: the protocol's metrics for a decision on some rows of a task."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asel.runtime import EMPTY, Decision, Schedules
from asel.task._attainable import attainable
from asel.task._llama import follows_llama
from asel.task._objective import Outcome
from asel.task._pricing import price_schedules
from asel.task._task import Task


class Price(NamedTuple):
    """The metrics, with a value for each row."""

    success: np.ndarray
    par10: np.ndarray
    mcp: np.ndarray
    performance: np.ndarray


METRICS = Price._fields


def _outcome(task: Task, rows: np.ndarray, decision: Decision) -> Outcome:
    return price_schedules(task, rows, decision.what_runs, decision.steps, decision.presolvers)


def _llamas_mcp(task: Task, rows: np.ndarray, decision: Decision) -> np.ndarray:
    """LLAMA measures it on the recorded values."""
    recorded = task.loss[rows]
    picked = recorded[np.arange(len(rows)), decision.picks]
    return picked - recorded.min(axis=1)


def price_decision(task: Task, rows: np.ndarray, decision: Decision) -> Price:
    outcome = _outcome(task, rows, decision)
    if follows_llama(task) and decision.is_single_pick:
        mcp = _llamas_mcp(task, rows, decision)
    else:
        mcp = np.abs(outcome.performance - attainable(task, rows, decision))
    return Price(outcome.success, outcome.par10, mcp, outcome.performance)


def judged_losses(task: Task, rows: np.ndarray, decision: Decision) -> np.ndarray:
    """PAR10 where there is one, else performance with lower as better."""
    return task.objective.judged(_outcome(task, rows, decision))


def solved_by(task: Task, rows: np.ndarray, decision: Decision, price: Price) -> np.ndarray:
    """What ends each instance: a presolver, the features, the pick, another slot, or nothing."""
    is_solved = price.success > 0
    if decision.is_single_pick and not task.step_table.presolves.any():
        return np.where(is_solved, "pick", "nothing").astype(object)
    schedules = decision.what_runs

    def suffices(slots: np.ndarray, steps: Sequence[str]) -> np.ndarray:
        """Whether the instance ends just as soon with only the marked slots."""
        fewer = Schedules(np.where(slots, schedules.entries, EMPTY), schedules.seconds)
        outcome = price_schedules(task, rows, fewer, steps, decision.presolvers)
        return (outcome.success > 0) & (outcome.performance == price.performance)

    is_step = schedules.entries >= len(task.algorithms)
    is_pick = schedules.entries == decision.picks[:, None, None]
    stages = {
        "presolver": suffices(np.zeros_like(is_step), ()),
        "features": suffices(is_step, decision.steps),
        "pick": suffices(is_step | is_pick, decision.steps),
        "other slot": is_solved,
    }
    return np.select(list(stages.values()), list(stages), "nothing").astype(object)
