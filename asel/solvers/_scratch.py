"""A temporary folder that goes even if this process is killed."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

# Its input closes however this process ends. A solver that is being killed may still write, so it tries twice.
# It goes into the background, since a watcher's descendants are taken for solvers, and are killed with it.
_REMOVE_AFTERWARDS = """
trap "" TERM INT HUP
exec 3<&0
(read -r _ <&3; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }) &
"""


class Scratch:
    """The process must not adopt orphans while it makes one."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="asel-")).absolute()
        from_owner, self._held = os.pipe()
        subprocess.run(
            ["/bin/sh", "-c", _REMOVE_AFTERWARDS, "asel-cleanup", self.path],
            stdin=from_owner,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
            start_new_session=True,
            check=True,
        )
        os.close(from_owner)

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        os.close(self._held)
