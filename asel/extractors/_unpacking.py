"""The content of an instance file, packed or not. Only its first bytes tell which, never its name."""

import importlib
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

# Each is named after the module that reads it.
_PACKINGS = {
    "gzip": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "lzma": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "zipfile": rb"PK(\x03\x04|\x05\x06)",
}
_SIGNATURE_BYTES = 10
_BLOCK_BYTES = 2**20


def packing_of(path: Path) -> str | None:
    with path.open("rb") as file:
        signature = file.read(_SIGNATURE_BYTES)
    return next((name for name, pattern in _PACKINGS.items() if re.match(pattern, signature)), None)


def _streams(path: Path, packing: str | None) -> Generator[IO[bytes], None, None]:
    """One stream, or one for each member of a zip archive."""
    if packing is None:
        yield path.open("rb")
    elif packing == "zipfile":
        import zipfile

        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                # macOS adds a folder of its own to the archives that it makes.
                if not name.endswith("/") and not name.startswith("__MACOSX/"):
                    yield archive.open(name)
    elif packing == "zstd":
        # It reads the others too, but takes longer to import than they take to sample.
        from xopen import xopen

        yield xopen(path, "rb", format="zst", threads=0)
    else:
        yield importlib.import_module(packing).open(path)


@contextmanager
def _unpacked(path: Path) -> Iterator[Iterator[IO[bytes]]]:
    packing = packing_of(path)
    try:
        with closing(_streams(path, packing)) as streams:
            yield streams
    except MemoryError:
        raise
    # Each library has errors of its own for a damaged file, with no common base.
    except Exception as error:
        if packing is None:
            raise
        raise ValueError(f"it cannot be unpacked ({error})") from None


def head_of(path: Path, most: int) -> bytes:
    """The first bytes of the content. The members of a zip archive follow each other."""
    head = bytearray()
    with _unpacked(path) as streams:
        for stream in streams:
            with stream:
                head += stream.read(most - len(head))
            if len(head) == most:
                break
    return bytes(head)


def _unpack(path: Path, target: IO[bytes]) -> None:
    with _unpacked(path) as streams:
        for number, stream in enumerate(streams):
            with stream:
                if number:
                    raise ValueError("it holds more than one file")
                while block := stream.read(_BLOCK_BYTES):
                    target.write(block)


@contextmanager
def plain_copy(path: str) -> Iterator[Path]:
    """An unpacked copy in a temporary folder, which the caller may rename or change."""
    import tempfile

    if Path(path).is_dir():
        raise ValueError("it is a folder")
    with tempfile.TemporaryDirectory(prefix="asel-features-") as folder:
        copy = Path(folder, "instance")
        with copy.open("wb") as file:
            _unpack(Path(path), file)
        if not copy.stat().st_size:
            raise ValueError("it is empty")
        yield copy


@contextmanager
def mapped(path: Path) -> Iterator[bytes]:
    """The file's bytes, read only where they are looked at."""
    import mmap

    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content  # type: ignore[misc]


def lines_from_the_end(content: bytes) -> Iterator[bytes]:
    """The lines that are not blank, stripped, from the last to the first."""
    end = len(content)
    while end > 0:
        start = content.rfind(b"\n", 0, end) + 1
        if line := content[start:end].strip():
            yield line
        end = start - 1
