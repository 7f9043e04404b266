"""asel's PED-ANOVA for Optuna's own functions and plots."""

from collections.abc import Callable
from typing import Any

from optuna.importance import BaseImportanceEvaluator

from asel.common import unknown
from asel.importance._ped_anova import ped_anova
from asel.importance.trials._optuna import from_study


class PedAnovaEvaluator(BaseImportanceEvaluator):
    """An evaluator for `optuna.importance.get_param_importances` and `plot_param_importances`.

    Args:
        top: The share of the best trials that forms the top set.
        region: The share that it is compared with. Below 1, the importance is local.

    Example:
        >>> import optuna
        >>> study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
        >>> study.optimize(lambda trial: trial.suggest_float("a", 0, 1) * 0 + trial.suggest_float("b", 0, 1), 200)
        >>> list(optuna.importance.get_param_importances(study, evaluator=asel.PedAnovaEvaluator()))
        ['b', 'a']
    """

    def __init__(self, top: float = 0.1, region: float = 1.0) -> None:
        self.top = top
        self.region = region

    def evaluate(
        self, study: Any, params: list[str] | None = None, *, target: Callable[[Any], float] | None = None
    ) -> dict[str, float]:
        """Each parameter's importance, the largest first.

        Args:
            study: An Optuna study.
            params: The parameters to rank. Default: all.
            target: A trial's value in place of the objective. As in Optuna's own PED-ANOVA, lower is better.
        """
        trials = from_study(study, target)
        names = list(trials.parameters) if params is None else params
        absent = [name for name in names if name not in trials.parameters]
        if absent:
            raise unknown("parameter", absent[0], trials.parameters)
        if not names:
            return {}
        table = ped_anova(
            trials.parameters[names],
            trials.loss,
            self.top,
            self.region,
            maximize=trials.maximize,
            log=[name for name in trials.log if name in names],
            categorical=[name for name in trials.categorical if name in names],
            bootstrap=0,
        )
        return table["importance"].to_dict()
