"""The one scorer: it prices decisions by the protocol, and averages the prices."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from asel.evaluation._attainable import attainable
from asel.runtime import EMPTY, Decision, Schedules, pick_as_json
from asel.task import Outcome, Task, price_schedules

METRICS = ("success", "par10", "mcp", "performance")
PREDICTION_COLUMNS = (
    *("scenario", "model", "repetition", "fold", "instance_id", "algorithm", "presolvers", "steps"),
    *METRICS,
    "seed",
)


def _outcome(task: Task, rows: np.ndarray, decision: Decision) -> Outcome:
    return price_schedules(task, rows, decision.what_runs, decision.steps, decision.presolvers)


def price_decision(task: Task, rows: np.ndarray, decision: Decision) -> dict[str, np.ndarray]:
    outcome = _outcome(task, rows, decision)
    if task.preparation.as_llama and not (decision.presolvers or decision.schedules):
        # LLAMA measures this on the recorded values.
        recorded = task.loss[rows]
        reached, best = recorded[np.arange(len(rows)), decision.ranking[:, 0]], recorded.min(axis=1)
    else:
        reached, best = outcome.performance, attainable(task, rows, decision)
    return {
        "success": outcome.success,
        "par10": outcome.par10,
        "mcp": np.abs(reached - best),
        "performance": outcome.performance,
    }


def judged_losses(task: Task, rows: np.ndarray, decision: Decision) -> np.ndarray:
    """PAR10 where there is one, else performance with lower as better."""
    return task.objective.judged(_outcome(task, rows, decision))


def _solved_by(task: Task, rows: np.ndarray, decision: Decision, price: dict[str, np.ndarray]) -> np.ndarray:
    """What ends each instance: a presolver, the features, the pick, another slot, or nothing."""
    if not (decision.presolvers or decision.schedules or task.step_table.presolves.any()):
        return np.where(price["success"] > 0, "pick", "nothing").astype(object)
    schedules = decision.what_runs

    def suffices(entries: np.ndarray, steps: Sequence[str]) -> np.ndarray:
        outcome = price_schedules(
            task, rows, Schedules(entries, schedules.seconds), steps, decision.presolvers
        )
        return (outcome.success > 0) & (outcome.performance == price["performance"])

    is_step = schedules.entries >= len(task.algorithms)
    is_pick = schedules.entries == decision.ranking[:, :1, None]
    stages = {
        "presolver": suffices(np.full_like(schedules.entries, EMPTY), ()),
        "features": suffices(np.where(is_step, schedules.entries, EMPTY), decision.steps),
        "pick": suffices(np.where(is_step | is_pick, schedules.entries, EMPTY), decision.steps),
        "other slot": price["success"] > 0,
    }
    return np.select(list(stages.values()), list(stages), "nothing").astype(object)


@lru_cache(maxsize=64)
def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _schedule_texts(task: Task, decision: Decision) -> np.ndarray:
    if decision.schedules is None:
        by_pick = [pick_as_json(name) for name in task.algorithms]
        return np.array(by_pick, dtype=object)[decision.ranking[:, 0]]
    schedules = decision.schedules.as_lists(task.algorithms, task.step_table.rules.names)
    return np.array([json.dumps(each, ensure_ascii=False) for each in schedules], dtype=object)


def prediction_rows(
    task: Task, model: str, seed: int, decisions: Sequence[Decision], with_ranking: bool = False
) -> pd.DataFrame:
    algorithms, splits = np.array(task.algorithms, dtype=object), task.splits
    prices = [price_decision(task, split.test, each) for split, each in zip(splits, decisions, strict=True)]

    for split, decision, price in zip(splits, decisions, prices, strict=True):
        price["solved_by"] = _solved_by(task, split.test, decision, price)

    def per_row(by_fold: list[Any], dtype: type) -> np.ndarray:
        return np.repeat(np.array(by_fold, dtype), [len(split.test) for split in splits])

    columns = {
        "scenario": task.name,
        "model": model,
        "repetition": per_row([split.repetition for split in splits], int),
        "fold": per_row([split.fold for split in splits], int),
        "instance_id": task.instances[np.concatenate([split.test for split in splits])],
        "algorithm": algorithms[np.concatenate([each.ranking[:, 0] for each in decisions])],
        "presolvers": per_row([_as_json(each.presolvers) for each in decisions], object),
        "steps": per_row([_as_json(each.steps) for each in decisions], object),
        **{name: np.concatenate([price[name] for price in prices]) for name in METRICS},
        "seed": seed,
        "schedule": np.concatenate([_schedule_texts(task, each) for each in decisions]),
    }
    columns["solved_by"] = np.concatenate([price["solved_by"] for price in prices])
    if task.group_names is not None:
        columns["group"] = task.group_names[np.concatenate([split.test for split in splits])]
    if with_ranking:
        columns["ranking"] = [_as_json(tuple(row)) for each in decisions for row in algorithms[each.ranking]]
    return pd.DataFrame(columns)


def averaged(predictions: pd.DataFrame, average: str) -> pd.Series:
    """The metrics of one scenario and model."""
    metrics = predictions.select_dtypes(float)
    if average == "folds":
        metrics = metrics.groupby([predictions[key] for key in ("seed", "repetition", "fold")]).mean()
    return metrics.mean()


def row_weights(predictions: pd.DataFrame, average: str) -> pd.Series:
    """What each row of one scenario and model counts for in `averaged`. They add up to 1."""
    if average == "instances":
        return pd.Series(1 / len(predictions), predictions.index)
    folds = predictions.groupby(["seed", "repetition", "fold"])
    return 1 / (folds["fold"].transform("size") * folds.ngroups)


def difference(first: float, second: float) -> float:
    """Exactly 0 where two means differ only by the order in which they were summed."""
    return 0.0 if math.isclose(first, second, rel_tol=1e-12) else first - second


def gap_closed(model: float, single_best: float, virtual_best: float) -> float:
    gap = difference(single_best, virtual_best)
    if not gap:
        return np.nan
    if not difference(model, virtual_best):
        return 1.0
    # Adding 0 turns -0.0 into 0.0.
    return difference(single_best, model) / gap + 0.0
