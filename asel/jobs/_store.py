"""Doing only the jobs whose results are not stored yet."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

from asel.jobs._worker import Executor, Job, Reply


class Store(Protocol):
    def load(self, key: Any) -> Reply | None:
        """The job's reply, if it is stored."""

    def save(self, key: Any, reply: Reply) -> None: ...


def resumed(
    run: Executor,
    jobs: Mapping[Any, Job],
    store: Store | None,
    is_wanted: Callable[[Any], bool] = lambda key: True,
) -> Iterator[tuple[Any, Reply]]:
    """Stored results come first. A failure is not stored, since its cause may be gone next time.

    `is_wanted` is asked just before a job would start.
    """
    pending = []
    for key in jobs:
        stored = store.load(key) if store else None
        if stored is None:
            pending.append(key)
        else:
            yield key, stored
    for key, reply in run((key, jobs[key]) for key in pending if is_wanted(key)):
        if store and reply.error is None:
            store.save(key, reply)
        yield key, reply
