import shutil

import numpy as np
import pytest

import asel
from tests.solvers.portfolios import started, write_shell_portfolio


class Scheduling(asel.Selector):
    """A presolver, and then two cores with slots."""

    def fit(self, task):
        self.names_ = task.algorithms
        self.presolvers_ = [(task.algorithms[0], 0.01)]
        return self

    def scores(self, features):
        return np.zeros((len(features), len(self.names_)))

    def schedules(self, features, seconds_left):
        first, second, third, *_ = self.names_
        return [[[(second, 0.02), (first, None)], [(third, 0.05), (second, 0.1)]]] * len(features)


@pytest.fixture(scope="module")
def whole():
    return asel.read_scenario("sparse-solvers")


@pytest.mark.parametrize("model", ["py.regr.lm", Scheduling()])
def test_few_attempts_give_the_scores_of_the_whole_table(whole, tmp_path, model):
    fresh = whole.instances[::5]
    training = whole.subset(instances=sorted(set(whole.instances) - set(fresh)))
    partial = asel.collect(training, tmp_path / "s", budget="10%")
    found = asel.verify(whole, partial, model, instances=fresh, against="cg")
    test = whole.subset(instances=fresh)
    expected = asel.benchmark(partial, [model, "sbs-cv"], test=test).table
    assert found.table["par10"][:2].tolist() == pytest.approx(expected["par10"].tolist())
    cg = test.runs[test.runs["algorithm"] == "cg"]
    assert found.table["solved"][2] == pytest.approx((cg["runstatus"] == "ok").mean())
    assert found.table["gain"][1] == pytest.approx(expected["par10"][1] - expected["par10"][0])
    assert found.instances == len(fresh) <= found.attempts
    assert model != "py.regr.lm" or found.attempts <= 3 * len(fresh)


def test_on_folds_only_what_is_unknown_is_attempted(whole, tmp_path):
    found = asel.verify(whole, whole, "py.regr.lm")
    expected = asel.benchmark(whole, ["py.regr.lm", "sbs-cv"], average="instances").table
    assert found.table["par10"].tolist() == pytest.approx(expected["par10"].tolist())
    assert (found.attempts, found.instances) == (0, len(whole.instances))
    partial = asel.collect(whole, tmp_path / "s", budget="3%")
    sampled = asel.verify(whole, partial, "py.regr.lm", sample=4, seed=2)
    assert (sampled.instances, sampled.table["verdict"][1]) == (4, "too few instances")
    assert sampled.attempts <= 8


def test_real_solvers_run_once_and_beside_the_budget(cli, tmp_path):
    path = write_shell_portfolio(tmp_path, 12, cutoff=0.1)
    asel.collect(path, tmp_path / "s", budget="1m", jobs=2)
    paid = (tmp_path / "s/attempts.csv").read_text()
    (tmp_path / "new").mkdir()
    for number in range(100, 120):
        (tmp_path / f"new/{number}").write_text(f"{number}\n")

    before = len(started(tmp_path))
    found = asel.verify(path, tmp_path / "s", "py.regr.lm", instances="new/*", jobs=2)
    assert found.table["solved"].tolist() == [1, 0.5]
    assert (found.table["verdict"][1], found.table["low"][1] > 0) == ("better", True)
    assert found.attempts == len(started(tmp_path)) - before == 30

    run = cli("verify", path, tmp_path / "s", "-m", "py.regr.lm", "--instances", "new/*")
    assert (run.status, "better" in run.out, "20 instances took 0 new attempts" in run.err) == (0, True, True)
    # A collection that takes these instances in gets their runs for nothing.
    path.write_text(path.read_text().replace('"in/*"', '["in/*", "new/*"]'))
    assert (tmp_path / "s/attempts.csv").read_text() == paid
    assert not asel.collect(path, tmp_path / "s", budget="1m").is_partial
    assert len(started(tmp_path)) - before == 40


def test_real_solvers_on_folds_and_what_is_refused(cli, tmp_path):
    path = write_shell_portfolio(tmp_path, 6, cutoff=0.1)
    asel.collect(path, tmp_path / "s", budget=0.01)
    found = asel.verify(path, tmp_path / "s", "sbs-cv", against="even,odd")
    assert (found.attempts, found.table["solved"][2:].tolist()) == (12, [0.5, 0.5])

    shutil.copy(tmp_path / "in/3", tmp_path / "copy")
    for options, message in (
        (["--instances", "in/3"], "not fresh, since s holds them: in/3."),
        (["--instances", "copy"], "copy (as in/3)"),
        (["--instances", "absent/*"], "matches no file"),
        (["--against", "evn"], "Did you mean 'even'"),
        (["-m", "vbs"], "cannot decide before"),
    ):
        run = cli("verify", path, tmp_path / "s", *options)
        assert (run.status, message in run.err) == (2, True), run.err
    path.write_text(path.read_text().replace("0.1", "0.2"))
    with pytest.raises(asel.InputError, match=r"has the cutoff 0\.1"):
        asel.verify(path, tmp_path / "s")
