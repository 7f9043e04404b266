"""The shared options as keywords of public functions: their types, and the signatures that `help` shows."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import wraps
from typing import Any, ParamSpec, TypedDict, TypeVar, get_args

from asel.common._errors import InputError, check_switch, unknown, warn
from asel.common._files import PathLike
from asel.common._settings import Execution, Settings
from asel.common._syntax import Names

P = ParamSpec("P")
R = TypeVar("R")
FIELDS = {each.name: each for each in (*fields(Settings), *fields(Execution))}
# They shape no output that could go missing, so a function that has no use for them only warns.
_HARMLESS = ("average", "split")


class FitOptions(TypedDict, total=False):
    measure: str | None
    steps: Names
    all_features: bool
    impute: str | None
    weights: bool
    repeated_runs: str
    seed: int
    cutoff: float | None
    groups: PathLike | Mapping[str, Any] | Iterable[Any] | None
    algorithms: Names
    drop_unsolved: bool
    encoding: str
    without: Names
    as_llama: bool
    normalize: bool


class TaskOptions(FitOptions, total=False):
    split: Any


class ScoreOptions(TaskOptions, total=False):
    average: str
    seeds: int
    par: float | None


class ExecutionOptions(TypedDict, total=False):
    jobs: int
    scheduler: Any
    timeout: float | None


class ParallelTaskOptions(TaskOptions, ExecutionOptions, total=False):
    pass


class StepOptions(ParallelTaskOptions, total=False):
    average: str


class RunOptions(ScoreOptions, ExecutionOptions, total=False):
    ranking: bool


def settings_of(options: Mapping[str, Any]) -> Settings:
    return Settings(**{each.name: options[each.name] for each in fields(Settings) if each.name in options})


def as_in_2014(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options under the original protocol, unless the user has chosen otherwise."""
    return {**options, "impute": options.get("impute") or "all"}


def execution_of(options: Mapping[str, Any]) -> Execution:
    return Execution(**{each.name: options[each.name] for each in fields(Execution) if each.name in options})


def _without_unused(name: str, keywords: dict[str, Any], valid: Iterable[str]) -> dict[str, Any]:
    for keyword in keywords.keys() - set(valid):
        if keyword not in FIELDS:
            raise unknown("option", keyword, valid)
        is_default = (
            isinstance(keywords[keyword], str | int | None) and keywords[keyword] == FIELDS[keyword].default
        )
        if not is_default and keyword not in _HARMLESS:
            raise InputError(f"{name} has no use for {keyword}. Leave it out.")
        if not is_default:
            warn(f"{name} has no use for {keyword}, which is ignored.")
    return {keyword: value for keyword, value in keywords.items() if keyword in valid}


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Check a function's switches. If it takes `**options`, list those in its signature and help, and refuse others."""
    signature = inspect.signature(function)
    parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    rest = [each for each in signature.parameters.values() if each.kind == each.VAR_KEYWORD]
    shared = get_args(rest[0].annotation)[0].__annotations__ if rest else {}
    for name, kind in shared.items():
        parameters.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=FIELDS[name].default, annotation=kind
            )
        )
    valid = [each.name for each in parameters]
    switches = [each.name for each in parameters if each.annotation is bool]

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> R:
        for name in switches:
            check_switch(name, keywords.get(name, False))
        return function(
            *arguments, **(_without_unused(function.__name__, keywords, valid) if shared else keywords)
        )

    checked.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    if shared:
        lines = "".join(f"{name}: {FIELDS[name].metadata['help']}\n" for name in shared)
        checked.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n{textwrap.indent(lines, '    ')}"
    return checked
