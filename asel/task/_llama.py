"""A task that leaves out steps of the protocol, as a plain LLAMA script does."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from asel.runtime import Scaling
from asel.task._objective import Outcome
from asel.task._task import Task, frozen


@dataclass(frozen=True, eq=False, repr=False)
class LlamaTask(Task):
    """Learners see it otherwise, but decisions are priced as ever.

    Attributes:
        switched_off: The steps that `--without` names.
        as_llama: Whether selectors also weigh and cluster as LLAMA does.
    """

    switched_off: tuple[str, ...] = ()
    as_llama: bool = False

    @cached_property
    def scaling(self) -> Scaling:
        return replace(super().scaling, scales="scaling" not in self.switched_off)

    @cached_property
    def _taught(self) -> Outcome:
        adds_costs = "costs" not in self.switched_off
        outcome = self.outcome if adds_costs else self.free_outcome
        if "penalty" not in self.switched_off:
            return outcome
        # A failed run keeps the value that it recorded.
        recorded = self.runs.mean(np.nan_to_num(self.runs.values, nan=self.objective.penalty))
        if adds_costs:
            recorded = recorded + self.charge.seconds[:, None]
        return outcome._replace(performance=frozen(recorded))


def follows_llama(task: Task) -> bool:
    """Whether the run has `--as-llama`."""
    return isinstance(task, LlamaTask) and task.as_llama


def switched_off(task: Task, steps: tuple[str, ...], as_llama: bool) -> Task:
    """The task without these steps of the protocol."""
    if not steps:
        return task
    same = {each.name: getattr(task, each.name) for each in fields(Task)}
    return LlamaTask(**same, switched_off=steps, as_llama=as_llama)
