"""What a model's results depend on, as far as its parameters and source files tell."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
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
        surroundings: What the model may read. A change there costs its stored folds, and nothing else.
        runs_users_code: If so, the model can read more than any hash covers.
        unseen: Something that the model depends on, and that cannot be hashed.
    """

    definition: dict[str, str]
    inputs: dict[str, str] = field(default_factory=dict)
    surroundings: dict[str, str] = field(default_factory=dict)
    runs_users_code: bool = False
    unseen: str | None = None


def _could_be_names(texts: Iterable[str]) -> list[str]:
    """Strings such as "/" and "_" are separators, though a folder and a variable have those names."""
    return sorted(text for text in texts if any(map(str.isalnum, text)))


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


def _variables(texts: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in _could_be_names(texts) if name in os.environ}


def _settings(reach: Reach) -> dict[str, str]:
    """All that the user's modules and their classes hold now, which a script may have set."""
    found = {}
    for module in list(reach.sources.users):
        namespace = getattr(sys.modules.get(module), "__dict__", {})
        for name, value in list(namespace.items()):
            if not name.startswith("__"):
                what = f"the value of {module}.{name}"
                found[what] = reach.hash(value, what)
    return found | reach.values


def _files_at(path: Path) -> list[Path]:
    """The file, or those in the folder."""
    with suppress(OSError, ValueError):
        candidates = path.iterdir() if path.is_dir() else [path]
        return [each for each in candidates if each.is_file()]
    return []


def _files_in_reach(modules: Iterable[Path], texts: Iterable[str]) -> set[Path]:
    """The user's modules, those beside them, and what any string names from there or from the working folder."""
    files = set(modules)
    folders = {file.parent for file in files}
    for folder in folders:
        # A computed name can import any of these.
        files.update(folder.glob("*.py"))
    names = _could_be_names(texts)
    for folder in {Path.cwd(), *folders}:
        for name in names:
            files.update(_files_at(folder / name))
    return files


def _last_change(file: Path) -> float:
    """A copy or a move can keep a file's time of modification, but not that of its last change of status."""
    try:
        status = file.stat()
    except OSError:
        return 0.0
    return max(status.st_mtime, status.st_ctime)


def _process_start() -> float:
    return psutil.Process().create_time()


def _changed_since_start(files: Iterable[Path]) -> Iterator[str]:
    """This process may hold such a file's earlier content, as an imported module or in a cache."""
    start = _process_start()
    for file in sorted(files):
        if _last_change(file) > start:
            yield f"whether {file} was read before or after it last changed"


def fingerprint(given: object, model: Selector) -> Fingerprint:
    """`given` is the name or object from which `model` was resolved."""
    reach = Reach()
    sources = reach.sources
    parameters = reach.hash(model, "its parameters")
    definition = {"the parameters": parameters} | reach.code | sources.versions
    inputs = reach.values | module_hashes(sources.users) | module_hashes(sources.installed) | sources.records
    inputs |= _file_hashes(_option_texts(model))
    if isinstance(given, str):
        # A name leaves out the defaults, which the user's code may take from anywhere.
        definition["the parameters"] = name_hash(given)
        inputs["the defaults"] = parameters

    runs_users_code = bool(reach.modules or sources.users)
    unseen = [f"a file with the code of {module}" for module in sorted(reach.modules - sources.users.keys())]
    if runs_users_code:
        surroundings = _settings(reach)
        texts = reach.texts | sources.texts
        variables = _variables(texts)
        inputs |= {f"the environment variable {name}": name_hash(value) for name, value in variables.items()}
        files = _files_in_reach(sources.users.values(), [*texts, *variables.values()])
        # The time tells of a change that was undone too, and costs nothing for a large file.
        surroundings |= {f"the file {file}": repr(_last_change(file)) for file in files}
    else:
        files = set()
        surroundings = _file_hashes(reach.texts)
    unseen += reach.unseen
    unseen += _changed_since_start([*files, *sources.installed.values()])
    return Fingerprint(definition, inputs, surroundings, runs_users_code, next(iter(unseen), None))
