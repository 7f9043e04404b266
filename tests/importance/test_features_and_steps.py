from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import asel
from tests.scenarios import edit, random_scenario


def with_features(scenario, columns):
    extra = pd.DataFrame(columns, index=scenario.instances)
    return replace(scenario, features=scenario.features.join(extra))


def test_among_many_features_of_noise_none_is_significant(small):
    """benchmarks/importance.py measures the rate of false alarms."""
    noise = np.random.default_rng(0).normal(size=(100, 60))
    noisy = with_features(asel.read_scenario(small), {f"noise{n}": column for n, column in enumerate(noise)})
    table = asel.feature_importance(noisy, all_features=True, permutations=199)
    assert set(table["feature"][table["p_value"] <= 0.05]) == {"f0"}


def test_a_planted_feature_comes_first(shared):
    scenario = asel.read_scenario(shared / "aslib/SAT11-HAND")
    algorithm = asel.feature_importance(scenario, permutations=19)["algorithm"][0]
    par10 = asel.benchmark(scenario, "sbs-par10").predictions.set_index("instance_id")["par10"]
    own = scenario.runs.query(f"algorithm == {algorithm!r}").set_index("instance_id")
    gain = par10 - own["runtime"].where(own["runstatus"] == "ok", 10 * scenario.cutoff)
    planted = gain.rank().sort_index() + np.random.default_rng(0).normal(size=len(gain)) * len(gain) / 30
    table = asel.feature_importance(with_features(scenario, {"planted": planted}), all_features=True)
    first = table.query(f"algorithm == {algorithm!r}").iloc[0]
    assert (first["feature"], first["direction"], first["p_value"]) == ("planted", "high", 0.001)


def test_a_feature_that_only_names_the_family_is_not_significant_within_families(tmp_path):
    scenario = asel.read_scenario(random_scenario(tmp_path / "s", count=300))
    family = (scenario.features["f0"] * 5).astype(int)
    named = with_features(scenario, {"family": family})
    plain, within = (
        asel.feature_importance(named, all_features=True, groups=groups).query("feature == 'family'")
        for groups in (None, family)
    )
    assert plain["p_value"].max() < 0.05 < within["p_value"].min()
    assert plain["direction"].tolist() == ["low", "high"]


def test_where_a_selector_goes_wrong(cli, tmp_path):
    folder = random_scenario(tmp_path / "s", count=200)
    run = cli("importance", "features", folder, "-m", "sklearn.DummyRegressor", "--plot", tmp_path / "f.png")
    assert run.out.splitlines()[1].split()[1] == "f0"
    assert (tmp_path / "f.png").stat().st_size > 5000


@pytest.mark.slow
def test_steps_are_weighed_against_their_cost(cli, tmp_path):
    folder = random_scenario(tmp_path / "s", count=120, folds=5)
    costs = folder / "feature_costs.arff"
    costs.write_text(
        "\n".join(
            line.rpartition(",")[0] + ",60" if line[0] == "i" else line
            for line in costs.read_text().splitlines()
        )
    )
    edit(folder / "description.txt", "  s0:\n", "  s0:\n    requires: [s1]\n")
    found = asel.step_importance(folder, "py.regr.rpart")
    assert found.best == ("s1", "s0")
    assert found.table.loc[["s0", "s2"], "effect"].tolist() == ["helps", "hurts"]
    assert found.gain > 60
    assert "--steps s1,s0" in cli("importance", "steps", folder, "-m", "py.regr.rpart").out
