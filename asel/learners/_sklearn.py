"""scikit-learn's own estimators, by name."""

import inspect
from functools import cache
from typing import Any

from sklearn.utils import all_estimators

from asel.common import InputError, describe_failure, unknown


@cache
def sklearn_classes() -> dict[str, type]:
    return dict(all_estimators())


def construct(estimator_class: type, label: str, options: dict[str, Any]) -> Any:
    """Build an estimator, and refuse bad parameters now rather than in the first fold."""
    valid = list(inspect.signature(estimator_class.__init__).parameters)[1:]  # type: ignore[misc]
    for option in options:
        if option not in valid:
            raise unknown(f"parameter of {label}:", option, valid)
    try:
        estimator = estimator_class(**options)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()  # noqa: SLF001
        if hasattr(estimator, "check_parameters") and estimator_class.__module__.startswith("asel."):
            estimator.check_parameters()
    except (TypeError, ValueError) as error:
        raise InputError(f"{label}: {error}") from None
    except Exception as error:
        raise InputError(f"{label}: {describe_failure(error)}") from None
    return estimator


def sklearn_learner(name: str, options: dict[str, Any]) -> Any:
    short = name.rpartition(".")[2]
    if short not in sklearn_classes():
        raise unknown("model", f"sklearn.{name}", [f"sklearn.{known}" for known in sklearn_classes()])
    return construct(sklearn_classes()[short], f"sklearn.{name}", options)
