"""Separate physical cores for commands that run at once. Two threads of one core slow each other."""

import os
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_CPUS = Path("/sys/devices/system/cpu")


def _first_sibling(cpu: int) -> int:
    try:
        siblings = (_CPUS / f"cpu{cpu}/topology/thread_siblings_list").read_text()
    except OSError:
        return cpu
    return int(re.split(r"[,-]", siblings)[0])


def physical_cores() -> dict[int, set[int]]:
    """The CPUs that this process may use, by the first CPU of their core. Empty where the system cannot pin."""
    cores = defaultdict(set)
    if sys.platform == "linux":
        for cpu in os.sched_getaffinity(0):
            cores[_first_sibling(cpu)].add(cpu)
    return dict(cores)


def _claim(core: int, claims: ExitStack) -> bool:
    """A lock on the core's own folder holds against every asel on the machine, and ends with this process."""
    import fcntl

    try:
        folder = os.open(_CPUS / f"cpu{core}", os.O_RDONLY)
        claims.callback(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


@contextmanager
def own_cores(count: int) -> Iterator[None]:
    """What is started within keeps to that many cores. If they are not free, the system places it as usual."""
    cores = physical_cores() if count else {}
    with ExitStack() as claims:
        claimed: list[set[int]] = []
        # In a random order, since collections in different containers do not see each other's locks.
        for core in random.SystemRandom().sample(list(cores), len(cores)):
            if len(claimed) < count and _claim(core, claims):
                claimed.append(cores[core])
        if claimed and len(claimed) == count and sys.platform == "linux":
            claims.callback(os.sched_setaffinity, 0, os.sched_getaffinity(0))
            os.sched_setaffinity(0, set().union(*claimed))
        else:
            claims.close()
        yield
