import ast
from importlib import import_module
from pathlib import Path

import asel

STAGES = [
    *("common", "runtime", "jobs", "scenario", "importing", "task", "learners", "selectors", "tuning"),
    *("models", "deploy", "solvers", "llama", "study", "analysis", "importance", "plots", "report", "cli"),
]
ROOT = Path(asel.__file__).parent
FILES = [path for path in ROOT.rglob("*.py") if path.relative_to(ROOT).parts[0].removesuffix(".py") in STAGES]


def stage_of(path):
    return path.relative_to(ROOT).parts[0].removesuffix(".py")


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text()))


def imports(path):
    """Each of asel's own names that a file imports, split at the dots."""
    for node in nodes_of(path):
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
            for parts in (above + alias.name.split(".") for alias in node.names):
                if parts[0] == "asel":
                    yield parts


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
