"""Search spaces, and drawing from them with Optuna's samplers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from asel.common import InputError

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
        if not isinstance(dimension.choices, list | tuple) or not dimension.choices:
            raise InputError(f"The choices of {name} must be a list of at least one.")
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
    for other, wanted in dimension.when.items():
        choices = earlier[other].choices
        can_hold = (
            any(_same(choice, wanted) for choice in choices) if choices else isinstance(wanted, Integral)
        )
        if not can_hold:
            raise InputError(
                f"{name} would never be searched, since {other} is never {wanted!r}. Give one of its values."
            )
    return dimension


def parse_space(given: Mapping[str, Any]) -> Space:
    if not isinstance(given, Mapping) or not given:
        raise InputError("A search space maps names to (low, high), (low, high, 'log') or [choices].")
    space: Space = {}
    for name, dimension in given.items():
        space[name] = _dimension(name, dimension, space)
    return space


def with_models(given: Any, resolve: Callable[[Any], Any]) -> Any:
    """A space in which the values of the parameter `model` are selectors, also where others depend on them."""
    if not isinstance(given, Mapping) or not isinstance(given.get("model"), list):
        return given
    space = {**given, "model": [resolve(choice) for choice in given["model"]]}
    for name, dimension in given.items():
        if isinstance(dimension, Mapping) and "model" in dimension.get("when", ()):
            space[name] = {
                **dimension,
                "when": {**dimension["when"], "model": resolve(dimension["when"]["model"])},
            }
    return space


def _same(first: Any, second: Any) -> bool:
    """Estimators have no equality of their own."""
    return (
        joblib.hash(first) == joblib.hash(second)
        if isinstance(first, BaseEstimator)
        else bool(first == second)
    )


def _distribution(dimension: Dimension) -> Any:
    """Choices go by position, since Optuna takes only plain values."""
    from optuna import distributions

    if dimension.choices is not None:
        return distributions.CategoricalDistribution(range(len(dimension.choices)))
    is_whole = isinstance(dimension.low, Integral) and isinstance(dimension.high, Integral)
    kind: Any = distributions.IntDistribution if is_whole else distributions.FloatDistribution
    return kind(dimension.low, dimension.high, log=dimension.log)


def _encoded(dimension: Dimension, value: Any) -> Any:
    if dimension.choices is None:
        return value
    return [_same(choice, value) for choice in dimension.choices].index(True)


def _suggested(trial: Any, name: str, dimension: Dimension) -> Any:
    if dimension.choices is not None:
        return dimension.choices[trial.suggest_categorical(name, range(len(dimension.choices)))]
    is_whole = isinstance(dimension.low, Integral) and isinstance(dimension.high, Integral)
    suggest = trial.suggest_int if is_whole else trial.suggest_float
    return suggest(name, dimension.low, dimension.high, log=dimension.log)


def draw(space: Space, sampler: str, seed: int, history: Sequence[tuple[Params, float]]) -> Params:
    """The next trial. It depends on the seed and the history alone, so a stopped search continues exactly."""
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        make = optuna.samplers.TPESampler if sampler == "tpe" else optuna.samplers.RandomSampler
        study = optuna.create_study(sampler=make(seed=seed))
    finally:
        optuna.logging.set_verbosity(verbosity)
    for earlier, loss in history:
        if earlier and not np.isnan(loss):
            values = {name: _encoded(space[name], value) for name, value in earlier.items()}
            distributions = {name: _distribution(space[name]) for name in earlier}
            study.add_trial(optuna.trial.create_trial(params=values, distributions=distributions, value=loss))
    trial = study.ask()
    params: Params = {}
    for name, dimension in space.items():
        if all(other in params and _same(params[other], value) for other, value in dimension.when.items()):
            params[name] = _suggested(trial, name, dimension)
    return params


def is_plain(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)
