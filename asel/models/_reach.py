"""The hash of an object, and the code and values that it leads to."""

import inspect
import os
from collections.abc import Iterator
from functools import cached_property, partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType

from joblib.hashing import NumpyHasher

from asel.common import is_users_module
from asel.models._sources import Sources, module_hashes, name_hash


class _Hasher(NumpyHasher):
    """joblib's hash of a value, in which `reach` says what stands for a piece of code."""

    def __init__(self, reach: "Reach") -> None:
        super().__init__()
        self.reach = reach

    def save(self, value: object) -> None:
        super().save(self.reach.stand_in(value))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


class Reach:
    """Hashes objects, and notes what they hold on the way.

    Attributes:
        sources: The modules that they come from, and those that these import.
        modules: The names of the user's modules that define a class or function among them.
        code: A hash of the source text of each of the user's functions.
        values: A hash of each value that those take from their module, their class or an outer function.
        texts: Every string and path among all these.
        unseen: What could not be hashed.
    """

    def __init__(self) -> None:
        self.sources = Sources()
        self.modules: set[str] = set()
        self.code: dict[str, str] = {}
        self.values: dict[str, str] = {}
        self.texts: set[str] = set()
        self.unseen: list[str] = []
        self._names: dict[type | FunctionType, str] = {}

    def hash(self, value: object, what: str) -> str:
        try:
            return _Hasher(self).hash(value)[:16]
        except Exception:
            self.unseen.append(what)
            return ""

    def stand_in(self, value: object) -> object:
        """Code is hashed as its name. A pickle would do that too, but fails on a lambda."""
        if isinstance(value, str | os.PathLike):
            self.texts.add(os.fsdecode(value))
        if isinstance(value, ModuleType):
            self.sources.add(value.__name__)
            return value.__name__
        if isinstance(value, type | FunctionType):
            return self._visit(value)
        if isinstance(value, BuiltinFunctionType):
            self.sources.add(value.__module__ or "")
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        # Caches and compilers wrap a function in an object that pickles as a mere name.
        if (
            callable(value)
            and "__wrapped__" in getattr(value, "__dict__", ())
            and not isinstance(value, partial)
        ):
            self._visit(type(value))
            return [vars(value)["__wrapped__"]]
        # joblib puts a set in order, but not a frozen one.
        if isinstance(value, frozenset):
            return set(value)
        if value is os.environ:
            return "the environment"
        return value

    def _visit(self, value: type | FunctionType) -> str:
        if value not in self._names:
            self._names[value] = f"{value.__module__}.{value.__qualname__}"
            if isinstance(value, type):
                self._visit_class(value)
            else:
                self._names[value] += self._visit_function(value)
        return self._names[value]

    def _note_value(self, what: str, value: object) -> None:
        # Noted first, since the value may lead back here. Added to, since lambdas share a name.
        self.values.setdefault(what, "")
        digest = self.hash(value, what)
        self.values[what] += digest

    def _is_users(self, module: str) -> bool:
        self.sources.add(module)
        if is_users_module(module):
            self.modules.add(module)
        return module in self.modules

    def _visit_class(self, found: type) -> None:
        if not self._is_users(found.__module__):
            return
        self._note_value(f"the bases of {found.__qualname__}", found.__bases__)
        for name, value in list(vars(found).items()):
            is_pythons_own = name.startswith("__") or name == "_abc_impl"
            if inspect.isfunction(value) or not is_pythons_own:
                self._note_value(f"the value of {found.__qualname__}.{name}", value)

    def _visit_function(self, function: FunctionType) -> str:
        """Returns a hash of what tells this function from others with the same code."""
        name = function.__qualname__
        module = function.__globals__.get("__name__") or "__main__"
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        if not self._is_users(module):
            is_made_at_run_time = "<locals>" in function.__code__.co_qualname
            return self.hash(captured, name) if is_made_at_run_time else ""

        self._note_source(function)
        self._note_value(f"what {name} captures", [captured, vars(function)])
        for used in _names_in(function.__code__):
            what = f"the value of {module}.{used}"
            if used in function.__globals__ and used != "__file__" and what not in self.values:
                self._note_value(what, function.__globals__[used])
            if module not in self.sources.users:
                # No file tells what this function imports.
                self.sources.add_if_users(used)
        return self.hash([function.__defaults__, function.__kwdefaults__], f"the defaults of {name}")

    def _note_source(self, function: FunctionType) -> None:
        what = f"the source of {function.__qualname__}"
        try:
            text = inspect.getsource(function.__code__)
        except Exception:
            # There may be no file, or one that has since been edited beyond parsing.
            self.unseen.append(what)
        else:
            self.code[what] = self.code.get(what, "") + name_hash(text)


def source_hashes(value: object) -> dict[str, str]:
    """Of the user's files whose code an object can reach, by module."""
    reach = Reach()
    reach.hash(value, "the object")
    return module_hashes(reach.sources.users)
