"""Doing only the jobs whose results are not stored yet."""

from collections.abc import Callable, Iterator, Mapping
from typing import Protocol, TypeVar

from asel.jobs._worker import Executor, Job, Key, Reply

StoredKey = TypeVar("StoredKey", contravariant=True)


class Store(Protocol[StoredKey]):
    def load(self, key: StoredKey) -> Reply | None:
        """The job's reply, if it is stored."""

    def save(self, key: StoredKey, reply: Reply) -> None: ...


def resumed(
    run: Executor,
    jobs: Mapping[Key, Job],
    store: Store[Key] | None,
    is_wanted: Callable[[Key], bool] = lambda key: True,
) -> Iterator[tuple[Key, Reply]]:
    """Stored results come first. A failure is not stored, since its cause may be gone next time.

    `is_wanted` is asked just before a job would start.
    """
    missing = []
    for key in jobs:
        stored = store.load(key) if store else None
        if stored is None:
            missing.append(key)
        else:
            yield key, stored
    if not missing:
        return

    work = ((key, jobs[key]) for key in missing if is_wanted(key))
    for key, reply in run(work):
        if store and reply.error is None:
            store.save(key, reply)
        yield key, reply
