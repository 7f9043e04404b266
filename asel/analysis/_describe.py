"""`asel.describe`: what a scenario holds, and how much selection could gain on it."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from asel.common import TaskOptions, public
from asel.scenario import folder_count
from asel.selectors import SingleBest
from asel.study import ScenarioLike, experiment_from, gap_closed, judged_metric


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """All figures are means over instances."""

    summary: dict[str, Any]
    algorithms: pd.DataFrame
    steps: pd.DataFrame

    def __repr__(self) -> str:
        tables = (table.to_string(index=False) for table in (self.algorithms, self.steps))
        return "\n\n".join([pd.Series(self.summary).to_string(), *tables])


@public
def describe(scenario: ScenarioLike, **options: Unpack[TaskOptions]) -> Description:
    """The facts of a scenario. Repeated runs are averaged.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.

    Returns:
        A description, with the tables `summary`, `algorithms` and `steps`.

    Example:
        >>> len(asel.describe("sparse-solvers").algorithms)
        5
    """
    experiment, _ = experiment_from(scenario, {"repeated_runs": "mean", **options})
    task = experiment.task
    free, metric, charge = task.with_steps(()), judged_metric(task), task.charge
    loss, single_best = free.judged_loss, SingleBest().hindsight(experiment)[0, 0]
    sbs, vbs = loss[:, single_best].mean(), loss.min(axis=1).mean()
    summary = {
        "scenario": task.name,
        "instances": len(task.instances),
        "algorithms": len(task.algorithms),
        "features": len(task.columns),
        "missing_feature_values": int(np.isnan(task.raw_features).sum()),
        "folds": len(experiment.splits),
        "folders": folder_count(task.instances),
        "cutoff": task.cutoff,
        "maximize": task.maximize,
        "unsolved": int((free.success == 0).all(axis=1).sum()),
        "presolved": int(charge.presolved.sum()),
        "mean_feature_cost": float(charge.seconds.mean()),
        "single_best": task.algorithms[single_best],
        f"sbs_{metric}": float(task.objective.as_loss(sbs)),
        f"vbs_{metric}": float(task.objective.as_loss(vbs)),
        "possible_gain": float(sbs - vbs),
        "gap_closable_with_costs": float(gap_closed(task.judged_loss.min(axis=1).mean(), sbs, vbs)),
    }
    is_best = (free.loss == free.loss.min(axis=1, keepdims=True)) & (free.success > 0)
    algorithms = pd.DataFrame(
        {
            "algorithm": task.algorithms,
            **{
                name: getattr(free.outcome, name).mean(axis=0) for name in ("success", "par10", "performance")
            },
            "best_on": is_best.sum(axis=0),
            "only_solver_on": ((free.success > 0) & ((free.success > 0).sum(axis=1, keepdims=True) == 1)).sum(
                axis=0
            ),
        }
    )
    rules = task.step_table.rules
    steps = pd.DataFrame(
        {
            "step": rules.names,
            "used": [name in task.steps for name in rules.names],
            "features": [len(step.provides) for step in rules.by_name.values()],
            "mean_cost": task.step_table.costs.mean(axis=0),
            "max_cost": task.step_table.costs.max(axis=0),
            "presolves": task.step_table.presolves.sum(axis=0),
            "requires": [",".join(step.requires) for step in rules.by_name.values()],
        }
    )
    return Description(
        summary, algorithms.iloc[np.argsort(loss.mean(axis=0), kind="stable")].reset_index(drop=True), steps
    )
