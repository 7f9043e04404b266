"""The options of the protocol, and those of execution. Keywords, flags and help texts all come from these."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Protocol, Self, TypeAlias

from asel.common._errors import InputError, check_choice, check_integer, check_switch
from asel.common._files import DEFAULT_ENCODING, PathLike, check_encoding
from asel.common._syntax import Names, name_list

ADDED_STEPS = ("dropping", "scaling", "costs", "penalty", "sorting")


class Splitter(Protocol):
    """Such as scikit-learn's KFold."""

    @property
    def split(self) -> Callable[..., Iterable[object]]: ...


Groups: TypeAlias = PathLike | Mapping[str, object] | Iterable[object] | None
# A scheme's name, a splitter, or pairs of training and test rows.
SplitLike: TypeAlias = str | Splitter | Iterable[object] | None
# An address, a client or a cluster. Dask is optional, so its classes cannot be named.
Scheduler: TypeAlias = object


def _option(default: Any, explanation: str, metavar: str | None = None, on_command_line: Any = None) -> Any:
    """`on_command_line` is the flag's type, where Python takes more than a flag can."""
    return field(
        default=default, metadata={"help": explanation, "metavar": metavar, "flag_type": on_command_line}
    )


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _plain_groups(groups: Any) -> str | dict[str, str] | list[str]:
    if isinstance(groups, str | os.PathLike):
        return str(groups)
    if hasattr(groups, "items"):
        return {str(name): str(group) for name, group in groups.items()}
    if isinstance(groups, Iterable):
        return [str(group) for group in groups]
    raise InputError(
        f"groups is a file, the word folder, a mapping from ids, or a group per instance; got {groups!r}."
    )


@dataclass(frozen=True)
class _Options:
    @classmethod
    def among(cls, arguments: Mapping[str, object], **others: object) -> Self:
        """Picks its fields from a public function's `locals()`. Those that the function lacks keep their defaults."""
        given = {**arguments, **others}
        return cls(**{each.name: given[each.name] for each in fields(cls) if each.name in given})


@dataclass(frozen=True)
class Settings(_Options):
    """All that a result depends on, besides the data and the model."""

    measure: str | None = _option(None, "The performance measure. Default: the scenario's first.", "M")
    steps: Names = _option(None, "The feature steps to use and pay for.", "A,B", str | None)
    all_features: bool = _option(False, "Give learners every feature, but charge only the chosen steps.")
    impute: str | None = _option(
        None,
        "Learn fill-in values and the penalty from training rows, or from all rows as in 2014. "
        "Default: train, but all for the suite aslib-2014, parity and export.",
        "train|all",
    )
    weights: bool = _option(False, "Weigh instances by what a wrong pick costs.")
    repeated_runs: str = _option("skip", "Leave out or average repeated algorithm runs.", "skip|mean")
    average: str = _option("folds", "Average by fold first, or over all instances.", "folds|instances")
    seed: int = _option(0, "The seed of all that is random.", "N")
    cutoff: float | None = _option(None, "The cutoff of an .rds file; 0 if it holds no runtimes.", "SECONDS")
    groups: Any = _option(
        None, "Instance families: a table of ids and groups, or the word folder.", "FILE", str | None
    )
    split: Any = _option(
        None, "Such as 'kfold(k=5, repeats=2)', train-test or bootstrap.", "SCHEME", str | None
    )
    algorithms: Names = _option(None, "Use only these algorithms.", "A,B", str | None)
    drop_unsolved: bool = _option(False, "Leave out instances that no algorithm solves.")
    seeds: int = _option(1, "Run this many seeds, from the first on.", "N")
    par: float | None = _option(None, "Add columns for PAR with this factor.", "K")
    ranking: bool = _option(False, "Add each instance's ranking of algorithms to the predictions.")
    encoding: str = _option(DEFAULT_ENCODING, "The encoding of your tables, such as cp1252.", "NAME")
    without: Names = _option(
        None, f"Switch off steps of the protocol: {', '.join(ADDED_STEPS)}.", "A,B", str | None
    )
    as_llama: bool = _option(False, "Switch them all off, weigh as LLAMA does, and average over instances.")
    normalize: bool = _option(False, "Scale the features all the same, as LLAMA's normalize does.")

    def __post_init__(self) -> None:
        for step in name_list(self.without) or ():
            check_choice("without", step, ADDED_STEPS)
        check_choice("impute", self.impute or "train", ("train", "all"))
        check_choice("repeated_runs", self.repeated_runs, ("skip", "mean"))
        check_choice("average", self.average, ("folds", "instances"))
        check_integer("seed", self.seed, 0, 10**9)
        check_integer("seeds", self.seeds, 1, 1000)
        check_encoding(self.encoding)
        if self.par is not None and not (_is_number(self.par) and 1 <= self.par < 1e9):
            raise InputError(f"par is the factor on the cutoff, at least 1; got {self.par!r}.")
        if self.cutoff is not None and not (_is_number(self.cutoff) and self.cutoff >= 0):
            raise InputError(f"cutoff must be a number of seconds, or 0 for a quality; got {self.cutoff!r}.")
        for name, value in self._plain_values().items():
            object.__setattr__(self, name, value)

    def _plain_values(self) -> dict[str, Any]:
        """In one form each, so that equal settings compare equal and can be written as JSON."""
        plain: dict[str, Any] = {"seed": int(self.seed), "seeds": int(self.seeds)}
        plain["impute"] = self.impute or "train"
        for name in ("all_features", "weights", "drop_unsolved", "ranking", "as_llama", "normalize"):
            check_switch(name, getattr(self, name))
            plain[name] = bool(getattr(self, name))
        for name in ("par", "cutoff"):
            if getattr(self, name) is not None:
                plain[name] = float(getattr(self, name))
        plain["algorithms"] = name_list(self.algorithms)
        plain["without"] = name_list(self.without)
        if plain["as_llama"]:
            plain |= {"weights": True, "average": "instances"}
        plain["steps"] = name_list(self.steps)
        if self.groups is not None:
            plain["groups"] = _plain_groups(self.groups)
        if isinstance(self.split, Iterable) and not isinstance(self.split, str):
            # A generator could serve only the first of several scenarios.
            plain["split"] = list(self.split)
        return plain

    @property
    def all_seeds(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    @property
    def switched_off(self) -> tuple[str, ...]:
        off = {*(ADDED_STEPS if self.as_llama else self.without or ())} - (
            {"scaling"} if self.normalize else set()
        )
        return tuple(step for step in ADDED_STEPS if step in off)

    def recorded(self) -> dict[str, Any]:
        """As plain values. Splits of the user's own are in the task's hash."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        if isinstance(self.split, list):
            values["split"] = f"{len(self.split)} given pairs of rows"
        elif self.split is not None and not isinstance(self.split, str):
            values["split"] = type(self.split).__name__
        return values


@dataclass(frozen=True)
class Execution(_Options):
    """Where work is done, which never changes a result."""

    jobs: int = _option(1, "Worker processes; -1 for one per core.", "N")
    scheduler: Any = _option(None, "Run on the Dask cluster with this scheduler.", "ADDRESS", str | None)
    timeout: float | None = _option(None, "Fail a model that takes longer on one fold.", "SECONDS")

    def __post_init__(self) -> None:
        if self.jobs != -1:
            check_integer("jobs", self.jobs, 1, 1024)
        if self.timeout is not None and not (_is_number(self.timeout) and 0 < self.timeout < 1e9):
            raise InputError(f"timeout must be a positive number of seconds; got {self.timeout!r}.")
