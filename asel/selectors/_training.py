"""The one way to train: fit a copy, and adapt what docs/selectors.md lets it hand back."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace

from asel.budget import completed
from asel.common import InputError
from asel.runtime import Adapted, Presolvers, Rule, ScheduleError, as_rule, checked_slot
from asel.selectors._base import Selector
from asel.selectors._trained import Trained, WholePolicy
from asel.task import Task


def checked_presolvers(given: object, task: Task) -> Presolvers:
    """Raises an `InputError` unless they are (algorithm, seconds) that can run on the task."""
    if given is None:
        return ()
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


def rule_of(fitted: Selector) -> Rule:
    """`rule_` decides, unless the class writes `scores` or `schedules` itself, as a subclass of any selector may."""
    has_own_scores = getattr(fitted.scores, "__func__", None) is not Selector.scores
    has_own_schedules = getattr(fitted.schedules, "__func__", None) is not Selector.schedules
    if has_own_scores or has_own_schedules or not hasattr(fitted, "rule_"):
        return Adapted(fitted, has_own_schedules)
    return as_rule(fitted.rule_)


def policy_of(fitted: Selector, task: Task) -> Trained:
    """What `train` gives, for a selector that is fitted already.

    Args:
        fitted: The selector.
        task: The task that its `fit` was given.
    """
    rule = rule_of(fitted)
    presolvers = checked_presolvers(getattr(fitted, "presolvers_", None), task)
    steps = getattr(fitted, "steps_", None)
    paid = task if steps is None else task.with_steps(steps)

    if isinstance(rule, WholePolicy) and rule.policy.steps == paid.steps:
        return replace(rule.policy, presolvers=presolvers)
    return Trained(
        rule=rule,
        algorithms=task.algorithms,
        by_mean=paid.by_mean,
        columns=paid.columns,
        scaling=None if fitted.takes_raw_features else paid.scaling,
        steps=paid.steps,
        presolvers=presolvers,
        cutoff=task.cutoff,
        selector=fitted,
        training=task,
    )


def train(selector: Selector, task: Task) -> Trained:
    """Fit a copy of a selector.

    Args:
        selector: It stays as it is.
        task: The training rows. Capped and unmeasured runs are first replaced by estimates.

    Returns:
        A policy, with `presolvers`, `steps` and `rank_rows(task, rows)`.
    """
    task = completed(task)
    fitted = deepcopy(selector)
    fitted.fit(task)
    return policy_of(fitted, task)
