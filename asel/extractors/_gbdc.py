"""gbdc's features of SAT, MaxSAT and pseudo-Boolean files.

gbdc reads a truncated file or another format in silence, and crashes on a formula without clauses.
So the file is checked first.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path

import gbdc

from asel.extractors._unpacking import lines_from_the_end, mapped, plain_copy

_DIMACS_START = re.compile(rb"^[ \t]*([^c\s].*)", re.MULTILINE)
_CNF_HEADER = re.compile(rb"p\s+cnf\s+\d+\s+(\d+)\s*")
_WCNF_HEADER = re.compile(rb"p\s+wcnf\s+\d+\s+(\d+)(\s+\d+)?\s*")
# Since 2022 a MaxSAT file has no header. A clause starts with its weight, or with h if it is hard.
_WEIGHTED_CLAUSE = re.compile(rb"(h|\d+)\s[-\d\s]*")
_OPB_START = re.compile(rb"^[ \t]*([^*\s].*)", re.MULTILINE)
_OPB_STATEMENT = re.compile(rb"min:|[-+]?\s*\d+\s+~?x\d")
_OPB_COUNT = re.compile(rb"\*[^\n]*#constraint=\s*(\d+)")


def _first_line(content: bytes, pattern: re.Pattern[bytes]) -> bytes:
    found = pattern.search(content)
    return found[1] if found else b""


def _last_line(content: bytes, comment: bytes) -> bytes:
    return next((line for line in lines_from_the_end(content) if not line.startswith(comment)), b"")


def _check_last_clause(content: bytes) -> None:
    last = _last_line(content, comment=b"c")
    if last.startswith(b"p"):
        raise ValueError("it has no clauses")
    if last.split()[-1] != b"0":
        raise ValueError("its last clause does not end in 0, so it seems to be cut short")


def _check_count(what: str, found: float, declared: int) -> None:
    if found < declared:
        raise ValueError(f"it declares {declared} {what} and has {found:.0f}, so it seems to be cut short")


def _drop_satlib_ending(copy: Path) -> None:
    """SATLIB's uniform files end in the lines `%` and `0`, which gbdc refuses."""
    with mapped(copy) as content:
        ending = content.rfind(b"\n%")
        is_ending = ending > 0 and content[ending:].split() in ([b"%"], [b"%", b"0"])
    if is_ending:
        os.truncate(copy, ending + 1)


def _extracted(extract: Callable[[str], dict[str, float]], copy: Path) -> dict[str, float]:
    try:
        found = extract(str(copy))
    except RuntimeError as error:
        raise ValueError(f"gbdc says {str(error).removeprefix(f'{copy}: ')!r}") from None
    # gbdc's own timing is no feature of the instance.
    return {name: float(value) for name, value in found.items() if "runtime" not in name}


def _prefixed(prefix: str, features: dict[str, float]) -> dict[str, float]:
    return {f"{prefix}_{name}": value for name, value in features.items()}


def cnf_features(path: str) -> dict[str, float]:
    with plain_copy(path) as copy:
        _drop_satlib_ending(copy)
        with mapped(copy) as content:
            header = _CNF_HEADER.fullmatch(_first_line(content, _DIMACS_START))
            if not header:
                raise ValueError("it does not start with a line `p cnf VARIABLES CLAUSES`")
            _check_last_clause(content)
        features = _extracted(gbdc.extract_base_features, copy)
    _check_count("clauses", features["clauses"], int(header[1]))
    return features


def wcnf_features(path: str) -> dict[str, float]:
    with plain_copy(path) as copy:
        with mapped(copy) as content:
            first = _first_line(content, _DIMACS_START)
            header = _WCNF_HEADER.fullmatch(first)
            if not header and not _WEIGHTED_CLAUSE.fullmatch(first):
                raise ValueError("it starts with neither a line `p wcnf` nor a clause with a weight")
            _check_last_clause(content)
        features = _extracted(gbdc.extract_wcnf_base_features, copy)
    if header:
        _check_count("clauses", features["h_clauses"] + features["s_clauses"], int(header[1]))
    return _prefixed("wcnf", features)


def opb_features(path: str) -> dict[str, float]:
    with plain_copy(path) as copy:
        with mapped(copy) as content:
            if not _OPB_STATEMENT.match(_first_line(content, _OPB_START)):
                raise ValueError("it starts with neither `min:` nor a constraint")
            if not _last_line(content, comment=b"*").endswith(b";"):
                raise ValueError("its last constraint does not end in `;`, so it seems to be cut short")
            count = _OPB_COUNT.match(content)
            declared = int(count[1]) if count else 0
        features = _extracted(gbdc.extract_opb_base_features, copy)
    _check_count("constraints", features["constraints"], declared)
    return _prefixed("opb", features)
