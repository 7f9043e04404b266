"""Features of any file: its size, and how often each sequence of three bytes occurs in a sample."""

from pathlib import Path

import numpy as np

from asel.extractors._unpacking import head_of, packing_of

# A packed file can only be read from its start, so that is where every file is sampled. This much unpacks in milliseconds.
HEAD_BYTES = 2**20
# Many short pieces see every section of the head.
PIECES = 256
PIECE_BYTES = 128
# The largest files of a folder share the head between them.
MOST_FILES = 16
# Most packed files do not say how long their content is. A fixed ratio at least keeps them in order.
TYPICAL_PACKING_RATIO = 5
BUCKET_BITS = 8
# Knuth's multiplicative hash, 2**32 over the golden ratio. Unlike Python's hash it is the same in every process.
HASH_FACTOR = 2654435761


def _file_head(path: Path, most: int) -> tuple[bytes, int]:
    """The start of the content, and the size. That of a long packed file is an estimate."""
    head = head_of(path, most)
    if len(head) < most:
        return head, len(head)
    if packing_of(path):
        return head, most + TYPICAL_PACKING_RATIO * path.stat().st_size
    return head, path.stat().st_size


def _folder_head(folder: Path) -> tuple[bytes, int]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    files.sort(key=lambda path: path.stat().st_size, reverse=True)
    sampled, others = files[:MOST_FILES], files[MOST_FILES:]
    heads = []
    size = sum(path.stat().st_size for path in others)
    for path in sampled:
        head, file_size = _file_head(path, HEAD_BYTES // len(sampled))
        heads.append(head)
        size += file_size
    # In the order of their content, so that the files' names do not matter.
    return b"".join(sorted(heads)), size


def _pieces(head: bytes) -> np.ndarray:
    """A row of bytes for each piece, evenly spread. A short head is one piece."""
    values = np.frombuffer(head, dtype=np.uint8)
    if len(values) <= PIECES * PIECE_BYTES:
        return values[np.newaxis]
    starts = np.arange(PIECES) * (len(values) - PIECE_BYTES) // (PIECES - 1)
    return values[starts[:, np.newaxis] + np.arange(PIECE_BYTES)]


def _trigram_shares(head: bytes) -> np.ndarray:
    pieces = _pieces(head).astype(np.uint32)
    trigrams = pieces[:, :-2] << 16 | pieces[:, 1:-1] << 8 | pieces[:, 2:]
    buckets = trigrams * np.uint32(HASH_FACTOR) >> (32 - BUCKET_BITS)
    counts = np.bincount(buckets.ravel(), minlength=2**BUCKET_BITS)
    return counts / max(trigrams.size, 1)


def text_features(path: str) -> dict[str, float]:
    if Path(path).is_dir():
        head, size = _folder_head(Path(path))
    else:
        head, size = _file_head(Path(path), HEAD_BYTES)

    line_ends = np.flatnonzero(np.frombuffer(head.removesuffix(b"\n"), dtype=np.uint8) == ord("\n"))
    line_lengths = np.diff(line_ends, prepend=-1, append=len(head) - 1)
    features = {
        "text_bytes": float(size),
        "text_lines": size * len(line_lengths) / max(len(head), 1),
        "text_line_mean": float(line_lengths.mean()),
        "text_line_max": float(line_lengths.max()),
    }
    for bucket, share in enumerate(_trigram_shares(head).tolist()):
        features[f"text_gram{bucket:03}"] = share
    return features
