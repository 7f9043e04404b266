"""Jobs on a Dask cluster. Each of its threads drives a worker process, as joblib's do on one machine."""

import pickle
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import cloudpickle

from asel.common import InputError, describe_failure, require, warn
from asel.jobs._pool import WorkerPool
from asel.jobs._worker import Executor, Reply, Shared, Work

INSTALL_DASK = "`pip install 'dask[distributed]'` (asel's extra `dask`)"
_JOBS_A_THREAD = 3
_FEWEST_QUEUED = 16

# On a Dask worker: the pool of each run that is using it.
_pools: dict[str, WorkerPool] = {}


def _perform(run: str, shared: Shared | None, job: bytes, timeout: float | None) -> Reply:
    pool = _pools.setdefault(run, WorkerPool(idle_seconds=60))
    return pool.perform(replace(pickle.loads(job), shared=shared), timeout)


def _close(run: str) -> None:
    if pool := _pools.pop(run, None):
        pool.close()


def _replies(
    distributed: Any, client: Any, run: str, work: Work, timeout: float | None
) -> Iterator[tuple[Any, Reply]]:
    remaining, finished = iter(work), distributed.as_completed(loop=client.loop)
    keys: dict[str, Any] = {}
    current: dict[str, Any] = {}

    def placed(shared: Shared) -> Any:
        if shared.key not in current:
            # A computed value reaches each worker once and, unlike scattered data, survives a worker's death.
            current.clear()
            with warnings.catch_warnings(action="ignore"):
                current[shared.key] = client.submit(pickle.loads, cloudpickle.dumps(shared), pure=False)
        return current[shared.key]

    def top_up() -> None:
        wanted = max(_FEWEST_QUEUED, _JOBS_A_THREAD * sum(client.nthreads().values()))
        for key, job in islice(remaining, max(0, wanted - len(keys))):
            shared = None if job.shared is None else placed(job.shared)
            call = cloudpickle.dumps(replace(job, shared=None))
            future = client.submit(_perform, run, shared, call, timeout, pure=False)
            keys[future.key] = key
            finished.add(future)

    top_up()
    for future in finished:
        try:
            reply = future.result()
        except Exception as error:
            if client.status != "running" or future.cancelled():
                raise InputError(
                    f"The connection to the Dask scheduler was lost: {describe_failure(error)}"
                ) from None
            reply = Reply(error=f"on the cluster: {describe_failure(error)}")
        yield keys.pop(future.key), reply
        top_up()


@contextmanager
def cluster(scheduler: Any, timeout: float | None) -> Iterator[Executor]:
    """`scheduler` is an address, or a cluster object such as dask-jobqueue's."""
    distributed = require("distributed", INSTALL_DASK)
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"There is no Dask scheduler at {scheduler}: {error}") from None
    run = uuid.uuid4().hex
    if not client.nthreads():
        warn(f"The scheduler at {scheduler} has no workers yet. Waiting for them.")
    try:
        yield lambda work: _replies(distributed, client, run, work, timeout)
    except (OSError, distributed.comm.CommClosedError) as error:
        raise InputError(
            f"The connection to the Dask scheduler was lost: {describe_failure(error)}"
        ) from None
    finally:
        with suppress(Exception):
            client.run(_close, run, on_error="ignore")
        client.close()
