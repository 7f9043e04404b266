"""A portfolio that is given in Python: functions as solvers, and objects as instances."""

import fnmatch
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import cloudpickle

from asel.common import InputError, TomlFile, check_limit, check_switches, describe_failure
from asel.solvers._command import Command
from asel.solvers._portfolio import Portfolio, assembled

Function = Callable[..., object]


class _Arguments(TomlFile):
    """They are checked as a file's keys are."""

    def __init__(self, content: Mapping[str, object]) -> None:
        self.path = Path("PythonPortfolio")
        self.content = {key: value for key, value in content.items() if value is not None}

    def error(self, key: str, message: str, table: str = "") -> InputError:
        return InputError(message)


def _hash_of(value: object, files: dict[str, str] | None = None) -> str:
    # Only a collection needs it, and it loads much.
    from asel.solvers._value_hash import value_hash

    return value_hash(value, {} if files is None else files)


def _check_picklable(what: str, value: object) -> None:
    try:
        cloudpickle.dumps(value)
    except Exception as error:
        raise InputError(
            f"{what} cannot be pickled, so it cannot reach another process: {describe_failure(error)}"
        ) from None


def _commands(argument: str, functions: object, is_step: bool, has_quality: bool) -> dict[str, Command]:
    if not isinstance(functions, Mapping):
        raise InputError(f"{argument} must be a dict of names and functions.")
    commands = {}
    for name, function in functions.items():
        if not (name and isinstance(name, str) and callable(function)):
            raise InputError(f"{argument} must be a dict of names and functions; got {name!r}: {function!r}.")
        _check_picklable(f"The function {name}", function)
        commands[name] = Command(
            words=(),
            folder=str(Path.cwd()),
            is_step=is_step,
            quality="its value" if has_quality else None,
            function=function,
            version=partial(_hash_of, function),
        )
    return commands


def _by_id(instances: Mapping[str, object] | Sequence[object]) -> dict[str, object]:
    if isinstance(instances, str | bytes) or not isinstance(instances, Mapping | Sequence):
        raise InputError("instances must be a dict of ids and objects, or a list of objects.")
    pairs = instances.items() if isinstance(instances, Mapping) else enumerate(instances)
    by_id = {str(name): instance for name, instance in pairs}
    if len(by_id) < len(instances) or "" in by_id:
        raise InputError("The ids of instances must be different as text, and not empty.")
    return by_id


class PythonPortfolio(Portfolio):
    """What `collect`, `verify` and `solve` take in place of a portfolio file.

    Each call runs in a process of its own, under the same limits as a command. A function that has a parameter
    `seed` gets the number of the repetition.

    Args:
        solvers: Functions by name. Each takes an instance, and fails by raising. A number or a text that it
            returns is its answer, which must agree with the others'.
        instances: Picklable objects by id. A list's ids are its positions. `solve` needs none.
        features: A function that takes an instance and returns a dict of numbers, or several by name.
        cutoff: The CPU seconds of a run.
        quality: Whether the solvers return a quality, which is then measured in place of the runtime.
        feature_limit: The CPU seconds of each feature function.
        settings: Any of a portfolio file's other keys, such as `memory`, `maximize`, `tolerance` or `repetitions`.
    """

    def __init__(
        self,
        solvers: Mapping[str, Function],
        instances: Mapping[str, object] | Sequence[object] = (),
        features: Function | Mapping[str, Function] | None = None,
        *,
        cutoff: float,
        quality: bool = False,
        feature_limit: float | None = None,
        **settings: object,
    ) -> None:
        check_switches(quality=quality)
        algorithms = _commands("solvers", solvers, False, quality)
        if not algorithms:
            raise InputError("solvers is empty.")
        check_limit("algorithms", len(algorithms), "solvers")
        named = {"features": features} if callable(features) else features
        steps = _commands("features", {} if named is None else named, True, False)
        tables = {name: {} if feature_limit is None else {"limit": feature_limit} for name in steps}
        described = {"solvers": {name: {} for name in algorithms}, "features": tables}
        arguments = _Arguments({"cutoff": cutoff, **settings, **described})
        solver_of = {name: name for name in algorithms}
        super().__init__(**vars(assembled(arguments, algorithms, solver_of, steps)))
        self._instances = _by_id(instances)

    def __repr__(self) -> str:
        return f"<PythonPortfolio: {len(self.solvers)} solvers, {len(self._instances)} instances>"

    @property
    def has_objects(self) -> bool:
        return True

    def holds(self, name: str) -> bool:
        return name in self._instances

    def instance(self, name: str) -> object:
        return self._instances[name]

    def instance_hashes(self, names: Iterable[str]) -> dict[str, str]:
        hashes = dict.fromkeys(names, "")
        files: dict[str, str] = {}
        for name in filter(self.holds, hashes):
            _check_picklable(f"The instance {name}", self._instances[name])
            hashes[name] = _hash_of(self._instances[name], files)
        return hashes

    def matching(self, pattern: str) -> set[str]:
        matches = {name for name in self._instances if name == pattern or fnmatch.fnmatchcase(name, pattern)}
        if not matches:
            raise InputError(f"the pattern {pattern} matches no id among the portfolio's instances.")
        return matches

    def _given_instances(self) -> set[str]:
        if len(self._instances) < 2:
            raise InputError("instances must hold two objects or more.")
        return set(self._instances)
