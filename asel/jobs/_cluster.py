"""Jobs on a Dask cluster. Each of its threads drives a worker process, as joblib's do on one machine."""

import pickle
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import cloudpickle

from asel.common import InputError, describe_failure, require, warn
from asel.jobs._pool import WorkerPool
from asel.jobs._worker import Executor, Key, Reply, Shared, Work

if TYPE_CHECKING:
    from distributed import Client, Future

INSTALL_DASK = "`pip install 'dask[distributed]'` (asel's extra `dask`)"
# Enough are queued to keep every thread busy, and few enough that a failed model's other folds never start.
_JOBS_A_THREAD = 3
_FEWEST_QUEUED = 16
# After this long, the run that wanted a worker process is taken to have been killed.
_IDLE_SECONDS = 60
_CONNECTING_SECONDS = 10

# On a Dask worker: the pool of each run that is using it.
_pools: dict[str, WorkerPool] = {}


def _perform(run: str, shared: Shared | None, job: bytes, timeout: float | None) -> Reply:
    pool = _pools.setdefault(run, WorkerPool(idle_seconds=_IDLE_SECONDS))
    return pool.perform(replace(pickle.loads(job), shared=shared), timeout)


def _close(run: str) -> None:
    pool = _pools.pop(run, None)
    if pool:
        pool.close()


def _lost_connection(error: Exception) -> InputError:
    return InputError(f"The connection to the Dask scheduler was lost: {describe_failure(error)}")


def _reply_of(client: "Client", future: "Future") -> Reply:
    try:
        return future.result()
    except Exception as error:
        if client.status != "running" or future.cancelled():
            raise _lost_connection(error) from None
        return Reply(error=f"on the cluster: {describe_failure(error)}")


def _replies(
    client: "Client", run: str, work: Work[Key], timeout: float | None
) -> Iterator[tuple[Key, Reply]]:
    from distributed import as_completed

    remaining = iter(work)
    finished = as_completed(loop=client.loop)
    queued: dict[Future, Key] = {}
    # Jobs that share a value come together, so the cluster holds only the latest.
    latest: dict[str, Future] = {}

    def placed(shared: Shared) -> "Future":
        if shared.key not in latest:
            latest.clear()
            # A computed value reaches each worker once and, unlike scattered data, survives a worker's death.
            with warnings.catch_warnings(action="ignore"):
                latest[shared.key] = client.submit(pickle.loads, cloudpickle.dumps(shared), pure=False)
        return latest[shared.key]

    def top_up() -> None:
        threads = sum(client.nthreads().values())
        wanted = max(_FEWEST_QUEUED, _JOBS_A_THREAD * threads)
        room = max(0, wanted - len(queued))
        for key, job in islice(remaining, room):
            shared = None if job.shared is None else placed(job.shared)
            call = cloudpickle.dumps(replace(job, shared=None))
            future = client.submit(_perform, run, shared, call, timeout, pure=False)
            queued[future] = key
            finished.add(future)

    top_up()
    for future in finished:
        yield queued.pop(future), _reply_of(client, future)
        top_up()


@contextmanager
def cluster(scheduler: object, timeout: float | None) -> Iterator[Executor]:
    """`scheduler` is an address, or a cluster object such as dask-jobqueue's."""
    distributed = require("distributed", INSTALL_DASK)
    try:
        client = distributed.Client(scheduler, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"There is no Dask scheduler at {scheduler}: {error}") from None
    run = uuid.uuid4().hex
    if not client.nthreads():
        warn(f"The scheduler at {scheduler} has no workers yet. Waiting for them.")
    try:
        yield lambda work: _replies(client, run, work, timeout)
    except (OSError, distributed.comm.CommClosedError) as error:
        raise _lost_connection(error) from None
    finally:
        with suppress(Exception):
            client.run(_close, run, on_error="ignore")
        client.close()
