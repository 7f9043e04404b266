"""Where asel's files are, and how any file is opened and replaced."""

import io
import mmap
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

from asel.common._errors import AselError, InputError
from asel.common._limits import check_limit
from asel.common._wording import Option

PathLike = str | os.PathLike[str]
DEFAULT_ENCODING = "UTF-8"
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")


def shipped(folder: str) -> Path:
    """A top-level folder of the project, which a wheel carries inside the package."""
    package = Path(__file__).parents[1]
    installed = package / "_shipped" / folder
    return installed if installed.is_dir() else package.parent / folder


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("ASEL_CACHE") or platformdirs.user_cache_dir("asel"))


@contextmanager
def reading(path: Path, limit: str = "bytes") -> Iterator[None]:
    """Check a file's size, and turn a failure to read it into an error that names it."""
    try:
        check_limit(limit, path.stat().st_size, path)
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None


def _opened(path: Path, encoding: str, errors: str = "strict") -> TextIO:
    if path.suffix.lower() not in _COMPRESSED:
        return path.open(encoding=encoding, errors=errors)
    if path.suffix.lower() != ".zip":
        from xopen import xopen

        return cast(TextIO, xopen(path, encoding=encoding, errors=errors, threads=0))
    archive = zipfile.ZipFile(path)
    members = [
        name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")
    ]
    if len(members) != 1:
        raise InputError(f"{path} holds {len(members)} files. Unpack it, and name one of them.")
    return io.TextIOWrapper(archive.open(members[0]), encoding, errors)


@contextmanager
def open_text(path: Path, limit: str = "bytes", encoding: str | None = None) -> Iterator[TextIO]:
    """Plain or compressed text. `encoding` is given for the files to which --encoding applies."""
    codec = "utf-8-sig" if encoding in (None, DEFAULT_ENCODING) else str(encoding)
    try:
        with reading(path, limit), _opened(path, codec) as stream:
            yield stream
    except UnicodeError:
        with _opened(path, "utf-8", errors="replace") as lines:
            line = next((number for number, text in enumerate(lines, 1) if "\ufffd" in text), 1)
        advice = "Save the file as UTF-8"
        if encoding:
            advice += f", or name its encoding, as in {Option('encoding', 'cp1252')} or {Option('encoding', 'utf-16')}"
        raise InputError(
            f"{path}, line {line}: this is not {encoding or DEFAULT_ENCODING} text. {advice}."
        ) from None
    except Exception as error:
        # Each decompressor has an error of its own.
        if isinstance(error, AselError) or path.suffix.lower() not in _COMPRESSED:
            raise
        raise InputError(f"{path} cannot be unpacked: {error}.") from None


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, TypeError):
        raise InputError(f"Unknown encoding {encoding!r}. Usual ones are utf-8, cp1252 and utf-16.") from None


def format_of(path: Path) -> str:
    """The suffix that says what a file holds: ".csv" for runs.csv.gz."""
    suffixes = [suffix.lower() for suffix in path.suffixes if suffix.lower() not in _COMPRESSED]
    return suffixes[-1] if suffixes else ""


def stray_return(path: Path) -> str | None:
    """A message, if a carriage return breaks a line that looks whole in most editors."""
    if path.suffix.lower() in _COMPRESSED:
        return None
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            if line.endswith(b"\n") and b"\r" in line.rstrip() and b"\0" not in line:
                return f"Line {number} has a carriage return in its middle, which ends it early. Remove that."
    return None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is whole."""
    scratch = path.with_name(f".{os.urandom(16).hex()}.partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path` only once it is whole."""
    scratch = path.absolute().with_name(f".{os.urandom(16).hex()}.partial")
    with writing(path):
        if path.exists() and any(path.iterdir()):
            raise InputError(f"{path} is not empty. Choose a new folder.")
        try:
            scratch.mkdir(parents=True)
            yield scratch
            # Windows cannot rename onto a folder, even an empty one.
            if path.exists():
                path.rmdir()
            scratch.replace(path)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def file_hash(path: PathLike) -> str:
    """Empty for a file that cannot be read."""
    # It loads OpenSSL, for which `asel solve` has no time.
    import hashlib

    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except OSError:
        return ""


def check_writable(path: Path) -> None:
    """Fail now, and not after the work, if a file cannot be written there."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    with writing(path), tempfile.TemporaryFile(dir=nearest):
        pass


def check_replaceable(path: Path, mark: bytes, what: str) -> None:
    """Refuse to replace a file unless it holds `mark`, by which asel knows `what` it wrote itself."""
    check_writable(path)
    if not path.is_file() or not path.stat().st_size:
        return
    with (
        writing(path),
        path.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        if content.find(mark) < 0:
            raise InputError(f"{path} exists and is not {what} of asel's. Choose another name, or delete it.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder if need be, be its only writer, and clear what a killed one left half written."""
    import filelock

    lock = filelock.FileLock(folder / ".lock")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise InputError(
                f"Another run is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    try:
        for leftover in [*folder.glob(".*.partial"), *folder.glob("work/.*.partial")]:
            leftover.unlink()
        yield
    finally:
        lock.release()
