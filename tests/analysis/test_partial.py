from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import asel
from asel.analysis import within_scenario
from asel.common import InputError
from asel.plots import OWN_AXES
from tests.analysis.losses import made_up

pytestmark = pytest.mark.filterwarnings("ignore:.*capped or unmeasured")
COUNT = 40
IDS = [f"i{number:02}" for number in range(COUNT)]


def scenario_of(**runs):
    """Each algorithm takes these seconds on the even instances and on the odd ones. The cutoff is 10."""
    table = pd.DataFrame({name: pair * (COUNT // 2) for name, pair in runs.items()}, dtype=object)
    features = pd.DataFrame({"id": IDS, "is_odd": np.arange(COUNT) % 2 + 0.5})
    table = table.assign(id=IDS).melt("id", var_name="algorithm", value_name="cell")
    is_capped = table["cell"].astype(str).str.startswith(">")
    seconds = table["cell"].astype(str).str.lstrip(">")
    table = table.assign(seconds=seconds, limit=seconds.where(is_capped, "10")).drop(columns="cell")
    return asel.import_scenario(table, features, cutoff=10, ok_status="1,2,3")


@pytest.fixture(scope="module")
def partial():
    return scenario_of(a=[1, ">4"], b=[">5", 2], c=["unmeasured", 3])


@pytest.fixture(scope="module")
def folder(partial, tmp_path_factory):
    out = tmp_path_factory.mktemp("partial") / "run"
    with pytest.warns(UserWarning, match="capped or unmeasured"):
        asel.benchmark(
            partial, ["vbs", "sbs-par10", "py.regr.lm"], split="kfold(k=2)", average="instances", out=out
        )
    return out


def test_describe_counts_what_is_known_and_bounds_the_rest(partial):
    found = asel.describe(partial)
    expected = {"measured_runs": 60, "capped_runs": 40, "unmeasured_runs": 20, "cpu_recorded": 20 * 15}
    expected |= {"vbs_par10_low": 1, "vbs_par10_high": 1.5, "sbs_par10_low": 1.5, "sbs_par10_high": 50.5}
    assert {key: found.summary[key] for key in expected} == pytest.approx(expected)
    table = found.algorithms.set_index("algorithm")
    assert table.loc["b", ["capped_share", "par10_low", "par10_high"]].tolist() == pytest.approx(
        [0.5, 3.5, 51]
    )


def test_a_portfolio_names_algorithms_that_cover_each_other():
    dropped = {f"weak{number}": [">3", "unmeasured"] for number in range(20)}
    table = asel.portfolio(scenario_of(x=[1, ">4"], y=[">5", 2], **dropped))
    assert set(table["algorithm"][:2]) == {"x", "y"}
    assert table.loc[1, ["portfolio_par10_low", "portfolio_par10_high"]].tolist() == [1.5, 1.5]
    assert table.loc[0, "portfolio_par10_high"] > 50


def bounded(low, high):
    best, worst = made_up(low), made_up(high)
    known = replace(best, models=best.models.where(best.models == worst.models))
    return replace(known, ends=best.ends.where(best.ends == worst.ends), bounds=(best, worst))


@pytest.mark.parametrize(("others_low", "verdict"), [(4.0, "better"), (1.0, "too few known runs")])
def test_a_verdict_holds_when_every_unknown_run_goes_against_it(others_low, verdict):
    losses = bounded(
        low={"other": [others_low] * COUNT, "ours": [0.5] * COUNT},
        high={"other": [9.0] * COUNT, "ours": [2.0] * COUNT},
    )
    for against in (None, "other"):
        (pair,) = within_scenario(losses, against).pairs.itertuples()
        assert (pair.model, pair.verdict) == ("ours", verdict)
        assert (pair.gain_low, pair.gain_high) == pytest.approx((others_low - 2, 8.5))
        assert np.isnan(pair.gain)


def test_tables_show_bounds_and_no_mean_of_the_known_rows(folder, cli):
    table = asel.table(folder)
    assert table.metric == "par10"
    assert table.values.loc["mean", "py.regr.lm"] == pytest.approx(1.5)
    np.testing.assert_array_equal(table.values["sbs-par10"], [np.nan, np.nan, 2])
    assert table.high.loc["mean", "sbs-par10"] > 50
    for command in ("table", "compare"):
        assert "known only within bounds" in cli(command, folder).out
    assert "sbs-par10 par10_high" in cli("table", folder, "--format", "csv").out
    with pytest.raises(InputError, match="only for par10"):
        asel.table(folder, metric="success")


def test_the_report_gives_bounds_and_says_what_it_leaves_out(folder):
    page = asel.write_report(folder).read_text()
    assert "PAR10 at worst" in page
    assert "need all runs" in page
    assert "<svg" not in page
    with pytest.raises(InputError, match="needs them all"):
        asel.plots.solved(folder)


def test_budgets_stay_apart_and_are_drawn_against_their_cpu(tmp_path):
    whole = scenario_of(a=[1, 10], b=[10, 2])
    runs = [
        asel.benchmark(whole, ["sbs-par10", "py.regr.lm"], split="kfold(k=2)", budget=budget)
        for budget in ("40%", "70%", None)
    ]
    labels = ["py.regr.lm [budget 40%]", "py.regr.lm [budget 70%]", "py.regr.lm"]
    assert list(asel.table(*runs).values) == ["sbs-par10", *labels]
    assert list(asel.table(runs[0]).values) == ["sbs-par10", labels[0]]
    assert asel.compare(runs[0], against="py.regr.lm").pairs["model"].tolist() == [labels[0]]
    line = asel.plots.budget(*runs, ax=OWN_AXES).lines[0]
    rows = pd.concat(each.table.iloc[1:] for each in runs).fillna({"cpu_share": 1})
    np.testing.assert_allclose(line.get_xydata(), rows[["cpu_share", "gap_closed"]])
    assert "trained on a budget of 40%" in asel.write_report(runs[0], tmp_path / "page.html").read_text()


@pytest.mark.parametrize("needs_all", [asel.feature_importance, asel.step_importance, asel.plots.correlation])
def test_what_needs_every_run_refuses(partial, needs_all):
    with pytest.raises(InputError, match="outcome of every run"):
        needs_all(partial)


@pytest.mark.parametrize("models", [["py.regr.lm"], {"sbs": "py.regr.lm"}])
def test_a_comparison_calls_the_leader_the_best_so_far(models):
    results = asel.benchmark(scenario_of(a=[1, 2], b=[">1", "unmeasured"]), models, split="kfold(k=2)")
    found = asel.compare(results)
    names = {*models, "best solver so far, a"}
    assert set(found.models["model"]) == set(found.pairs.loc[0, ["model", "other"]]) == names


def test_a_search_marks_its_estimates_and_gives_no_importances(partial, tmp_path):
    search = asel.tune(partial, "py.regr.rpart", trials=2, split="kfold(k=2)", inner_folds=2, out=tmp_path)
    for trials in (search.trials, pd.read_csv(tmp_path / "trials.csv")):
        assert "estimated_loss" in trials and "loss" not in trials
    for source in (search, tmp_path, tmp_path / "trials.csv"):
        with pytest.raises(InputError, match="importances need the outcome of every run"):
            asel.hyperparameter_importance(source)
    assert "no importances to show" in asel.write_report(tmp_path).read_text()


@pytest.mark.parametrize("a", [[2, 10], [10, 10], [1, 3]])
def test_a_stand_in_must_agree_with_what_is_known(a):
    with pytest.raises(InputError, match="disagree on 20 of the known runs, such as that of a on i0"):
        asel.verify(scenario_of(a=a, b=[10, 2]), scenario_of(a=[1, ">4"], b=[">5", 2]), "py.regr.lm")


def test_verify_says_what_overhead_it_charged(cli, tmp_path):
    whole = scenario_of(a=[1, 10], b=[10, 2]).with_overhead(0.25)
    whole.write(tmp_path / "s")
    assert "include 0.25 seconds" in cli("verify", tmp_path / "s", tmp_path / "s", "-m", "py.regr.lm").err
    assert asel.verify(whole, whole, "sbs-cv").overhead == 0


def test_testing_on_the_whole_table_points_to_what_works(partial):
    with pytest.raises(InputError, match=r"shares instances.*budget.*asel verify"):
        asel.benchmark(partial, "py.regr.lm", test=scenario_of(a=[1, 10], b=[10, 2], c=[10, 3]))
