import csv
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

import asel
from asel.analysis._failures import costliest_instances, gain_by_stage
from asel.analysis._findings import findings_of
from asel.common._spreadsheet import protect, unprotect
from asel.common._text import table_text
from tests.helpers.names import HOSTILE
from tests.helpers.selectors import Planned
from tests.scenarios import random_scenario, write_scenario


@pytest.fixture
def hostile_run(tmp_path):
    folders = [random_scenario(tmp_path / name, algorithms=HOSTILE) for name in ("<i>", "$x$")]
    models = dict(zip(HOSTILE, ["py.regr.lm", "py.regr.rpart", "sbs-cv", "py.classif.rpart"], strict=True))
    return asel.benchmark(folders, models, out=tmp_path / "run"), tmp_path / "run"


@pytest.mark.browser
def test_the_page_works_offline_sorts_and_keeps_names_as_text(hostile_run):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed: sudo apt install chromium")
    url, complaints, requests = asel.write_report(hostile_run[1]).as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        assert (
            page.locator(".answer").inner_text().startswith("Across 2 scenarios the best-ranked selector is")
        )
        assert page.locator("h2").all_inner_texts() == ["All scenarios", "<i>", "$x$", "Terms and settings"]
        table = page.locator("table").nth(1)
        cited = table.get_by_text("single best: ").all_inner_texts()
        assert len(cited) == 1
        assert sorted(table.locator("td:first-child").all_inner_texts()) == sorted([*HOSTILE, *cited])
        assert set(HOSTILE) <= set(page.locator("svg text").all_text_contents())
        for descending in (False, True):
            table.get_by_role("button", name="gap closed").click()
            gaps = list(map(float, table.locator("td:nth-child(2)").all_inner_texts()))
            assert gaps == sorted(gaps, reverse=descending) != sorted(gaps, reverse=not descending)
        assert page.locator("script").count() == 1
    assert (complaints, requests) == ([], [url])


def test_csv_is_safe_in_a_spreadsheet_and_reads_back_unchanged(hostile_run):
    results, folder = hostile_run
    cells = {
        cell for row in csv.reader((folder / "predictions.csv").read_text().splitlines()) for cell in row
    }
    assert "'=1+1" in cells
    assert "=1+1" not in cells
    pd.testing.assert_frame_equal(
        asel.read_results(folder).predictions, results.predictions, check_dtype=False
    )
    assert "<script>" not in results._repr_html_()


@given(st.text("'=+-@ \ta"))
def test_protecting_a_name_can_be_undone(name):
    assert unprotect(protect(name)) == name
    assert not protect(name).lstrip().startswith(tuple("=+-@"))


def test_latex_and_markdown_escape_names():
    table = pd.DataFrame({"model": ["a_b&c%", "<s>|\\"], "par10": [1.5, 2500.0]})
    latex, markdown = (" ".join(table_text(table, style).split()) for style in ("latex", "markdown"))
    assert r"a\_b\&c\% & 1.500 \\ \textless{}s\textgreater{}\textbar{}\textbackslash{} & 2500.0" in latex
    assert r"| a\_b\&c% | 1.500 | | \<s\>\|\\ | 2500.0 |" in markdown


def test_the_opening_sentence_is_true_to_the_results(tmp_path):
    folder = random_scenario(tmp_path / "s", quality="max")
    good = asel.benchmark(folder, ["py.regr.rpart", "sbs-cv"])
    page = asel.write_report(good, tmp_path / "good.html").read_text()
    assert "best selector is py.regr.rpart" in page
    assert f"closes {good.table['gap_closed'][0]:.0%}" in page
    page = asel.write_report(asel.benchmark(folder, "sbs-cv"), tmp_path / "bad.html").read_text()
    assert "no selector does better" in page


def test_the_figure_of_picks_leaves_out_instances_that_nothing_solves(tmp_path):
    timeout = (100, "timeout")
    rows = [(1, 5), (1, 5), (2, 1), (2, 1), (timeout, timeout), (timeout, timeout)]
    runs = {f"i{n}": dict(zip("ab", row, strict=True)) for n, row in enumerate(rows)}
    write_scenario(tmp_path / "s", runs, {name: [n] for n, name in enumerate(runs)}, folds=[1, 2] * 3)
    [found] = findings_of(asel.benchmark(tmp_path / "s", "sbs-cv"))
    assert [bar.get_width() for bar in asel.plots.picks(found).patches] == [1, 0, 0.5, 0.5]


@pytest.mark.slow
def test_a_tuning_folder_shows_importances_and_saves_figures(cli, small, tmp_path):
    asel.tune(small, "py.regr.rpart", 25, out=tmp_path / "t")
    assert cli("report", tmp_path / "t", "--figures", tmp_path / "f", "--figure-format", "pdf").status == 0
    assert "on folds that the search never saw" in (tmp_path / "t/report.html").read_text()
    assert "minbucket" in (tmp_path / "t/report.html").read_text()
    assert [path.read_bytes()[:4] for path in (tmp_path / "f").iterdir()] == [b"%PDF"] * 9


@pytest.mark.browser
def test_links_downloads_names_print_and_phone(tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed: sudo apt install chromium")
    folders = [random_scenario(tmp_path / name) for name in ("first", "second")]
    models = [f"presolve(schedule=[('a', 9)]):sklearn.Ridge(alpha={number})" for number in range(1, 20)]
    asel.benchmark(
        folders, [*models, "sklearn.KNeighborsRegressor(n_neighbors=99)"], out=tmp_path / "run", seeds=2
    )
    url, requests = asel.write_report(tmp_path / "run").as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        assert "KNeighborsRegressor" in page.locator(".trouble").inner_text()
        page.get_by_role("link", name="second").click()
        assert abs(page.locator("#scenario-2").bounding_box()["y"]) < 5
        for name, start in (
            ("CSV", "scenario,"),
            ("LaTeX", "% gap_closed"),
            ("SVG", "<svg"),
            ("study.toml", "format"),
        ):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).first.click()
            assert download.value.path().read_text().startswith(start)

        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert "i007" in page.locator("circle title").all_text_contents()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.evaluate("document.querySelectorAll('.scroll').forEach(each => each.scrollLeft = 300)")
        assert 0 <= page.locator("#scenario-1 td").first.bounding_box()["x"] < 20

        # A4 less its margins.
        page.set_viewport_size({"width": 718, "height": 1000})
        page.emulate_media(media="print")
        assert (
            max(
                page.evaluate(
                    "[...document.querySelectorAll('td')].map(td => td.getBoundingClientRect().right)"
                )
            )
            <= 718
        )
    assert [each for each in requests if not each.startswith((url, "data:", "blob:"))] == []


def test_the_gain_and_the_loss_are_put_down_to_their_causes(tiny):
    [found] = findings_of(asel.benchmark(tiny, Planned()))
    model = found.selectors[0]
    stages = gain_by_stage(found, model, "folds").set_index("solved_by")
    assert stages["instances"].to_dict() == {"pick": 1, "other slot": 2, "nothing": 1}
    assert stages["gap_closed"].sum() == pytest.approx(found.table["gap_closed"].iloc[0])
    assert costliest_instances(found, model, "folds")["instance_id"].tolist() == ["i3", "i4", "i2", "i1"]
    first = asel.benchmark(tiny, "presolve(schedule=[('a', 3)]):sklearn.DummyRegressor").predictions
    assert first["solved_by"].tolist() == ["presolver", "nothing", "nothing", "features"]
