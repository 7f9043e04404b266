"""The model that runs is the one that was asked for."""

import zipfile

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import asel
from asel.learners._weka import _weka_jar
from asel.learners.backends._servers import WEKA
from asel.models._resolve import resolve
from asel.models._suites import SUITES
from asel.selectors._cluster import Cluster
from asel.tuning._defaults import default_space
from tests.helpers.selectors import ByThreshold, picked, task_with
from tests.scenarios import picks, task_of

weka = pytest.mark.weka


def errors(results):
    return results.table["error"].dropna().tolist()


@weka
@pytest.mark.mlr
def test_every_model_of_every_suite_runs_under_two_seeds(small):
    models = sorted({name for suite in SUITES.values() for name in suite})
    assert errors(asel.benchmark(small, models, split="train-test", seeds=2)) == []


@weka
@pytest.mark.parametrize(
    ("model", "is_random"),
    [
        ("weka.J48", False),
        ("weka.PART", False),
        ("weka.REPTree", True),
        ("weka.REPTree(S=5)", False),
        ("weka.MakeDensityBasedClusterer", True),
        ("weka.FilteredClusterer", True),
        ("weka.FilteredClusterer(base={'S': 5})", False),
    ],
)
def test_a_seed_changes_only_learners_that_use_one(small, model, is_random):
    results = asel.benchmark(small, model, seeds=3)
    assert errors(results) == []
    assert (results.table["gap_closed_sd"][0] > 0) == is_random


@pytest.mark.parametrize(
    ("model", "count"),
    [
        ("sklearn.KMeans", 3),
        ("sklearn.KMeans(n_clusters=8)", 8),
        ("cluster(clusters=4):sklearn.KMeans", 4),
        (KMeans(n_clusters=8), 8),
        (make_pipeline(StandardScaler(), KMeans(n_clusters=8)), 8),
        pytest.param("weka.FilteredClusterer", 3, marks=weka),
        pytest.param("weka.MakeDensityBasedClusterer(base={'N': 5})", 5, marks=weka),
    ],
)
def test_the_number_of_clusters(small, model, count):
    assert len(resolve(model).fit(task_of(small)).rule_.clusters) == count


@pytest.mark.parametrize("learner", ["sklearn.KMeans(n_clusters=8)", "sklearn.MeanShift"])
def test_a_number_of_clusters_that_cannot_be_honoured_is_refused(small, learner):
    with pytest.raises(asel.InputError, match="clusters"):
        asel.benchmark(small, f"cluster(clusters=4):{learner}")


def test_an_instance_in_no_cluster_gets_the_best_overall(tmp_path):
    class WithNoise(ByThreshold):
        def predict(self, X):
            return np.where(X[:, 0] > 0, -1, 0)

    assert picked(Cluster(WithNoise()), task_with(tmp_path, [(1, 50, 9), (50, 1, 9)]), [0, 1]) == "ac"


@weka
def test_weka_may_leave_an_instance_unclustered():
    # So far away, every cluster's density underflows.
    learner = resolve("weka.EM(N=2)").learner.fit(np.random.default_rng(0).random((30, 1)))
    assert learner.predict([[1e200]]).tolist() == [-1]


@pytest.mark.parametrize(
    ("model", "options", "fixed"),
    [
        ("py.regr.rpart(cp=0.01)", {}, "cp"),
        ("presolve:py.classif.randomForest(ntree=500)", {}, "ntree"),
        ("py.classif.rpart", {"weights": True}, "weights"),
        pytest.param("cluster(clusters=4):weka.EM", {}, "N", marks=weka),
    ],
)
def test_a_search_leaves_alone_what_was_given(small, model, options, fixed):
    space = default_space(resolve(model), task_of(small, **options))
    assert space and fixed not in space


@weka
def test_bayes_nets_search_keeps_its_one_parent():
    search = "weka.classifiers.bayes.net.search.local.K2"
    for base, parents in (({}, "1"), ({"base": {"P": 3}}, "3")):
        tokens = WEKA.call("option_tokens", "weka.classifiers.bayes.BayesNet", {"Q": search, **base})
        assert tokens[-3:] == ["--", "-P", parents]


@weka
def test_a_list_repeats_an_option(small):
    members = ["weka.classifiers.rules.ZeroR", *["weka.classifiers.rules.OneR -B 3"] * 2]
    vote = asel.benchmark(small, f"weka.Vote(B={members})")
    assert picks(vote).equals(picks(asel.benchmark(small, "weka.OneR(B=3)")))


@weka
def test_a_class_from_one_of_wekas_packages(small, tmp_path, monkeypatch):
    package = tmp_path / "home/packages/twin"
    package.mkdir(parents=True)
    (package / "Description.props").write_text("PackageName=twin\nVersion=1.0.0\nDepends=weka (>=3.7.1)\n")
    # The package holds Weka's own OneR under another name.
    with zipfile.ZipFile(_weka_jar()) as weka_jar, zipfile.ZipFile(package / "twin.jar", "w") as jar:
        for name in weka_jar.namelist():
            if name.startswith("weka/classifiers/rules/OneR"):
                jar.writestr(name.replace("OneR", "Twin"), weka_jar.read(name).replace(b"OneR", b"Twin"))
    expected = picks(asel.benchmark(small, "weka.OneR(B=3)"))
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "home"))
    WEKA.close()
    try:
        for name in ("weka.Twin(B=3)", "weka.classifiers.rules.Twin(B=3)"):
            assert picks(asel.benchmark(small, name)).equals(expected)
    finally:
        WEKA.close()
