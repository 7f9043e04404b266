"""Doing only the jobs whose results are not stored yet."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

from asel.jobs._worker import Executor, Job, Key, Reply

StoredKey = TypeVar("StoredKey", contravariant=True)


class AskAgain(Exception):
    """A store holds the reply, but can vouch for it only once it has been given those that it lacks."""


class Store(Protocol[StoredKey]):
    def load(self, key: StoredKey) -> Reply | None:
        """The job's reply, if it is stored. It may raise `AskAgain`."""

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

    def computed(keys: Iterable[Key]) -> Iterator[tuple[Key, Reply]]:
        work = ((key, jobs[key]) for key in keys if is_wanted(key))
        for key, reply in run(work):
            if store and reply.error is None:
                store.save(key, reply)
            yield key, reply

    def stored_or_computed(keys: Iterable[Key], postponed: list[Key]) -> Iterator[tuple[Key, Reply]]:
        missing = []
        for key in keys:
            try:
                stored = store.load(key) if store else None
            except AskAgain:
                postponed.append(key)
                continue
            if stored is None:
                missing.append(key)
            else:
                yield key, stored
        if missing:
            yield from computed(missing)

    postponed: list[Key] = []
    yield from stored_or_computed(jobs, postponed)
    still_in_doubt: list[Key] = []
    yield from stored_or_computed(postponed, still_in_doubt)
    if still_in_doubt:
        yield from computed(still_in_doubt)
