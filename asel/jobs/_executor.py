"""Where jobs run: in this process, in workers that joblib keeps busy, or on a cluster."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from asel.common import Execution
from asel.jobs._cluster import cluster
from asel.jobs._pool import WorkerPool
from asel.jobs._worker import Executor, Job, Reply, Work, perform


def in_process(work: Work) -> Iterator[tuple[Any, Reply]]:
    for key, job in work:
        yield key, perform(job)


@contextmanager
def _local_workers(jobs: int, timeout: float | None, may_fork: bool) -> Iterator[Executor]:
    pool = WorkerPool()
    if may_fork:
        # The copies keep this limit on the libraries that are loaded already.
        with threadpool_limits(1):
            pool.fork_workers(jobs)
    started: list[Generator[Any, None, None]] = []

    def run_one(key: Any, job: Job) -> tuple[Any, Reply]:
        return key, pool.perform(job, timeout)

    def run(work: Work) -> Iterator[tuple[Any, Reply]]:
        # joblib's threads only wait; each job runs in a process of the pool.
        parallel = joblib.Parallel(jobs, backend="threading", batch_size=1, return_as="generator_unordered")
        started[:] = [parallel(joblib.delayed(run_one)(*item) for item in work)]
        return started[0]

    try:
        yield run
    finally:
        pool.close()
        with warnings.catch_warnings(action="ignore"):
            for replies in started:
                replies.close()


@contextmanager
def executor(execution: Execution, may_fork: bool = False) -> Iterator[Executor]:
    """`may_fork` says that this process holds nothing that a copy of it could not use, such as a GPU."""
    jobs = joblib.cpu_count() if execution.jobs == -1 else execution.jobs
    scheduler, timeout = execution.scheduler, execution.timeout
    if scheduler is not None or jobs > 1 or timeout:
        with (
            _local_workers(jobs, timeout, may_fork)
            if scheduler is None
            else cluster(scheduler, timeout) as run
        ):
            yield run
        return
    # Workers have one thread each, and sums can depend on the number of threads.
    with threadpool_limits(1):
        yield in_process
