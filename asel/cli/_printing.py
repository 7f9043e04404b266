"""Tables on standard output."""

import json
import math
from typing import Any

import pandas as pd

from asel._spreadsheet import to_csv


def readable(value: Any) -> str:
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return f"{value:.1f}" if 1000 <= abs(value) < 1e12 else f"{value:#.4g}" if value else "0"
    return "" if value is None or value is pd.NA else " ".join(str(value).splitlines())


def _aligned(table: pd.DataFrame) -> str:
    columns = []
    for name in table:
        cells = [str(name), *map(readable, table[name].tolist())]
        if any(cells[1:]) or not len(table):
            width = max(map(len, cells))
            pad = str.rjust if pd.api.types.is_numeric_dtype(table[name]) else str.ljust
            columns.append([pad(cell, width) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _json(table: pd.DataFrame) -> str:
    plain = table.astype(object).where(table.notna() & ~table.isin([math.inf, -math.inf]), None)
    return json.dumps(plain.to_dict("records"), indent=2, ensure_ascii=False) + "\n"


def print_table(table: pd.DataFrame, style: str, raw_names: bool = False) -> None:
    text = to_csv(table, raw_names) if style == "csv" else {"table": _aligned, "json": _json}[style](table)
    print(text, end="")


def print_results(table: pd.DataFrame, style: str, raw_names: bool = False) -> None:
    """For people, each scenario's best model comes first, and the error's text stays on standard error."""
    if style != "table":
        print_table(table, style, raw_names)
        return
    for position, (scenario, rows) in enumerate(table.groupby("scenario", sort=False)):
        rows = rows.sort_values("gap_closed", ascending=False, kind="stable").drop(columns="scenario")
        print(f"\n{scenario}" if position else scenario)
        print_table(rows.assign(error=rows["error"].map(lambda _: "failed", na_action="ignore")), style)


def print_ranked(table: pd.DataFrame, column: str, style: str, raw_names: bool = False) -> None:
    """For people, `column` gets a bar."""
    if style == "table":
        eighths = (table[column] / (table[column].max() or 1) * 16 * 8).round().astype(int)
        table = table.copy()
        bars = ["█" * (length // 8) + " ▏▎▍▌▋▊▉"[length % 8] for length in eighths]
        table.insert(table.columns.get_loc(column) + 1, "", bars)
    print_table(table, style, raw_names)
