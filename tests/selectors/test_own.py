"""What a selector of the user's own can see and do."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import asel
from asel.common import FitError
from asel.learners import LinearRegressor
from asel.runtime import as_rule
from asel.runtime._scaling import Column
from asel.selectors import Parallel, Presolve, Regression
from asel.selectors._ensemble import Vote
from asel.selectors._training import train
from asel.tuning import Tuned
from tests.helpers.selectors import Plain, Planned
from tests.scenarios import random_scenario


def test_steps_presolvers_and_schedules_are_priced(tiny):
    predictions = asel.benchmark(tiny, Planned()).predictions
    assert predictions["par10"].tolist() == [0.5 + 2 + 1, 0.5 + 10 + 20, 1000, 0.5 + 8 + 10 + 10]
    assert predictions["mcp"].tolist() == [0.5, 10.5, 0, 10.5]
    assert set(predictions["schedule"]) == {'[[["a", 10.0], ["b", null]]]'}


def test_two_cores(tiny):
    own = asel.benchmark(tiny, Planned([[("a", None)], [("b", None)]])).predictions
    assert own["par10"].tolist() == [3.5, 20.5, 1000, 18.5]
    assert asel.benchmark(tiny, "sbs-cv(cores=2)").predictions["par10"].tolist() == [1, 20, 99, 10]
    top = asel.benchmark(tiny, "parallel(cores=2):sklearn.DummyRegressor").predictions
    assert top["par10"].tolist() == [4, 21, 1000, 4]


def test_on_a_quality_the_best_core_counts_and_there_are_no_slots(tmp_path):
    folder = random_scenario(tmp_path / "s", quality="max")
    assert asel.benchmark(folder, "sbs-cv(cores=3)").table["gap_closed"][0] == 1

    class Timed(Planned):
        def fit(self, task):
            super().fit(task).presolvers_ = []

    assert "a quality has no times" in asel.benchmark(folder, Timed()).table["error"][0]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Planned([("c", 1)]), "instance i1: Unknown algorithm 'c'"),
        (Planned([("a", -1)]), "instance i1: the time of a"),
        (Planned([("a", np.nan)]), "instance i1: the time of a"),
        (Planned(["a", "b"]), "instance i1: a schedule is a list of slots"),
        (Planned(extra=-1), "instance i2: there are 1 schedules for 2"),
    ],
)
def test_a_bad_schedule_names_its_place(tiny, model, message):
    assert f"tiny, mine, fold 1: {message}" in asel.benchmark(tiny, {"mine": model}).table["error"][0]


@pytest.mark.slow
def test_schedules_pass_through_workers_reruns_scoring_and_files(cli, small, tmp_path):
    model = "tests.helpers.selectors.Planned"
    first = asel.benchmark(small, model, out=tmp_path / "run", jobs=2)
    again = asel.benchmark(small, model, out=tmp_path / "run")
    for other in (again, asel.score(small, tmp_path / "run/predictions.csv")):
        pd.testing.assert_frame_equal(other.predictions, first.predictions)
    asel.fit(small, model).save(tmp_path / "s.asel")
    (tmp_path / "s.json").write_text(
        cli("predict", tmp_path / "s.asel", small, "--trust", "--format", "oasc").out
    )
    assert asel.score(small, tmp_path / "s.json").predictions["par10"].equals(first.predictions["par10"])


def test_objects_can_be_wrapped_and_tuned(small):
    models = {
        "objects": Parallel(Presolve(Regression(Ridge(alpha=2)))),
        "bare learner": Parallel(Presolve(Ridge(alpha=2))),
        "name": "parallel:presolve:sklearn.Ridge(alpha=2)",
    }
    assert asel.benchmark(small, models).table["par10"].nunique() == 1
    tuned = Tuned(Presolve(Plain(k=-1), [("a", 1)]), trials=6, space={"k": [-1, 1]})
    assert asel.fit(small, tuned).predict(np.zeros(3))[0] == asel.fit(small, "sbs-mean").predict({})[0]


class Unseeded(Plain):
    def fit(self, task):
        self.means_ = np.random.default_rng().random((1, len(task.algorithms)))
        self.presolvers_ = [(task.algorithms[0], self.means_[0, 0] / 10 + 0.01)]
        return self


class LooksAtTheBatch(Plain):
    def scores(self, features):
        return (features - features.mean(axis=0))[:, : len(self.means_)]


class ForgetsSelf(Plain):
    def fit(self, task):
        super().fit(task)


@pytest.mark.parametrize(
    ("model", "fault"),
    [(Unseeded(), "one task.seed"), (LooksAtTheBatch(), "the others"), (ForgetsSelf(), "return self")],
)
def test_check_selector_finds_a_breach(model, fault):
    with pytest.raises(asel.FitError, match=fault):
        asel.check_selector(model)


class ByName(Plain):
    def scores(self, features):
        return pd.DataFrame(super().scores(features), columns=list("abc"))[list("cab")]


def test_scores_with_named_columns_go_by_name(small):
    assert asel.benchmark(small, [Plain(), ByName()]).table["par10"].nunique() == 1


class WithOtherRule(Presolve):
    def fit(self, task):
        self.policy_ = replace(
            train(self.model, task), rule=Planned().fit(task), columns=(Column("f1"),), scaling=None
        )
        return self


class Presolving(Regression):
    presolvers_ = (("a", 1),)


def test_nothing_that_a_selector_hands_back_is_dropped(small, tmp_path):
    fitted = asel.fit(small, WithOtherRule(Regression(Ridge())))
    fitted.save(tmp_path / "s.asel")
    assert asel.load(tmp_path / "s.asel", trust=True).schedule([0.5])[0] == [[["a", 10], ["b", None]]]
    with pytest.raises(asel.FitError, match="nothing but scores"):
        asel.fit(small, Vote([Presolving(Ridge())]))


class Contrary(Regression):
    def scores(self, features):
        return -super().scores(features)


def test_a_subclasss_own_scores_come_before_the_rule_that_it_inherits(small, tmp_path):
    features = asel.read_scenario(small).features
    worst = asel.fit(small, "py.regr.lm").rank(features)[3]
    asel.fit(small, Contrary(LinearRegressor())).save(tmp_path / "s.asel")
    assert asel.load(tmp_path / "s.asel", trust=True).predict(features).tolist() == worst.tolist()


def test_picks_and_schedules_keep_their_plan_when_they_are_joined(small):
    scenario = asel.read_scenario(small)
    model = "presolve(schedule=[('a', 30)]):py.regr.lm"
    by_fold = [
        asel.fit(scenario.subset(instances=np.array(scenario.instances)[split.train]), model).predict(
            scenario.features.iloc[split.test]
        )
        for split in scenario.splits
    ]
    expected = asel.benchmark(scenario, model).predictions["par10"]
    assert asel.score(scenario, pd.concat(by_fold)).predictions["par10"].equals(expected)


def asked_with(schedules):
    """What the method returns when 7 seconds are left."""
    return as_rule(SimpleNamespace(schedules=schedules)).schedules(np.zeros((1, 1)), 7)


@pytest.mark.parametrize(
    ("schedules", "expected"),
    [
        (lambda f, left=None: left, 7),
        (lambda f, left: left, 7),
        (lambda f, seconds_left=5, /: seconds_left, 7),
        (lambda f, k=2, seconds_left=None: (k, seconds_left), (2, 7)),
        (lambda f, verbose=False: verbose, False),
        (lambda f, *, k=2: k, 2),
    ],
)
def test_schedules_get_the_time_that_is_left_under_any_name(schedules, expected):
    assert asked_with(schedules) == expected


@pytest.mark.parametrize("schedules", [lambda f, k=2: k, lambda *given: given, lambda f, *rest: rest])
def test_a_parameter_that_may_or_may_not_be_the_time_is_refused(schedules):
    with pytest.raises(FitError, match="unclear whether"):
        asked_with(schedules)
