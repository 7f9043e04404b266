"""A temporary folder that goes even if this process is killed."""

import os
import shutil
import tempfile
from pathlib import Path

from asel.solvers._guardian import start_waiting_shell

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
        self._held = start_waiting_shell(_REMOVE_AFTERWARDS, "asel-cleanup", str(self.path))

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        os.close(self._held)
