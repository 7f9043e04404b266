"""A job, and what a worker process does with it."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeVar

from asel.common import describe_failure
from asel.jobs._process import CrashError

# Whatever the caller knows a job by.
Key = TypeVar("Key")


class Shared(NamedTuple):
    """A large value that many jobs take. It reaches a worker once, which knows it again by its key."""

    key: str
    value: object


@dataclass(frozen=True)
class Job:
    """The call `function(*arguments)`, with the value of `shared` before the arguments if there is one."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    shared: Shared | None = None


@dataclass(frozen=True)
class Reply:
    """What a job's function returned, whose type its caller knows, or else the `error`."""

    value: Any = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0


Work = Iterable[tuple[Key, Job]]


class Executor(Protocol):
    def __call__(self, work: Work[Key]) -> Iterator[tuple[Key, Reply]]:
        """Yields each job's key with its reply, in the order in which they finish."""


def perform(job: Job, retry: bool = True) -> Reply:
    """If a child process of the job's own crashes, such as Java or R, it is tried once more."""
    arguments = job.arguments
    if job.shared is not None:
        arguments = (job.shared.value, *arguments)
    start = time.perf_counter()
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            value = job.function(*arguments)
    except Exception as error:
        if retry and isinstance(error, CrashError):
            return perform(job, retry=False)
        return Reply(error=describe_failure(error), seconds=time.perf_counter() - start)
    distinct = dict.fromkeys(str(warning.message) for warning in caught)
    return Reply(value, warnings=tuple(distinct), seconds=time.perf_counter() - start)


# The rest is what a pool calls in its workers. Each keeps the last shared value that it was sent.
_kept: dict[str, object] = {}


def load(job: Job) -> None:
    """Nothing is left to do: receiving a job imports the modules that it names."""


def holds(key: str) -> bool:
    return key in _kept


def keep(shared: Shared) -> None:
    _kept.clear()
    _kept[shared.key] = shared.value


def perform_on_kept(key: str, job: Job) -> Reply:
    return perform(replace(job, shared=Shared(key, _kept[key])))
