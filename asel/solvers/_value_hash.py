"""A hash of a function or an instance that is the same in the next process, unless what a worker would run differs.

A worker imports what can be imported, so there the source files count. Anything else, such as a function of a script
or a notebook, reaches it as it is in memory, so there its code counts, with all that the code refers to.
"""

import dis
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, ModuleType

from joblib.hashing import NumpyHasher

from asel.common import describe_failure, is_users_module, warn
from asel.models import source_hashes


def _is_importable(code: type | FunctionType) -> bool:
    module = sys.modules.get(code.__module__)
    if code.__module__ == "__main__" or module is None:
        return False
    if isinstance(code, type) and not is_users_module(code.__module__):
        return "<locals>" not in code.__qualname__
    found: object = module
    for name in code.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is code


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _imported_by(code: CodeType) -> Iterator[str]:
    """The modules that it imports as it runs, and what may be modules within them."""
    module = ""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            module = instruction.argval
            yield module
        elif instruction.opname == "IMPORT_FROM":
            yield f"{module}.{instruction.argval}"


def _function_parts(function: FunctionType) -> list[object]:
    known = function.__globals__
    used = {name: known[name] for name in _names_in(function.__code__) if name in known}
    parts: list[object] = [
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        vars(function),
        used,
    ]
    for cell in function.__closure__ or ():
        # A cell is empty until its variable is assigned.
        with suppress(ValueError):
            parts.append(cell.cell_contents)
    return parts


def _class_parts(owner: type) -> list[object]:
    parts: list[object] = [owner.__bases__]
    for name, member in vars(owner).items():
        if isinstance(member, property):
            parts.append((name, member.fget, member.fset))
        elif isinstance(member, FunctionType | staticmethod | classmethod):
            parts.append((name, member))
        elif hasattr(member, "__get__"):
            # Such as a slot, or a cached property with its function.
            parts.append((name, getattr(member, "func", None)))
        elif not name.startswith(("__", "_abc_")):
            parts.append((name, member))
    return parts


class _Hasher(NumpyHasher):
    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self._numbers: dict[object, int] = {}

    def _origin(self, module: str) -> str:
        """A library's version. The user's own files are hashed at the end."""
        if is_users_module(module):
            self.modules.add(module)
            return ""
        return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))

    def _code(self, code: type | FunctionType) -> object:
        if code in self._numbers:
            # It may refer to itself.
            return self._numbers[code]
        self._numbers[code] = len(self._numbers)
        name = [code.__module__, code.__qualname__, self._origin(code.__module__ or "__main__")]
        if _is_importable(code):
            return name
        return [name, _class_parts(code) if isinstance(code, type) else _function_parts(code)]

    def _stand_in(self, value: object) -> object:
        if isinstance(value, type | FunctionType):
            return self._code(value)
        if isinstance(value, ModuleType):
            return [value.__name__, self._origin(value.__name__)]
        if isinstance(value, CodeType):
            self.modules.update(_imported_by(value))
            # Without its file and its lines, which change when a notebook's cell is run again.
            return [
                value.co_code,
                value.co_consts,
                value.co_names,
                value.co_varnames,
                value.co_exceptiontable,
            ]
        if isinstance(value, staticmethod | classmethod):
            return [type(value), value.__func__]
        if isinstance(value, frozenset):
            return ["frozenset", set(value)]
        if (
            callable(value)
            and not isinstance(value, partial)
            and "__wrapped__" in getattr(value, "__dict__", ())
        ):
            return [type(value), vars(value)["__wrapped__"]]
        return value

    def save(self, value: object) -> None:
        super().save(self._stand_in(value))


def value_hash(value: object, files: dict[str, str]) -> str:
    """`files` remembers the hash of each module's sources, for the other values of one collection."""
    hasher = _Hasher()
    try:
        digest = hasher.hash(value)
    except Exception as error:
        warn(
            f"Something in the portfolio cannot be hashed, so its runs are never reused: {describe_failure(error)}"
        )
        return uuid.uuid4().hex
    for module in sorted(hasher.modules):
        if module not in files:
            files[module] = " ".join(sorted(source_hashes(ModuleType(module)).values()))
        digest += files[module]
    return digest
