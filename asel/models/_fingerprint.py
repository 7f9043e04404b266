"""What a model's results depend on: its parameters, and all of the user's code and values that it can reach.

Code is read as it is loaded, not from its file, so that a notebook's classes and values set at run time count.
"""

import dis
import hashlib
import inspect
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher

from asel.common import file_hash, is_users_module
from asel.learners import Adapter
from asel.models._sources import Sources, absolute_name
from asel.selectors import Selector, all_parts

# Through these, code reaches other code or files that cannot be told in advance.
_DYNAMIC_BUILTINS = {"exec", "eval", "globals", "__import__"}
_DYNAMIC_NAMES = {
    *("import_module", "run_path", "run_module", "exec_module", "CDLL"),
    *("subprocess", "Popen", "check_output", "check_call", "system", "popen"),
    *("glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "__subclasses__"),
}

_READING_NAMES = {
    "open",
    "load",
    "loadtxt",
    "genfromtxt",
    "read_text",
    "read_bytes",
    "read_csv",
    "read_parquet",
}
_PLAIN_TYPES = (bool, int, float, str, tuple, list, dict, set, type(None))


@dataclass(frozen=True)
class Fingerprint:
    """Hashes by the name of what they cover.

    Another `definition` is another model. Other `inputs` make the same model compute afresh. `unseen` names
    something that the model depends on and that cannot be hashed.
    """

    definition: dict[str, str]
    inputs: dict[str, str] = field(default_factory=dict)
    unseen: str | None = None
    # The user's own modules, whose code it reaches.
    modules: list[str] = field(default_factory=list)


def name_hash(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


def _imported_modules(code: CodeType, package: str) -> Iterator[str]:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for position, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            level, names = steps[position - 2].argval, steps[position - 1].argval
            module = absolute_name(step.argval, level, package)
            yield from [f"{module}.{name}" for name in names or ()] or [module]


class _Hasher(NumpyHasher):
    """joblib's hash of a value, in which `walk` says what stands for a piece of code."""

    def __init__(self, walk: "_Walk") -> None:
        super().__init__()
        self.walk = walk

    def save(self, value: Any) -> None:
        super().save(self.walk.stand_in(value))


class _Walk:
    def __init__(self) -> None:
        self.code: dict[str, str] = {}
        self.values: dict[str, str] = {}
        self.sources = Sources()
        self.unseen: list[str] = []
        self.modules: set[str] = set()
        self._visited: dict[Any, str] = {}
        self._followed: set[tuple[int, str, CodeType]] = set()

    def hash(self, value: Any, what: str) -> str:
        try:
            return _Hasher(self).hash(value)[:16]
        except Exception:
            self.unseen.append(what)
            return ""

    def stand_in(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType | ModuleType):
            return self._visit(value)
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if isinstance(value, frozenset):
            return set(value)
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, BuiltinFunctionType):
            self.sources.add(value.__module__ or "")
        if value is os.environ:
            return "the environment"
        # Caches and compilers wrap a function in an object that pickles as a mere name.
        if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
            self._check_cache(value.__wrapped__)
            return [value.__wrapped__]
        return value

    def _check_cache(self, function: Any) -> None:
        """A cached function may have read its file before the run, where asel does not watch."""
        is_users = isinstance(function, FunctionType) and is_users_module(function.__module__ or "__main__")
        if is_users and _READING_NAMES & set(function.__code__.co_names):
            self.unseen.append(f"what the cached {function.__qualname__} has read")

    def _visit_module(self, module: ModuleType) -> None:
        """Code can hand a module on, so all of its settings count."""
        self.sources.add(module.__name__)
        if not is_users_module(module.__name__):
            return
        for name, value in list(vars(module).items()):
            if isinstance(value, _PLAIN_TYPES) and not name.startswith("__"):
                self._note(self.values, f"the setting {module.__name__}.{name}", value)

    def _loaded(self, name: str) -> Iterator[ModuleType]:
        """The user's modules along a dotted name. They are imported now, so that what counts is what will run."""
        parts = name.split(".")
        for length in range(1, len(parts) + 1):
            prefix = ".".join(parts[:length])
            if f"the module {prefix}" in self.sources.users_files:
                # An import that fails will fail again in the fit, which reports it.
                with suppress(Exception):
                    import_module(prefix)
                if prefix in sys.modules:
                    yield sys.modules[prefix]

    def _visit(self, value: Any) -> str:
        if value not in self._visited:
            is_module = isinstance(value, ModuleType)
            self._visited[value] = value.__name__ if is_module else f"{value.__module__}.{value.__qualname__}"
            if is_module:
                self._visit_module(value)
            elif isinstance(value, type):
                self._visit_class(value)
            else:
                self._visited[value] += self._visit_function(value)
        return self._visited[value]

    def _note(self, found: dict[str, str], what: str, value: Any) -> None:
        digest = self.hash(value, what)
        # Lambdas share a name.
        found[what] = found.get(what, "") + digest

    def _visit_class(self, found: type) -> None:
        if not is_users_module(found.__module__):
            self.sources.add(found.__module__)
            return
        self.modules.add(found.__module__)
        methods = {}
        for name, value in vars(found).items():
            if inspect.isroutine(value) or isinstance(value, property):
                methods[name] = value
            elif not name.startswith("__") and name != "_abc_impl":
                self._note(self.values, f"the value of {found.__qualname__}.{name}", value)
        self._note(self.code, f"the class {found.__qualname__}", [found.__bases__, methods])

    def _visit_function(self, function: FunctionType) -> str:
        """Returns a hash of what tells this function from others with the same code."""
        module = function.__globals__.get("__name__") or "__main__"
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        if not is_users_module(module):
            self.sources.add(module)
            is_made_at_run_time = "<locals>" in function.__code__.co_qualname
            return self.hash(captured, function.__qualname__) if is_made_at_run_time else ""
        self.modules.add(module)
        name = function.__qualname__
        self._note(self.code, f"the code of {name}", function.__code__)
        self._note(self.values, f"what {name} captures", [captured, vars(function)])
        for code in _code_objects(function.__code__):
            self._follow(code, function)
        return self.hash([function.__defaults__, function.__kwdefaults__], f"the defaults of {name}")

    def _follow(self, code: CodeType, function: FunctionType) -> None:
        known = function.__globals__
        used = {
            step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
        }
        for name in sorted((used & _DYNAMIC_BUILTINS) | (_DYNAMIC_NAMES & set(code.co_names))):
            self.unseen.append(f"what {function.__qualname__} reaches through {name}")
        for module in _imported_modules(code, known.get("__package__") or ""):
            self.sources.add(module)
            for loaded in self._loaded(module):
                self._read(vars(loaded), code.co_names, code)
        if "argv" in code.co_names:
            self._note(self.values, "the command line", sys.argv)
        self._read(known, sorted(used), code)
        if {"environ", "getenv"} & set(code.co_names):
            for text in (constant for constant in code.co_consts if isinstance(constant, str)):
                if text in os.environ:
                    self._note(self.values, f"the environment variable {text}", os.environ[text])

    def _read(self, namespace: dict[str, Any], names: Iterable[str], code: CodeType) -> None:
        """Note the values that code takes from a module, and from the user's modules that it names."""
        for name in names:
            if name not in namespace or name == "__file__" or (id(namespace), name, code) in self._followed:
                continue
            self._followed.add((id(namespace), name, code))
            value, what = namespace[name], f"the value of {namespace.get('__name__', '__main__')}.{name}"
            if what not in self.values:
                self.values[what] = ""
                self._note(self.values, what, value)
            if isinstance(value, ModuleType) and is_users_module(value.__name__):
                self._read(vars(value), code.co_names, code)


def _named_files(model: Selector) -> dict[str, str]:
    """The files that options of Weka or R name, such as a cost matrix."""
    found = {}
    for part in all_parts(model):
        options = part.options if isinstance(part, Adapter) else None
        for value in (options or {}).values():
            if isinstance(value, str) and os.path.isfile(value):  # noqa: PTH113
                found[f"the file {value}"] = file_hash(Path(value))
    return found


def source_hashes(value: object) -> dict[str, str]:
    """Of the user's files whose code an object can reach, by module."""
    walk = _Walk()
    walk.hash(value, "")
    for module in walk.modules:
        walk.sources.add(module)
    return walk.sources.users_files


def fingerprint(given: object, model: Selector) -> Fingerprint:
    """`given` is the name or object from which `model` was resolved."""
    walk = _Walk()
    parameters = walk.hash(model, "its parameters")
    inputs = walk.values | walk.sources.users_files | walk.sources.installed | _named_files(model)
    if isinstance(given, str):
        # A name leaves out the defaults, which the user's code may take from anywhere.
        inputs["the defaults"] = parameters
    definition = {"the parameters": name_hash(given) if isinstance(given, str) else parameters}
    return Fingerprint(
        definition=definition | walk.code | walk.sources.versions,
        inputs=inputs,
        unseen=next(iter(walk.unseen), None),
        modules=sorted(walk.modules),
    )
