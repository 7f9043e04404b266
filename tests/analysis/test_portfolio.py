from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import asel
from asel.analysis._portfolio import shapley_values
from tests.helpers.programs import r
from tests.scenarios import random_scenario


@given(arrays(float, st.tuples(st.integers(1, 4), st.integers(1, 5)), elements=st.integers(0, 6)))
def test_shapley_values_equal_the_sum_over_all_orders(savings):
    orders = list(permutations(range(savings.shape[1])))
    expected = np.zeros(savings.shape[1])
    for order in map(list, orders):
        expected[order] += np.diff(np.maximum.accumulate(savings[:, order], axis=1).mean(axis=0), prepend=0)
    np.testing.assert_allclose(shapley_values(savings), expected / len(orders), atol=1e-12)


def test_a_small_portfolio_by_hand(tiny):
    table = asel.portfolio(tiny)
    assert table["algorithm"].tolist() == ["b", "a"]
    assert table["portfolio_par10"].tolist() == [270, 32.5]
    assert table["marginal"].tolist() == [252.5, 237.5]
    assert table["shapley"].sum() == 1000 - 32.5


def test_each_portfolio_is_what_a_run_on_its_algorithms_gives(tmp_path):
    folder = random_scenario(tmp_path / "s", algorithms=tuple("abcde"))
    table = asel.portfolio(folder)
    for size in (1, 2, 5):
        run = asel.benchmark(folder, "vbs", algorithms=table["algorithm"][:size], average="instances")
        assert run.table["par10"][0] == pytest.approx(table["portfolio_par10"][size - 1])


@pytest.mark.llama
def test_llamas_contributions_differ_by_scale_and_offset_alone(small, tmp_path):
    asel.write_llama(small, tmp_path / "d.rds", steps="", all_features=True)
    theirs = r(
        "cat(sprintf('%.9f', llama::contributions(readRDS(commandArgs(TRUE)))))", tmp_path / "d.rds"
    ).split()
    ours = asel.portfolio(small, metric="performance").sort_values("algorithm")["shapley"] * 60
    np.testing.assert_allclose(
        np.abs(np.diff(np.array(theirs, dtype=float))), np.abs(np.diff(ours)), rtol=1e-6
    )
