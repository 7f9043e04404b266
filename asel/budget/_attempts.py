"""attempts.csv: every attempt that a budget paid for, in the order of starting."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from asel.common import to_csv, write_text

ATTEMPTS = "attempts.csv"


class Attempt(NamedTuple):
    """`status` is ASlib's, or "capped" if the attempt was stopped at a limit below the cutoff."""

    instance_id: str
    algorithm: str
    limit: float
    seconds: float
    status: str


def write_attempts(folder: Path, attempts: Iterable[Attempt] | pd.DataFrame) -> None:
    write_text(folder / ATTEMPTS, to_csv(pd.DataFrame(attempts, columns=Attempt._fields)))
