"""Options that several commands share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from asel.common import FIELDS


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


ScenarioArgument = Annotated[str, Argument(metavar="SCENARIO", help="A folder, or a scenario's name.")]
Models = Annotated[
    list[str] | None, Option("--model", "-m", metavar="MODEL", help="See `asel models`. Repeatable.")
]
Suite = Annotated[str | None, Option(metavar="NAME", help="default, python, literature or aslib-2014.")]
IdColumn = Annotated[str | None, Option("--id", metavar="COLUMN", help="The column of instance ids.")]
OneModel = Annotated[str | None, Option("--model", "-m", metavar="MODEL", help="See `asel models`.")]
Decimal = Annotated[
    str | None, Option(metavar=".|,", help="The decimal mark, where a table leaves it unclear.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of your tables, such as cp1252.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="A folder for the results.")]
Redo = Annotated[bool, Option("--redo", help="Replace this model's results in --out.")]
Formatted = Annotated[Format, Option("--format", help="How to print the table.")]
RawNames = Annotated[bool, Option("--raw-names", help="In CSV, put no apostrophe before names like =x.")]


Command = Callable[..., None]


def _flag(name: str) -> inspect.Parameter:
    shared = FIELDS[name]
    option = Option(
        f"--{name.replace('_', '-')}", help=shared.metadata["help"], metavar=shared.metadata["metavar"]
    )
    kind = shared.metadata["flag_type"] or shared.type
    annotation = Annotated[kind, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=shared.default, annotation=annotation
    )


def with_options(*groups: str | type) -> Callable[[Command], Command]:
    """Add shared options, by name or by their TypedDict, to a command that receives them as `**options`."""
    names = [
        name for group in groups for name in ([group] if isinstance(group, str) else group.__annotations__)
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def extended(**arguments: Any) -> None:
            command(**arguments)

        own = [
            each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD
        ]
        parameters = [*own, *map(_flag, names)]
        extended.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        extended.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return extended

    return decorate
