"""Search spaces, and drawing from them with Optuna's samplers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from asel.errors import InputError

SAMPLERS = ("random", "tpe")
Params = dict[str, Any]


@dataclass(frozen=True)
class Dimension:
    """A range, whole if both ends are, or a list of choices. It is active only `when` others have given values."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    choices: Sequence[Any] | None = None
    when: Mapping[str, Any] = field(default_factory=dict)


Space = dict[str, Dimension]


def _dimension(name: str, given: Any, earlier: Space) -> Dimension:
    if isinstance(given, list):
        given = {"choices": given}
    elif isinstance(given, tuple) and len(given) >= 2 and given[2:] in ((), ("log",)):
        given = {"low": given[0], "high": given[1], "log": len(given) == 3}
    try:
        dimension = Dimension(**given)
    except TypeError:
        raise InputError(
            f"The space of {name} must be (low, high), (low, high, 'log') or [choices]; got {given!r}."
        ) from None
    low, high = dimension.low, dimension.high
    if dimension.choices is not None:
        plain = all(choice is None or isinstance(choice, str | int | float) for choice in dimension.choices)
        if not dimension.choices or not plain:
            raise InputError(
                f"The choices of {name} must be numbers, text, True, False or None, and at least one."
            )
    elif not (
        isinstance(low, Real)
        and isinstance(high, Real)
        and (0 if dimension.log else -np.inf) < low <= high < np.inf
    ):
        raise InputError(
            f"The range of {name} needs low <= high, and low > 0 on a log scale; got {low!r} to {high!r}."
        )
    if not isinstance(dimension.when, Mapping) or not dimension.when.keys() <= earlier.keys():
        raise InputError(f"{name} can depend only on parameters that come before it.")
    return dimension


def parse_space(given: Mapping[str, Any]) -> Space:
    if not isinstance(given, Mapping) or not given:
        raise InputError("A search space maps names to (low, high), (low, high, 'log') or [choices].")
    space: Space = {}
    for name, dimension in given.items():
        space[name] = _dimension(name, dimension, space)
    return space


def draw(space: Space, sampler: str, seed: int, history: Sequence[tuple[Params, float]]) -> Params:
    """The next trial. It depends on the seed and the history alone, so a stopped search continues exactly."""
    import optuna
    from optuna import distributions

    def distribution(dimension: Dimension) -> Any:
        if dimension.choices is not None:
            return distributions.CategoricalDistribution(dimension.choices)
        is_whole = isinstance(dimension.low, int) and isinstance(dimension.high, int)
        kind: Any = distributions.IntDistribution if is_whole else distributions.FloatDistribution
        return kind(dimension.low, dimension.high, log=dimension.log)

    known = {name: distribution(dimension) for name, dimension in space.items()}
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        make = optuna.samplers.TPESampler if sampler == "tpe" else optuna.samplers.RandomSampler
        study = optuna.create_study(sampler=make(seed=seed))
    finally:
        optuna.logging.set_verbosity(verbosity)
    study.add_trials(
        optuna.trial.create_trial(
            params=params, distributions={name: known[name] for name in params}, value=loss
        )
        for params, loss in history
        if params and not np.isnan(loss)
    )
    trial = study.ask()
    params: Params = {}
    for name, dimension in space.items():
        if all(other in params and params[other] == value for other, value in dimension.when.items()):
            each = known[name]
            if dimension.choices is not None:
                params[name] = trial.suggest_categorical(name, each.choices)
            else:
                suggest = (
                    trial.suggest_int
                    if isinstance(each, distributions.IntDistribution)
                    else trial.suggest_float
                )
                params[name] = suggest(name, each.low, each.high, log=each.log)
    return params
