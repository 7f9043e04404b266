import pickle

import numpy as np
import pytest
from sklearn.base import clone

import asel
from asel.learners.backends._servers import WEKA, R
from asel.models._resolve import resolve
from tests.scenarios import picks

weka, mlr = pytest.mark.weka, pytest.mark.mlr
X = np.random.default_rng(0).random((60, 2))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("weka.classifiers.trees.LMT", marks=weka),
        pytest.param("regression:weka.IBk", marks=weka),
        pytest.param("weka.Bagging(I=3, W='weka.classifiers.trees.J48', base={'M': 1})", marks=weka),
        pytest.param("mlr.classif.lda", marks=mlr),
        pytest.param("mlr.regr.rpart(cp=0.001, minsplit=5)", marks=mlr),
    ],
)
def test_adapters_clone_pickle_and_learn(name):
    target = (X[:, 0] > 0.5) * 3 + 4
    fitted = pickle.loads(pickle.dumps(clone(resolve(name).learner).fit(X, target)))
    assert np.mean(fitted.predict(X) == target) > 0.9


@pytest.mark.parametrize(
    ("plain", "changed"),
    [
        pytest.param("weka.J48", "weka.J48(M=25)", marks=weka),
        pytest.param("weka.SimpleKMeans", "weka.SimpleKMeans(N=1)", marks=weka),
        pytest.param("mlr.classif.rpart", "mlr.classif.rpart(cp=0.9)", marks=mlr),
        ("sklearn.KMeans", "sklearn.KMeans(n_clusters=8)"),
    ],
)
def test_options_reach_the_learner(small, plain, changed):
    assert not picks(asel.benchmark(small, plain)).equals(picks(asel.benchmark(small, changed)))


@pytest.mark.parametrize(
    "model",
    [
        pytest.param("weka.RandomTree", marks=weka),
        pytest.param("mlr.classif.randomForest(ntree=1)", marks=mlr),
    ],
)
def test_the_seed_reaches_the_learner(small, model):
    first, again, other = (picks(asel.benchmark(small, model, seed=seed)) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("server", "model"),
    [pytest.param(WEKA, "weka.OneR", marks=weka), pytest.param(R, "mlr.classif.rpart", marks=mlr)],
)
def test_a_backend_that_died_is_started_again(small, server, model):
    before = picks(asel.benchmark(small, model))
    server.kill()
    server._child.wait()
    assert picks(asel.benchmark(small, model)).equals(before)


@mlr
def test_text_in_an_option_is_never_r_code(small, tmp_path):
    with pytest.raises(asel.InputError, match="refuses"):
        asel.benchmark(small, f"mlr.regr.earth(pmethod='file.create(\"{tmp_path}/ran\")')")
    assert not (tmp_path / "ran").exists()


@pytest.mark.mlr
def test_an_mlr_model_outlives_r_and_is_dropped_there_with_its_learner():
    learner = resolve("mlr.regr.randomForest(ntree=5)").learner.fit(X, X[:, 0])
    before = learner.predict(X)
    R.close()
    assert (learner.predict(X) == before).all()
    key = learner.model_._key
    learner.fit(X, X[:, 1]).fit(X, X[:, 1])
    assert R.call("call", "with_model", {"key": key, "name": "model_bytes", "arguments": {}}) is None
