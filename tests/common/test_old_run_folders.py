import json
import shutil
import warnings

import pandas as pd
import pytest

import asel

OPTIONS = {"split": "kfold(k=3)", "par": 2, "ranking": True, "impute": "all"}
OWN_MODEL = "nearest.Nearest(k=3)"


@pytest.fixture(params=["ff56b02", "9db47c1"], ids=["format 1", "format 2"])
def release(request, shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "released" / request.param)
    return shared / "released" / request.param


@pytest.fixture
def out(release, tmp_path):
    """Without the libraries' versions, which need not be those installed here."""
    folder = shutil.copytree(release / "run", tmp_path / "out", copy_function=shutil.copyfile)
    folder.chmod(0o700)
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps({**record, "versions": {}}))
    return folder


def test_its_models_are_computed_afresh_and_are_not_called_different(release, out):
    before = asel.read_results(out).table.set_index("model")["par10"]
    asel.benchmark(release / "scenario", "sbs-mean", out=out, **OPTIONS)
    with pytest.warns(asel.AselWarning, match="Nearest.* is computed afresh, since .* asel hashes it"):
        asel.benchmark(release / "scenario", ["py.regr.lm", OWN_MODEL], out=out, **OPTIONS)
    after = asel.read_results(out).table.set_index("model")["par10"]
    pd.testing.assert_series_equal(after[before.index], before)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*asel hashes it")
        asel.benchmark(release / "scenario", ["py.regr.lm", OWN_MODEL], out=out, **OPTIONS)


def test_another_model_cannot_take_a_label(release, out):
    with pytest.raises(asel.InputError, match="a different model"):
        asel.benchmark(release / "scenario", {"py.regr.lm": "sbs-mean"}, out=out, **OPTIONS)


def test_only_a_model_that_is_known_to_be_the_same_runs_on_another_scenario(out, small):
    asel.benchmark(small, "vbs", out=out, **OPTIONS)
    assert asel.read_results(out).table["model"].tolist().count("vbs") == 2
    with pytest.raises(asel.InputError, match="Run those scenarios too"):
        asel.benchmark(small, OWN_MODEL, out=out, **OPTIONS)


def test_a_search_keeps_its_space(release):
    record = asel.read_results(release / "tuning").record
    assert (record.search.model, record.trials) == ("py.classif.rpart", 30)
    assert record.search.space["cp"].log


@pytest.mark.parametrize("change", [{"scenarios": {"scenario": {}}}, {"settings": []}, {"kind": "other"}])
def test_a_record_of_another_shape_is_refused(out, change):
    record = json.loads((out / "run.json").read_text())
    (out / "run.json").write_text(json.dumps({**record, **change}))
    with pytest.raises(asel.InputError, match="not written by asel"):
        asel.read_results(out)
