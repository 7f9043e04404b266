"""What a model's results depend on, as far as its parameters and source files tell."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from asel.common import file_hash
from asel.learners import Adapter
from asel.models._reach import Reach
from asel.models._sources import module_hashes, name_hash
from asel.selectors import Selector, all_parts


@dataclass(frozen=True)
class Fingerprint:
    """Hashes by the name of what they cover.

    Attributes:
        definition: With another, it is another model.
        inputs: With others, it is the same model, which computes afresh.
        is_complete: Whether they cover all that the model reads. They never do for the user's own code.
    """

    definition: dict[str, str]
    inputs: dict[str, str]
    is_complete: bool


def _file_hashes(texts: Iterable[str]) -> dict[str, str]:
    # Unlike Path's, this isfile takes any string, however long.
    return {f"the file {text}": file_hash(text) for text in texts if os.path.isfile(text)}  # noqa: PTH113


def _option_texts(model: Selector) -> Iterator[str]:
    """Of Weka's and R's learners. One option can hold those of an inner learner, with spaces between."""
    for part in all_parts(model):
        if isinstance(part, Adapter):
            for value in (part.options or {}).values():
                yield str(value)
                yield from (word.strip("\"'") for word in str(value).split())


def _process_start() -> float:
    return psutil.Process().create_time()


def _changed_since_start(file: Path) -> bool:
    """If so, this process may have imported what it held before. An installer can set st_mtime, but not st_ctime."""
    try:
        status = file.stat()
    except OSError:
        return False
    return max(status.st_mtime, status.st_ctime) > _process_start()


def fingerprint(given: object, model: Selector) -> Fingerprint:
    """`given` is the name or object from which `model` was resolved."""
    reach = Reach()
    sources = reach.sources
    parameters = reach.hash(model)
    definition = {"the parameters": parameters} | sources.versions
    inputs = reach.code | module_hashes(sources.users | sources.installed) | sources.records
    inputs |= _file_hashes(_option_texts(model))
    if sources.script:
        inputs["the script"] = file_hash(sources.script)
    if isinstance(given, str):
        # A name leaves out the defaults, which the user's code may take from anywhere.
        definition["the parameters"] = name_hash(given)
        inputs["the defaults"] = parameters

    if reach.code or sources.users:
        return Fingerprint(definition, inputs, is_complete=False)
    is_library_in_doubt = any(map(_changed_since_start, sources.installed.values()))
    is_complete = reach.is_whole and not is_library_in_doubt
    return Fingerprint(definition, inputs | _file_hashes(reach.texts), is_complete)
