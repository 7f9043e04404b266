import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import asel
from asel.analysis._compare import across_scenarios, within_scenario
from asel.analysis._findings import findings_of
from asel.analysis._intervals import ratio_intervals
from asel.analysis._statistics import friedman_test, holm, sign_flip_test
from asel.report._verdicts import scenario_verdict
from tests.analysis.losses import made_up
from tests.scenarios import random_scenario, write_scenario


def test_a_true_null_is_rarely_rejected_and_a_real_gain_is_found():
    """benchmarks/small_figures.py measures both on real runs."""
    rng = np.random.default_rng(0)
    # As with PAR10, a few instances hold most of the difference.
    sizes = rng.lognormal(0, 1.5, (300, 1))
    draws = rng.random((300, 1000))

    def rejected(chance_of_winning):
        differences = np.where(draws < chance_of_winning, sizes, -sizes)
        return np.mean(sign_flip_test(differences, 1, 999).values <= 0.05)

    assert 0.03 <= rejected(0.5) <= 0.07
    assert rejected(0.8) > 0.8


def test_repeating_the_same_results_adds_no_evidence(small):
    once, often = (
        asel.compare(asel.benchmark(small, ["py.regr.lm", "py.classif.rpart"], seeds=n)) for n in (1, 5)
    )
    pd.testing.assert_frame_equal(once.pairs, often.pairs)


def test_the_statistics_against_scipy_and_by_hand():
    values = np.random.default_rng(0).integers(5, size=(30, 4)).astype(float)
    ranks = stats.rankdata(values, axis=1)
    assert friedman_test(ranks).values == pytest.approx(stats.friedmanchisquare(*values.T).pvalue, abs=0.02)
    exact = stats.permutation_test((values[:12, 0] - 1,), np.mean, permutation_type="samples").pvalue
    assert sign_flip_test(values[:12, :1] - 1).values[0] == pytest.approx(exact)
    assert holm(np.array([0.04, 0.01, 0.03])).tolist() == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("failures", [0, 1, 7])
def test_for_a_rate_of_failures_the_interval_is_clopper_and_pearsons(failures):
    failed = (np.arange(40) < failures).astype(float)[:, None]
    bounds = ratio_intervals(failed, np.ones(40), [np.zeros((40, 1)), np.ones((40, 1))])
    assert np.ravel(bounds) == pytest.approx(stats.binomtest(failures, 40).proportion_ci(), abs=0.012)


def test_higher_wins_on_a_maximised_measure():
    found = within_scenario(made_up({"low": np.arange(20), "high": np.arange(20) + 2}, maximize=True))
    assert found.pairs.loc[0, ["model", "gain", "verdict"]].tolist() == ["high", pytest.approx(2), "better"]
    assert found.models.eval("low < performance < high").all()


def test_four_wins_on_four_scenarios_prove_nothing():
    found = across_scenarios({name: made_up({"a": [1, 2], "b": [2, 3]}) for name in "pqrs"})
    assert found.friedman_p == 0.125
    assert found.pairs.loc[0, ["p_value", "verdict"]].tolist() == [0.125, "too few scenarios"]


def test_ranks_across_scenarios_and_folders(cli, tmp_path):
    folders = [random_scenario(tmp_path / f"s{n}", count=60 + n) for n in range(6)]
    cli("run", *folders, "-m", "sbs-par10", "--out", tmp_path / "one")
    cli("run", *folders, "-m", "py.regr.rpart", "-m", "vbs", "--out", tmp_path / "two")
    run = cli("compare", tmp_path / "one", tmp_path / "two", "--format", "csv")
    (row,) = pd.read_csv(io.StringIO(run.out)).itertuples()
    assert (row.model, row.mean_rank, row.other_mean_rank, row.verdict) == ("py.regr.rpart", 1, 2, "better")
    assert row.friedman_p == row.p_value == 2 / 2**6
    cli("run", folders[0], "-m", "vbs", "--algorithms", "a,b", "--out", tmp_path / "three")
    assert "differ in the instances, algorithms" in cli("compare", tmp_path / "one", tmp_path / "three").err


@pytest.mark.slow
@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    families=st.sampled_from([None, 4, 12, 30]),
    split=st.sampled_from([None, "kfold(k=4, repeats=2)", "bootstrap(repeats=3)", "train-test"]),
    average=st.sampled_from(["folds", "instances"]),
    seeds=st.integers(1, 2),
    quality=st.sampled_from([None, "max"]),
)
def test_the_table_compare_and_the_report_describe_one_estimate(
    tmp_path_factory, seed, families, split, average, seeds, quality
):
    rng = np.random.default_rng(seed)
    x = {f"i{n:02}": rng.random(2) for n in range(70)}
    runs = {name: {"a": 120 * row[0] * rng.random(), "b": 120 * (1 - row[0])} for name, row in x.items()}
    folds = [1, 2, 3, *rng.choice([1, 2, 3], 67, p=[0.75, 0.2, 0.05])]
    folder = write_scenario(tmp_path_factory.mktemp("one") / "s", runs, x, folds=folds, quality=quality)
    groups = families and {name: n % families if n < 50 else 0 for n, name in enumerate(x)}
    options = {"seed": seed, "groups": groups, "split": split, "average": average, "seeds": seeds}
    asel.benchmark(folder, ["py.regr.lm", "sklearn.ExtraTreeRegressor"], out=folder / "out", **options)
    results, metric = asel.read_results(folder / "out"), "performance" if quality else "par10"
    table = results.table.set_index("model")

    compared = asel.compare(results, against="sbs")
    means = compared.models.set_index("model")
    assert means.loc[table.index, metric].tolist() == pytest.approx(table[metric].tolist())
    assert means.eval(f"low <= {metric} <= high").all()
    for pair in compared.pairs.itertuples():
        assert pair.gain == pytest.approx(abs(means[metric][pair.model] - means[metric][pair.other]))
        assert pair.low <= pair.gain <= pair.high

    (found,) = findings_of(results)
    reported = found.table.set_index("model")
    assert found.single_best_score == pytest.approx(means[metric]["sbs"])
    assert reported.eval("low <= gap_closed <= high").all()
    for pair in compared.pairs.itertuples():
        row = reported.loc[pair.other if pair.model == "sbs" else pair.model]
        assert row["p_holm"] == pair.p_holm
        assert row["gap_closed"] <= 0 if pair.model == "sbs" else row["gap_closed"] >= 0
        assert row["verdict"] == (
            "worse" if (pair.model, pair.verdict) == ("sbs", "better") else pair.verdict
        )
    assert ("unlikely to be chance" in scenario_verdict(found)) == (reported["verdict"].iloc[0] == "better")


