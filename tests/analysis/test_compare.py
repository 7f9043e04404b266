import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import asel
from asel.analysis._compare import within_scenario
from asel.analysis._losses import Losses, _by_instance
from asel.analysis._statistics import friedman_p, holm, sign_flip_p
from tests.scenarios import random_scenario


def rejections(predictions, trials, resamples, gain=0.0):
    """The share of trials called significant, when two models' results are swapped on random instances.

    With `gain`, the swaps favour the first model by that much PAR10 on average.
    """
    difference = _by_instance(predictions, "par10").diff(axis=1).iloc[:, 1].abs().to_numpy()
    favoured = np.random.default_rng(0).random((len(difference), trials)) < 0.5 + gain / difference.mean() / 2
    return np.mean(sign_flip_p(np.where(favoured, 1, -1) * difference[:, None], 1, resamples) <= 0.05)


@pytest.mark.parametrize("split", [None, "kfold(k=3, repeats=5)"])
def test_true_null_hypotheses_are_rarely_rejected(shared, split):
    predictions = asel.benchmark(
        shared / "aslib/SAT11-HAND", ["py.classif.rpart", "py.regr.lm"], split=split
    ).predictions
    assert rejections(predictions, 1000, 999) <= 0.07
    assert rejections(predictions, 1000, 999, gain=4000) > 0.8


def test_repeating_the_same_results_adds_no_evidence(small):
    once, often = (
        asel.compare(asel.benchmark(small, ["py.regr.lm", "py.classif.rpart"], seeds=n)) for n in (1, 5)
    )
    pd.testing.assert_frame_equal(once.pairs, often.pairs)


def test_the_statistics_against_scipy_and_by_hand():
    values = np.random.default_rng(0).integers(5, size=(12, 4)).astype(float)
    assert friedman_p(stats.rankdata(values, axis=1)) == pytest.approx(
        stats.friedmanchisquare(*values.T).pvalue
    )
    exact = stats.permutation_test((values[:, 0] - 1,), np.mean, permutation_type="samples").pvalue
    assert sign_flip_p(values[:, :1] - 1)[0] == pytest.approx(exact, abs=0.01)
    assert holm(np.array([0.04, 0.01, 0.03])).tolist() == pytest.approx([0.06, 0.03, 0.06])


def test_higher_wins_on_a_maximised_measure():
    table = pd.DataFrame({"low": np.arange(20.0), "high": np.arange(20.0) + 2})
    pair = within_scenario(Losses({"maximize": True, "metric": "performance"}, table, table)).pairs.iloc[0]
    assert pair[["model", "gain", "low", "high"]].tolist() == ["high", 2, pytest.approx(2), pytest.approx(2)]


def test_ranks_across_scenarios_and_folders(cli, tmp_path):
    folders = [random_scenario(tmp_path / f"s{n}", count=60 + n) for n in range(6)]
    cli("run", *folders, "-m", "sbs-par10", "--out", tmp_path / "one")
    cli("run", *folders, "-m", "py.regr.rpart", "-m", "vbs", "--out", tmp_path / "two")
    run = cli("compare", tmp_path / "one", tmp_path / "two", "--format", "csv")
    (row,) = pd.read_csv(io.StringIO(run.out)).itertuples()
    assert (row.model, row.mean_rank, row.other_mean_rank) == ("py.regr.rpart", 1, 2)
    assert row.friedman_p == pytest.approx(stats.chi2.sf(6, 1))
    cli("run", folders[0], "-m", "vbs", "--algorithms", "a,b", "--out", tmp_path / "three")
    assert "differ in the instances, algorithms" in cli("compare", tmp_path / "one", tmp_path / "three").err
