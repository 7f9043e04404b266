"""The shared options as keywords of public functions: their types, and the signatures that `help` shows."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, ParamSpec, TypedDict, TypeVar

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


def as_in_2014(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options under the original protocol, unless the user has chosen otherwise."""
    return {**options, "impute": options.get("impute") or "all"}
