"""The files and installed distributions that a module draws on, found without running it."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FunctionType, ModuleType

from asel.common import file_hash, is_installed, is_users_module

# Every run records the versions of these.
_ALWAYS_RECORDED = ("asel", "numpy", "pandas", "scipy", "sklearn", "numba", "optuna")
_MODULE = "the module "


def _specs(name: str) -> Iterator[ModuleSpec]:
    """Those of a module and of the packages above it, as far as they exist."""
    first, *rest = name.split(".")
    try:
        spec = importlib.util.find_spec(first)
    except (ImportError, ValueError):
        return
    while spec is not None:
        yield spec
        if not rest or not spec.submodule_search_locations:
            return
        spec = PathFinder.find_spec(f"{spec.name}.{rest.pop(0)}", list(spec.submodule_search_locations))


def _parsed(file: str) -> ast.Module:
    """Empty for a compiled module, or for one that could not be imported."""
    try:
        return ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return ast.Module([], [])


def _imports(tree: ast.Module, package: str | None) -> Iterator[str]:
    """Anywhere in the module, inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            relative = "." * node.level + (node.module or "")
            with suppress(ImportError):
                module = importlib.util.resolve_name(relative, package)
                yield from (f"{module}.{alias.name}" for alias in node.names)


def _modules_of(values: Iterable[object]) -> Iterator[str]:
    """A notebook has no file to tell what it imports, but holds the results."""
    for value in values:
        if isinstance(value, ModuleType):
            yield value.__name__
        elif isinstance(value, type | FunctionType):
            yield value.__module__ or ""


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


class Sources:
    """What the modules that are added draw on.

    Attributes:
        users: The file of each of the user's own modules, by the module's name.
        installed: The same for the modules of libraries.
        versions: Those of the libraries.
        records: A hash of each library's list of files. One's own is often reinstalled under the same version.
        script: The file of the running script, if that was added.
    """

    def __init__(self) -> None:
        self.users: dict[str, Path] = {}
        self.installed: dict[str, Path] = {}
        self.versions: dict[str, str] = {}
        self.records: dict[str, str] = {}
        self.script: str | None = None
        self._has_main = False

    def add(self, module: str) -> None:
        package = module.partition(".")[0]
        if package == "__main__":
            self._add_main()
            return
        if not package or package in _ALWAYS_RECORDED:
            return
        for spec in _specs(module):
            is_known = spec.name in self.users or spec.name in self.installed
            if is_known or not spec.has_location or not spec.origin:
                continue
            if not is_installed(spec.origin):
                self._add_users(spec.name, spec.origin, spec.parent)
            elif package not in sys.stdlib_module_names:
                self.installed[spec.name] = Path(spec.origin)
                self._add_distributions(package)

    def _add_main(self) -> None:
        if self._has_main:
            return
        self._has_main = True
        namespace = vars(sys.modules["__main__"])
        self.script = namespace.get("__file__")
        if self.script:
            imported = list(_imports(_parsed(self.script), namespace.get("__package__")))
        else:
            imported = list(_modules_of(list(namespace.values())))
        for module in filter(is_users_module, imported):
            self.add(module)

    def _add_users(self, name: str, file: str, package: str | None) -> None:
        self.users[name] = Path(file)
        for imported in _imports(_parsed(file), package):
            self.add(imported)

    def _add_distributions(self, package: str) -> None:
        for name in _distributions().get(package, ()):
            found = metadata.distribution(name)
            self.versions[f"the version of {name}"] = found.version
            self.records[f"the installed {name}"] = name_hash(found.read_text("RECORD") or "")


def name_hash(name: str) -> str:
    return hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:16]


def module_hashes(files: Mapping[str, Path]) -> dict[str, str]:
    """Saved selectors hold these keys and hashes, so neither may change."""
    return {_MODULE + name: file_hash(file) for name, file in files.items()}


def changed_modules(hashes: Mapping[str, str]) -> list[str]:
    """The keys of earlier `module_hashes` whose modules are here, with another content."""
    changed = []
    for key, digest in hashes.items():
        name = key.removeprefix(_MODULE)
        files = [spec.origin for spec in _specs(name) if spec.name == name and spec.origin]
        if files and file_hash(files[0]) != digest:
            changed.append(key)
    return changed
