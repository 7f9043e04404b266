"""What all figures share, and saving them."""

import io
import textwrap
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib
from matplotlib.figure import Figure

from asel._files import replacing
from asel.errors import InputError

P = ParamSpec("P")
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#8a8f98"
FORMATS = ("svg", "pdf", "png")

_SETTINGS: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e5e8",
    "figure.constrained_layout.use": True,
    # Names are text, whatever dollar signs they hold.
    "text.parse_math": False,
    "svg.hashsalt": "asel",
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    @wraps(draw)
    def wrapper(*arguments: P.args, **keywords: P.kwargs) -> Figure:
        with matplotlib.rc_context(_SETTINGS):
            return draw(*arguments, **keywords)

    return wrapper


def wrapped(name: object, width: int = 34) -> str:
    return "\n".join(textwrap.wrap(str(name), width, max_lines=3, placeholder="…"))


def rendered(figure: Figure, kind: str) -> bytes:
    stream = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS):
        figure.savefig(stream, format=kind, metadata={"svg": {"Date": None, "Creator": None}}.get(kind))
    return stream.getvalue()


def figure_format(path: Path) -> str:
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .svg, .pdf or .png.")
    return kind


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(rendered(figure, figure_format(path)))
