"""A job, and what a worker process does with it."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from asel.common import describe_failure
from asel.jobs._process import CrashError


class Shared(NamedTuple):
    """A large value that many jobs take. It reaches a worker once, which knows it again by its key."""

    key: str
    value: Any


@dataclass(frozen=True)
class Job:
    """The call `function(*arguments)`, with the value of `shared` before the arguments if there is one."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    shared: Shared | None = None


@dataclass(frozen=True)
class Reply:
    value: Any = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0


Work = Iterable[tuple[Any, Job]]
# Takes (key, job) pairs, and yields (key, reply) pairs as they finish.
Executor = Callable[[Work], Iterator[tuple[Any, Reply]]]
_kept: dict[str, Any] = {}


def perform(job: Job, retry: bool = True) -> Reply:
    """If a child process of the job's own crashes, such as Java or R, it is tried once more."""
    arguments = job.arguments if job.shared is None else (job.shared.value, *job.arguments)
    start = time.perf_counter()
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            value = job.function(*arguments)
        messages = dict.fromkeys(str(warning.message) for warning in caught)
        return Reply(value, warnings=tuple(messages), seconds=time.perf_counter() - start)
    except Exception as error:
        if retry and isinstance(error, CrashError):
            return perform(job, retry=False)
        return Reply(error=describe_failure(error), seconds=time.perf_counter() - start)


def load(job: Job) -> None:
    """Nothing is left to do: receiving a job imports the modules that it names."""


def holds(key: str) -> bool:
    return key in _kept


def keep(shared: Shared) -> None:
    _kept.clear()
    _kept[shared.key] = shared.value


def perform_on_kept(key: str, job: Job) -> Reply:
    return perform(replace(job, shared=Shared(key, _kept[key])))