@pytest.mark.parametrize(
    ("average", "winner", "scores", "verdict"),
    [
        ("folds", "py.regr.lm", [9.0, 47.5], "better"),
        ("instances", "sbs-par10", [26.0, 34.1], "too few groups"),
    ],
)
def test_unequal_families(cli, shared, tmp_path, average, winner, scores, verdict):
    case, out = shared / "cases/unequal-families", tmp_path / "o"
    asel.import_scenario(case / "runs.csv", case / "features.csv", cutoff=100, out=tmp_path / "s")
    models = ["-m", "py.regr.lm", "-m", "sbs-par10"]
    run = cli("run", tmp_path / "s", *models, "--groups", "folder", "--average", average, "--out", out)
    assert (
        "beats the single best in the mean over folds, and loses to it in the mean over instances" in run.err
    )
    found = asel.compare(out)
    assert (
        sorted(asel.read_results(out).table["par10"].round(1))
        == found.models["par10"].round(1).tolist()
        == scores
    )
    assert found.pairs.loc[0, ["model", "verdict"]].tolist() == [winner, verdict]
    page = asel.write_report(out).read_text()
    assert "loses to it in the mean over instances" in page
    if average == "folds":
        low, high = map(int, re.search(r"closes 95%.*?interval (\d+)% to (\d+)%", page).groups())
        assert 0 < low < 95 <= high


def test_a_negative_gap_lies_in_its_interval(shared):
    options = {"groups": "folder", "split": "leave-one-out"}
    (found,) = findings_of(asel.benchmark(shared / "aslib/MAXSAT12-PMS", "py.regr.lm", **options))
    row = found.table.iloc[0]
    assert row["low"] < row["gap_closed"] == pytest.approx(-1.07, abs=0.005)


def test_whole_families_are_flipped_also_in_a_folder_of_format_1(tmp_path):
    results = asel.benchmark("sparse-solvers", "py.regr.lm", groups="folder", out=tmp_path)
    assert asel.compare(results).pairs["p_value"][0] == pytest.approx(0.58, abs=0.005)
    for name in ("predictions.csv", "baselines.csv"):
        pd.read_csv(tmp_path / name).drop(columns="group").to_csv(tmp_path / name, index=False)
    record = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps({**record, "format": 1, "models": {"py.regr.lm": "0"}}))
    assert asel.compare(tmp_path).pairs["p_value"][0] == pytest.approx(0.58, abs=0.005)


def test_runs_with_other_folds_are_compared_by_instance(small):
    groups = {f"i{n:03}": min(n, 20) for n in range(60)}
    runs = [asel.benchmark(small, "py.regr.lm", groups=each) for each in (None, groups)]
    with pytest.warns(asel.AselWarning, match="compared by their means over instances"):
        found = asel.compare(*runs)
    assert found.models["par10"].tolist() == pytest.approx(
        sorted(run.predictions["par10"].mean() for run in runs)
    )


@pytest.mark.slow
def test_a_p_value_at_the_floor_is_printed_as_a_bound(cli, tmp_path):
    asel.benchmark("sparse-solvers", ["py.regr.lm", "sbs-mean"], out=tmp_path)
    assert "<0.0001 " in cli("compare", tmp_path).out
    assert json.loads(cli("compare", tmp_path, "--format", "json").out)[0]["p_is_bound"] is True
    assert "(p &lt; 0.0001)" in asel.write_report(tmp_path).read_text()


def test_a_gap_of_nothing_is_zero(shared):
    table = asel.benchmark(shared / "aslib/SAT11-HAND", ["sbs-par10", "vbs"], seeds=3, par=2).table
    assert table["gap_closed"].tolist() == [0, 1]
    assert table["gap_closed_sd"].tolist() == [0, 0]


def test_baselines_are_known_by_what_they_are_and_not_by_their_labels(small, tmp_path):
    models = {"oracle": "vbs", "vbs": "sklearn.Ridge", "sbs": "py.regr.rpart", "fixed": "sbs-par10"}
    asel.benchmark(small, models, out=tmp_path / "out")
    scored = asel.score(small, tmp_path / "out/predictions.csv")
    for results in (asel.read_results(tmp_path / "out"), scored):
        found = asel.compare(results, against="sbs").models.set_index("model")["par10"]
        assert found.to_dict() == pytest.approx(
            results.table.set_index("model")["par10"].drop("oracle").to_dict()
        )
        assert sorted(findings_of(results)[0].selectors) == ["sbs", "vbs"]
