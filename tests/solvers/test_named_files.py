"""The files that a portfolio names: as a command's inputs, as instances and as the solution file."""

import pytest

import asel
from asel.solvers import output_for
from asel.solvers._pieces import pieces_of
from asel.solvers._portfolio import read_portfolio
from tests.helpers.fitted import selector
from tests.solvers.portfolios import write_portfolio

NAMED = [
    ("sh -c './s.sh {instance} 2>&1'", "s.sh"),
    ("""sh -c 'cat "my model" {instance}'""", "my model"),
    ("cat {instance}.model", "in/0.json.model"),
    ("echo --options_file=my.opt {instance}", "my.opt"),
]


@pytest.mark.parametrize(("command", "name"), [*NAMED, ("sh -c 'echo {instance} >> log'", "log")])
def test_a_run_depends_on_the_files_that_it_reads(tmp_path, command, name):
    path = write_portfolio(tmp_path, {"a": {"command": command}})
    keys = set()
    for content in "12":
        (tmp_path / name).write_text(content)
        keys |= {each.key for each in pieces_of(read_portfolio(path), ["in/0.json"]) if not each.is_step}
    assert len(keys) == (1 if name == "log" else 2)


@pytest.mark.parametrize(
    ("command", "name"), [*NAMED, ("echo {instance}", "b.JSON.gz"), ("echo {instance}", "in/other")]
)
def test_the_solution_replaces_no_input(tmp_path, command, name):
    path = write_portfolio(tmp_path, {"a": {"command": command + " {output}"}})
    (tmp_path / name).write_text("mine")
    with pytest.raises(asel.InputError, match="would change"):
        asel.solve(path, selector(None, names=("a",)), tmp_path / "in/0.json", output=tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"


def test_the_solution_is_named_by_folder_and_stem():
    assert output_for("{dir}/{stem}.sol", "/m/1/model.mps") == "/m/1/model.sol"
    for pattern, cause in (("{name}.sol", "Unknown placeholder"), ("out/{dir}.sol", "must come first")):
        with pytest.raises(asel.InputError, match=cause):
            output_for(pattern, "a.mps")


def test_files_beside_folders_are_ambiguous(tmp_path):
    portfolio = read_portfolio(write_portfolio(tmp_path, ["a"]))
    for folder in ("a", "b", "empty", "void"):
        (tmp_path / "m" / folder).mkdir(parents=True)
    files = {"m/README", "m/a/model", "m/b/model"}
    for name in files:
        (tmp_path / name).touch()
    with pytest.raises(asel.InputError, match=r"write m/\*/"):
        portfolio.matching("m/*")
    assert portfolio.matching("m/**") == portfolio.matching("m/**/*") == files
    assert portfolio.matching("m/?/") == {"m/a", "m/b"}
