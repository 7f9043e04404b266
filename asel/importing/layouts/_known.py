"""What a layout's reader hands to the import."""

from dataclasses import dataclass

from asel.importing.tables._cells import Sheet


@dataclass(frozen=True, eq=False)
class KnownRuns:
    """A wide table whose roles are settled. The statuses of an algorithm, if any, are in `status_column(algorithm)`."""

    sheet: Sheet
    algorithms: list[str]
    layout: str


def status_column(algorithm: str) -> str:
    return f"{algorithm} status"
