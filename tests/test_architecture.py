import ast
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

import asel

STAGES = [
    *("common", "runtime", "jobs", "scenario", "importing", "task", "learners", "budget", "selectors"),
    *(
        "tuning",
        "models",
        "deploy",
        "extractors",
        "solvers",
        "llama",
        "study",
        "analysis",
        "importance",
        "plots",
        "report",
        "cli",
    ),
]
ROOT = Path(__file__).parents[1] / "asel"
FILES = [path for path in ROOT.rglob("*.py") if path.relative_to(ROOT).parts[0].removesuffix(".py") in STAGES]


def stage_of(path):
    return path.relative_to(ROOT).parts[0].removesuffix(".py")


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text()))


def module_name(path):
    parts = path.relative_to(ROOT.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def imported_names(path):
    """The full name of all that a file imports, also inside functions."""
    for node in nodes_of(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = resolve_name(
                "." * node.level + (node.module or ""), module_name(path.with_name("__init__"))
            )
            yield from (f"{above}.{alias.name}" for alias in node.names)


def imports(path):
    """Each of asel's own names that a file imports, split at the dots."""
    split_names = [name.split(".") for name in imported_names(path)]
    return [parts for parts in split_names if parts[0] == "asel"]


def test_a_stage_imports_only_those_before_it_and_by_plain_names():
    checked = 0
    for path in FILES:
        for parts in imports(path):
            # The front door reaches everything, so only the command line may use it.
            stage, other = stage_of(path), parts[1] if len(parts) > 1 else "cli"
            assert STAGES.index(other) <= STAGES.index(stage), path
            is_private = any(part.startswith("_") and not part.endswith("__") for part in parts)
            assert other == stage or not is_private, f"{path} imports {'.'.join(parts)}"
            checked += 1
    assert checked > 100


def test_every_name_that_a_package_offers_loads():
    for package in [
        asel,
        *(import_module(f"asel.{path.parent.name}") for path in ROOT.glob("*/__init__.pyi")),
    ]:
        assert all(getattr(package, name) is not None for name in package.__all__)


def import_graph():
    """For each of asel's files, those that it imports. A name that a package offers counts for its own file."""
    files = {module_name(path): path for path in ROOT.rglob("*.py")}
    offered = {}
    for stub in ROOT.rglob("__init__.pyi"):
        for name in imported_names(stub):
            offered[f"{module_name(stub)}.{name.rpartition('.')[2]}"] = name

    def file_of(name):
        while offered.get(name, name) != name:
            name = offered[name]
        return name if name in files else name.rpartition(".")[0]

    return {
        module: {file_of(name) for name in imported_names(path)} & (files.keys() - {module})
        for module, path in files.items()
    }


def test_no_files_import_each_other_in_a_circle():
    graph = import_graph()
    assert "asel.task._task" in graph["asel.selectors._training"]
    # Its error names the files of a circle.
    TopologicalSorter(graph).prepare()


def test_tests_and_benchmarks_import_neither_each_other_nor_a_test_module():
    for folder, other in (("tests", "benchmarks"), ("benchmarks", "tests")):
        paths = list((ROOT.parent / folder).rglob("*.py"))
        assert paths
        for path in paths:
            for name in imported_names(path):
                top, *below = name.split(".")
                assert top != other, f"{path} imports {name}"
                is_test = top == "tests" and any(part.startswith("test_") for part in below)
                assert not is_test, f"{path} imports {name}. Move it to tests/helpers."


@pytest.mark.parametrize("path", sorted(ROOT.parent.glob("benchmarks/*.py")), ids=lambda path: path.stem)
def test_what_a_benchmark_imports_from_asel_is_there(path):
    for name in imported_names(path):
        if name.startswith("asel."):
            module, _, member = name.rpartition(".")
            assert hasattr(import_module(module), member), name
