"""asel replaces only what it wrote itself, and runs only the data that was meant."""

import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import asel
from asel.plots import save_figure
from tests.scenarios import edit, random_scenario


@pytest.fixture(autouse=True)
def two_scenarios(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_scenario(Path("s"))
    random_scenario(Path("t"), count=45)


def test_a_study_file_of_the_users_stays(cli):
    mine = '# Notes\nscenarios = ["../s"]\nimpute = "train"\n[models]\nlm = "py.regr.lm"\n'
    Path("out").mkdir()
    Path("out/study.toml").write_text(mine)
    for _ in range(2):
        assert cli("run", "--study", "out/study.toml", "--out", "out").status == 0
    assert Path("out/study.toml").read_text() == mine
    assert sorted(path.name for path in Path("out").glob("*.toml")) == ["study-2.toml", "study.toml"]
    assert asel.run_study("out/study-2.toml").table["par10"].equals(asel.read_results("out").table["par10"])


def test_asels_study_file_follows_the_folder_until_the_user_edits_it():
    asel.benchmark("s", "vbs", out="out")
    asel.benchmark("s", "sbs-cv", out="out")
    assert list(asel.run_study("out/study.toml").table["model"]) == ["vbs", "sbs-cv"]
    edit(Path("out/study.toml"), "[models]", "# Mine\n[models]")
    asel.benchmark("s", "sbs-mean", out="out")
    assert "# Mine" in Path("out/study.toml").read_text()


def test_a_report_replaces_only_a_report(cli):
    asel.benchmark("s", "sbs-cv", out="out")
    before = Path("out/results.csv").read_bytes()
    refused = cli("report", "out", "--out", "out/results.csv")
    assert refused.status == 2 and "is not a report" in refused.err
    assert Path("out/results.csv").read_bytes() == before
    assert [cli("report", "out").status for _ in range(2)] == [0, 0]


@pytest.mark.mlr
def test_an_export_replaces_only_an_export(cli):
    Path("mine.rds").write_text("mine")
    assert "is not an export" in cli("export", "s", "--out", "mine.rds").err
    for model in ([], ["-m", "sbs-cv"], []):
        assert cli("export", "s", "--out", "new.rds", *model).status == 0


def test_redoing_one_scenario_keeps_the_others():
    before = asel.benchmark(["s", "t"], {"M": "py.regr.lm"}, out="out").table
    asel.benchmark("t", {"M": "py.regr.lm"}, out="out", redo="M")
    assert asel.read_results("out").table["par10"].equals(before["par10"])
    with pytest.raises(asel.InputError, match="results of M on s from before the parameters"):
        asel.benchmark("t", {"M": "sbs-cv"}, out="out", redo="M")
    assert asel.read_results("out").table["par10"].equals(before["par10"])
    after = asel.benchmark(["s", "t"], {"M": "sbs-cv"}, out="out", redo="M").table
    assert asel.read_results("out").table["par10"].equals(after["par10"])


def test_redoing_scored_picks_keeps_the_other_scenarios():
    asel.score("s", ["a"] * 60, out="out")
    asel.score("t", ["a"] * 45, out="out")
    asel.score("t", ["b"] * 45, out="out", redo=True)
    picks = asel.read_results("out").predictions.groupby("scenario")["algorithm"].first()
    assert picks.to_dict() == {"s": "a", "t": "b"}


@pytest.mark.parametrize("mistyped", ["dta/s", "/gone/s", "data/sparse-solvers"])
def test_a_mistyped_path_runs_no_namesake(mistyped):
    Path("study.toml").write_text(f'scenarios = ["{mistyped}"]\n[models]\nvbs = "vbs"\n')
    with pytest.raises(asel.InputError, match=r"line 1: there is no scenario at .* No hash"):
        asel.run_study("study.toml")


def test_a_moved_scenario_is_found_by_its_hash():
    first = asel.benchmark("s", "py.regr.lm", out="out")
    shutil.move("s", "out/s")
    assert asel.run_study("out/study.toml").predictions.equals(first.predictions)


@pytest.mark.parametrize("kind", ["svg", "pdf", "png"])
def test_a_figure_replaces_only_a_figure_of_asels(kind):
    path = Path(f"figure.{kind}")
    for _ in range(2):
        save_figure(Figure(), path)
    Figure().savefig(path)
    mine = path.read_bytes()
    with pytest.raises(asel.InputError, match="is not a figure of asel's"):
        save_figure(Figure(), path)
    assert path.read_bytes() == mine


def test_commands_keep_a_users_figure(cli):
    asel.benchmark("s", "sbs-cv", out="out")
    assert cli("report", "out", "--figures", "figures").status == 0
    mine = min(Path("figures").iterdir())
    mine.write_text("mine")
    assert "is not a figure" in cli("report", "out", "--figures", "figures").err
    assert "is not a figure" in cli("importance", "features", "s", "--plot", mine).err
    assert mine.read_text() == "mine"


def test_a_selector_replaces_only_a_selector():
    selector = asel.fit("s", "sbs-cv")
    for _ in range(2):
        selector.save("s.asel")
    Path("notes.asel").write_text("mine")
    with pytest.raises(asel.InputError, match="is no saved selector"):
        selector.save("notes.asel")
    assert Path("notes.asel").read_text() == "mine"
