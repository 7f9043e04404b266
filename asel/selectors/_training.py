"""The one way to train: fit a copy, and read what the contract lets it hand back."""

import inspect
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from asel.errors import FitError, InputError
from asel.runtime import Policy, Presolvers, ScheduleError, checked_slot
from asel.selectors._base import Selector, Wrapper
from asel.task import Task

_LOOK_ALIKES = {
    "presolvers_": ("presolver", "pre_solver", "presolving", "presolving_schedule", "presolve_schedule"),
    "steps_": ("step", "feature_step"),
    "schedules": ("schedule", "predict_schedule", "get_schedule"),
    "takes_raw_features": (
        "takes_raw_feature",
        "take_raw_feature",
        "takes_raw",
        "raw_feature",
        "use_raw_feature",
    ),
}


def _overrides(selector: Selector, base: type, *methods: str) -> bool:
    return any(
        name in vars(selector) or getattr(type(selector), name) is not getattr(base, name) for name in methods
    )


def _is_attempt(value: Any, meant: str, fitted: Selector, task: Task) -> bool:
    """Whether an attribute has the value that `meant` would, which itself is left unset."""
    if meant == "takes_raw_features":
        return value is True and not fitted.takes_raw_features
    if meant == "schedules":
        has_schedules = _overrides(fitted, Selector, "schedules") or hasattr(fitted, "presolvers_")
        return not has_schedules and (callable(value) or isinstance(value, list | tuple))
    if hasattr(fitted, meant) or not isinstance(value, list | tuple):
        return False
    if meant == "steps_":
        names = task.step_table.rules.names
        return all(isinstance(each, str) and each in names for each in value) and tuple(value) != task.steps
    return True


def _check_spelling(fitted: Selector, task: Task) -> None:
    names = set(dir(fitted)) - set(_LOOK_ALIKES) - set(inspect.signature(type(fitted)).parameters)
    for meant, stems in _LOOK_ALIKES.items():
        for name in sorted(names):
            is_helper = name.startswith("_") and meant != "takes_raw_features"
            if is_helper or name.strip("_").lower().removesuffix("s") not in stems:
                continue
            if _is_attempt(getattr(fitted, name), meant, fitted, task):
                raise FitError(
                    f"asel would ignore the attribute {name}. Call it {meant}, or something unlike that"
                )


def checked_presolvers(given: Any, task: Task) -> Presolvers:
    """Raises an `InputError` unless they are (algorithm, seconds) that can run on the task."""
    if not isinstance(given, Iterable):
        raise InputError("presolvers are a list such as [('minisat', 5), ('clasp', 30)].")
    try:
        presolvers = tuple(checked_slot(slot, task.algorithms) for slot in given)
    except ScheduleError as error:
        raise InputError(f"among the presolvers: {error}") from None
    if presolvers and task.cutoff is None:
        raise InputError("presolvers need runtimes with a cutoff.")
    for name, seconds in presolvers:
        if not 0 < seconds <= task.objective.limit:
            raise InputError(f"the slice of {name} must be above 0 and within the cutoff; got {seconds:g}.")
    return presolvers


def rule_of(fitted: Selector) -> Any:
    """What decides for a fitted selector: its rule, unless it has methods of its own."""
    if hasattr(fitted, "rule_") and not _overrides(fitted, Selector, "scores", "schedules"):
        return fitted.rule_
    return fitted


def policy_of(fitted: Selector, task: Task) -> Policy:
    """What `train` gives, for a selector that is fitted already.

    Args:
        fitted: The selector.
        task: The task that its `fit` was given.
    """
    if isinstance(fitted, Wrapper) and not _overrides(
        fitted, Wrapper, "scores", "schedules", "steps_", "presolvers_"
    ):
        return fitted.policy_
    _check_spelling(fitted, task)
    steps = getattr(fitted, "steps_", None)
    paid = task if steps is None else task.with_steps(steps)
    presolvers = getattr(fitted, "presolvers_", None)
    return Policy(
        rule=rule_of(fitted),
        algorithms=task.algorithms,
        by_mean=paid.by_mean,
        columns=paid.columns,
        scaling=None if fitted.takes_raw_features else paid.scaling,
        steps=paid.steps,
        presolvers=() if presolvers is None else checked_presolvers(presolvers, task),
        cutoff=task.cutoff,
        selector=fitted,
        training=task,
    )


def train(selector: Selector, task: Task) -> Policy:
    """Fit a copy of a selector.

    Args:
        selector: It stays as it is.
        task: The training rows.

    Returns:
        A policy, with `presolvers`, `steps` and `rank_rows(task, rows)`.
    """
    fitted = deepcopy(selector)
    fitted.fit(task)
    return policy_of(fitted, task)
