"""Where solvers' output waits until the winner is known, and how the winner's reaches the user."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from asel.common import InputError, PathLike, check_writable, replacing, writing
from asel.solvers._command import ending_of

_FOLDERS_OF_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


class Spool:
    """The files of one run, in a folder of their own."""

    def __init__(self, scratch: Path, number: int) -> None:
        self._folder = scratch / str(number)
        self._folder.mkdir()
        self.name = str(self._folder / "run")
        self.written = Path(f"{self.name}.output")

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def pass_on(self, ending: str, stream: BinaryIO | None) -> bytes:
        """The output that ends in "out" or "err", or nothing if a stream takes it."""
        spooled = Path(f"{self.name}.{ending}")
        if stream is None:
            return spooled.read_bytes()
        with spooled.open("rb") as output:
            shutil.copyfileobj(output, stream)
        stream.flush()
        return b""

    def deliver(self, destination: Path) -> bool:
        """Whether the solver wrote a file to {output}."""
        if not self.written.is_file():
            return False
        with replacing(destination) as scratch:
            shutil.copyfile(self.written, scratch)
        return True


def resembles(path: Path, instance: Path) -> bool:
    """Whether it has the instance's ending. Without one, it must also lie beside the instance."""
    if instance.is_dir() or ending_of(path) != ending_of(instance):
        return False
    return bool(ending_of(path)) or path.parent.resolve() == instance.parent.resolve()


def _is_part_of(path: Path, inputs: Iterable[Path]) -> bool:
    for each in inputs:
        if each.exists() and (path.is_relative_to(each.resolve()) or (path.exists() and path.samefile(each))):
            return True
    return False


def cleared_destination(output: PathLike, inputs: Mapping[str, Iterable[Path]]) -> Path:
    """Where the winner's file will go. An earlier file there is removed, so that it cannot pass for the result."""
    given = Path(output).absolute()
    with writing(given):
        destination = given.resolve()
        for what, paths in inputs.items():
            if _is_part_of(destination, paths):
                raise InputError(f"Writing {output} would change {what}. Choose another name.")
        check_writable(destination)
        if given.parent in _FOLDERS_OF_STREAMS or (destination.exists() and not destination.is_file()):
            raise InputError(f"{output} is no ordinary file. Give the name of one.")
        destination.unlink(missing_ok=True)
    return destination
