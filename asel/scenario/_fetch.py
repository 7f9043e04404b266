"""`asel.fetch`: ASlib's scenarios at a pinned commit, verified against the catalogue."""

import hashlib
import os
import shutil
import urllib.parse
import urllib.request
from pathlib import Path

import pandas as pd

from asel.common import InputError, Option, unknown, writing
from asel.scenario._locate import ASLIB_COMMIT, catalogue, download_folder

_ASLIB_URL = f"https://raw.githubusercontent.com/coseal/aslib_data/{ASLIB_COMMIT}"

_RETRIES = 2


def _is_whole(path: Path, entry: dict[str, str]) -> bool:
    """The catalogue has Git's hash of every file, and SHA-256 only of the small ones."""
    if not path.is_file():
        return False
    content = path.read_bytes()
    as_git_blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    return as_git_blob == entry["git_blob"] and entry["sha256"] in ("", hashlib.sha256(content).hexdigest())


def _download(url: str, folder: Path, entry: dict[str, str]) -> None:
    import pooch

    file = entry["file"]
    (folder / file).unlink(missing_ok=True)
    source = pooch.create(folder, "", registry={file: None}, urls={file: url}, retry_if_failed=_RETRIES)
    pooch.get_logger().setLevel("WARNING")
    try:
        source.fetch(file, downloader=pooch.HTTPDownloader(timeout=60))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot download {url}: {error}. The files so far are kept. "
            f"{Option('base_url')} or ASEL_ASLIB_URL names a mirror."
        ) from None
    if not _is_whole(folder / file, entry):
        (folder / file).unlink()
        raise InputError(f"{url} does not match its checksum. Try again, or try another mirror.")


def fetch(name: str, *, base_url: str | None = None) -> Path:
    """Download a scenario of ASlib, unless a whole copy is in the cache. Its name then works anywhere.

    Args:
        name: Such as SAT11-HAND.
        base_url: A mirror of ASlib.

    Returns:
        The scenario's folder.
    """
    found = next((known for known in catalogue() if known.lower() == name.lower()), None)
    if found is None:
        raise unknown("ASlib scenario", name, catalogue())
    folder, entries = download_folder() / found, catalogue()[found]
    if all(_is_whole(folder / entry["file"], entry) for entry in entries):
        return folder
    base = (base_url or os.environ.get("ASEL_ASLIB_URL") or _ASLIB_URL).rstrip("/")
    # The scenario gets its name only once it is whole.
    unfinished = folder.with_name(f".{found}.unfinished")
    with writing(folder):
        if folder.exists() and not unfinished.exists():
            folder.rename(unfinished)
        for entry in entries:
            if not _is_whole(unfinished / entry["file"], entry):
                _download(f"{base}/{urllib.parse.quote(found + '/' + entry['file'])}", unfinished, entry)
        shutil.rmtree(folder, ignore_errors=True)
        unfinished.rename(folder)
    return folder


def catalogue_table() -> pd.DataFrame:
    """The catalogue gives no size for files of 4 MiB and more, so their scenarios have none."""
    rows = [
        (
            name,
            sum(float(entry["bytes"] or "nan") for entry in entries) / 1e6,
            (download_folder() / name).is_dir(),
        )
        for name, entries in catalogue().items()
    ]
    return pd.DataFrame(rows, columns=["scenario", "megabytes", "downloaded"])
