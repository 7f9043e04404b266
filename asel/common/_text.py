"""Tables as text: aligned, CSV, JSON, Markdown or LaTeX."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from asel.common._spreadsheet import protect, to_csv

if TYPE_CHECKING:
    import pandas as pd

# For each column, its heading and cells as text, and whether they are numbers.
Shown = list[tuple[list[str], bool]]
_P_COLUMNS = ("p_value", "p_holm")

_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_LETTERS = "ßæÆøØœŒłŁ±†"
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{
            "\\": r"\textbackslash{}",
            "~": r"\textasciitilde{}",
            "^": r"\textasciicircum{}",
            "|": r"\textbar{}",
        },
        **{
            "<": r"\textless{}",
            ">": r"\textgreater{}",
            '"': r"\texttt{\char34}",
            "`": r"\`{}",
            "[": "{[}",
            "*": "{*}",
        },
    }
)


def readable(value: Any) -> str:
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return f"{value:.1f}" if 999.95 <= abs(value) < 1e12 else f"{value:#.4g}" if value else "0"
    return "" if value is None else " ".join(str(value).splitlines())


def worded_p(value: float, is_bound: bool) -> str:
    return f"p {'<' if is_bound else '='} {value:.3g}"


def markdown_escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text)


def _for_pdflatex(character: str) -> str:
    """It stops at a letter that its default fonts lack, so that becomes its code point."""
    base, *accents = list(unicodedata.normalize("NFD", character))
    is_known = base.isascii() and all(accent in _ACCENTS for accent in accents) and ord(character) < 0x180
    return (
        character
        if (is_known and character.isprintable()) or character in _LETTERS
        else f"U+{ord(character):04X}"
    )


def latex_escaped(text: str) -> str:
    plain = "".join(map(_for_pdflatex, " ".join(text.splitlines())))
    return plain.translate(_LATEX).replace("--", "-{}-")


def shown_columns(table: "pd.DataFrame") -> Shown:
    """Each column that holds anything: its heading and cells as text, and whether they are numbers.

    The column `p_is_bound` becomes a "<" before the p-values that it marks.
    """
    shown = []
    for name, column in table.drop(columns="p_is_bound", errors="ignore").items():
        cells = list(map(readable, column.astype(object).where(column.notna(), None)))
        if name in _P_COLUMNS and "p_is_bound" in table:
            for row, is_bound in enumerate(table["p_is_bound"].tolist()):
                if is_bound is True:
                    cells[row] = f"<{column.iloc[row]:.3g}"
        if any(cells) or not len(table):
            shown.append(([str(name), *cells], column.dtype.kind in "biuf"))
    return shown


def _padded(shown: Shown, escape: Callable[[str], str]) -> tuple[list[tuple[str, ...]], list[bool]]:
    columns = [([escape(cell) for cell in cells], numeric) for cells, numeric in shown]
    padded = [
        [(str.rjust if numeric else str.ljust)(cell, width) for cell in cells]
        for cells, numeric in columns
        for width in [max(map(len, cells))]
    ]
    return list(zip(*padded, strict=True)), [numeric for _, numeric in columns]


def _aligned(shown: Shown) -> list[str]:
    return ["  ".join(row).rstrip() for row in _padded(shown, str)[0]]


def _markdown(shown: Shown, escape: Callable[[str], str] = markdown_escaped) -> list[str]:
    (head, *rows), numeric = _padded(shown, escape)
    return [
        f"| {' | '.join(row)} |" for row in (head, ["--:" if right else "---" for right in numeric], *rows)
    ]


def _latex(shown: Shown) -> list[str]:
    rows, numeric = _padded(shown, latex_escaped)
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    alignment = "".join("r" if right else "l" for right in numeric)
    return [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        head,
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]


def laid_out(shown: Shown, style: str, is_escaped: bool = False) -> str:
    if style == "markdown":
        lines = _markdown(shown, str if is_escaped else markdown_escaped)
    else:
        lines = _aligned(shown) if style == "table" else _latex(shown)
    return "\n".join(lines) + "\n"


def _json(records: Sequence[Mapping[str, object]]) -> str:
    return json.dumps(records, indent=2, ensure_ascii=False) + "\n"


def table_text(table: "pd.DataFrame", style: str, raw_names: bool = False) -> str:
    if style == "csv":
        return to_csv(table, raw_names)
    if style == "json":
        plain = table.astype(object).where(table.notna() & ~table.isin([math.inf, -math.inf]), None)
        return _json(plain.to_dict("records"))
    return laid_out(shown_columns(table), style)


def columns_text(columns: Mapping[str, list[str]], style: str, raw_names: bool = False) -> str:
    """As `table_text`, for columns of text and without pandas."""
    rows = list(zip(*columns.values(), strict=True))
    if style == "json":
        return _json([dict(zip(columns, row, strict=True)) for row in rows])
    if style != "csv":
        return laid_out([([name, *map(readable, cells)], False) for name, cells in columns.items()], style)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (columns, *rows):
        writer.writerow(row if raw_names else map(protect, row))
    return text.getvalue()
