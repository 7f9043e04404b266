"""Ends a watcher's solvers if the watcher is killed before it can do so itself.

The guardian is a shell, so that killing asel's processes by their name misses it. It is no descendant of the watcher,
and waits for the end of a pipe that only the watcher holds. It knows the solvers by the watcher's session, and
those that have left the session by a variable in their environment.
"""

import os
import subprocess
import sys
from functools import cache

# $1 is the variable, and $2 the session. It looks again, since a process may start another meanwhile.
_SCRIPT = r"""
exec 3<&0
(
    read -r _ <&3
    for _ in 1 2 3 4 5; do
        found=$(
            grep -lsF "$1=" /proc/[0-9]*/environ
            grep -lsE "\) [^Z] [0-9]+ [0-9]+ $2 [^)]*$" /proc/[0-9]*/stat
        )
        [ -n "$found" ] || break
        for file in $found; do
            process=${file%/*}
            kill -KILL "${process##*/}"
        done
    done
) &
"""


def start_waiting_shell(script: str, *arguments: str) -> int:
    """The script puts itself into the background. Its input ends with the returned descriptor, or with this process."""
    from_owner, held = os.pipe()
    subprocess.run(
        ["/bin/sh", "-c", script, *arguments],
        stdin=from_owner,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
        start_new_session=True,
        check=True,
    )
    os.close(from_owner)
    return held


@cache
def _start(watcher: int) -> str:
    variable = f"WATCHED_BY_{os.urandom(12).hex()}"
    # Only a session of the watcher's own holds nothing but its solvers.
    session = str(watcher) if os.getsid(0) == watcher else "none"
    start_waiting_shell(_SCRIPT, "guardian", variable, session)
    return variable


def guarded_variables() -> dict[str, str]:
    """For a solver's environment. The first call starts the guardian, so it comes before orphans are adopted."""
    return {_start(os.getpid()): "1"} if sys.platform == "linux" else {}
