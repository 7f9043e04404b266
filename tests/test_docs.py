"""The `console` and `python` examples of each page run in order, in an empty folder."""

import doctest
import inspect
import re
import shlex
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import asel
from asel.cli._app import app
from tests.helpers.programs import compile_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```(console|python)\n(.*?)```", re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(cli, page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    names = {}
    for kind, text in EXAMPLE.findall(page.read_text()):
        if kind == "console":
            for command in re.findall(r"^\$ asel (.*)", text, re.MULTILINE):
                run = cli(*shlex.split(command))
                assert run.status == 0, run.err
        elif file := re.match(r"# (\w+)\.py\n", text):
            Path(f"{file[1]}.py").write_text(text)
            # Other tests have modules of these names.
            forget = partial(sys.modules.pop, file[1], None)
            forget()
            request.addfinalizer(forget)
        else:
            exec(text, names)
    for table in list(tmp_path.glob("*.tex")):
        compile_table(table.read_text(encoding="utf-8"), tmp_path)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(
                r"^#+ (.*)", (page.parent / target if target else page).read_text(), re.MULTILINE
            )
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]


def test_the_reference_is_complete():
    text = (ROOT / "docs/reference.md").read_text()
    assert [name for name in asel.__all__ if f"`{name}`" not in text] == ["__version__"]
    assert all(f"`asel {name}" in text for name in app.commands)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in asel.__all__ if ">>>" in (getattr(asel, name).__doc__ or "")]
)
def test_examples_in_docstrings_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"asel": asel, "np": np, "pd": pd}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(getattr(asel, name)), names, name, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed
