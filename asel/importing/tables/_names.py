"""What the names of columns mean."""

import re

ID_NAMES = (
    "instance_id",
    "instance",
    "instance_name",
    "id",
    "problem",
    "problem_id",
    "name",
    "file",
    "filename",
    "instances",
    "",
)


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


SUMMARY_NAMES = ("total", "totals", "grand total", "sum", "mean", "average")
