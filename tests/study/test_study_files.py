import shutil

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import asel
from asel.learners import RpartRegressor
from asel.selectors import Presolve
from asel.tuning import Tuned
from tests.helpers.programs import python
from tests.helpers.selectors import Plain
from tests.scenarios import edit, random_scenario


@pytest.mark.slow
def test_a_folders_study_file_repeats_it_elsewhere(small, tmp_path, monkeypatch):
    models = {
        "Ours": Plain(k=7),
        "a pipeline": Presolve(make_pipeline(StandardScaler(), Ridge(alpha=np.float64(3))), [("a", 1)]),
        "clusters": KMeans(2),
        "tuned": Tuned(RpartRegressor(cp=0.01), trials=3),
    }
    options = {"seeds": 2, "groups": np.arange(60) % 20, "par": 2, "out": tmp_path / "run"}
    asel.benchmark(asel.read_scenario(small), models, **options)
    asel.benchmark(asel.read_scenario(small), "py.regr.lm", **options)
    assert "k=7" in (tmp_path / "run/study.toml").read_text()
    shutil.rmtree(small)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    run = python("-m", "asel", "run", "--study", moved / "study.toml", "--out", tmp_path / "again")
    assert run.returncode == 0, run.stderr
    assert (tmp_path / "again/predictions.csv").read_text() == (moved / "predictions.csv").read_text()


def test_a_search_and_a_splitter_repeat_too(small, tmp_path):
    tuning = asel.tune(small, "py.regr.rpart", 3, split=KFold(2, shuffle=True), out=tmp_path / "run")
    assert asel.run_study(tmp_path / "run/study.toml").predictions.equals(tuning.results.predictions)


def test_a_model_that_cannot_be_written_down_is_named(small, tmp_path):
    class Local(Plain):
        pass

    first = asel.benchmark(small, {"vbs": "vbs", "mine": Local(k=7)}, out=tmp_path / "run")
    with pytest.warns(asel.AselWarning, match=r"mine is left out.*k=7.*not in a module"):
        asel.run_study(tmp_path / "run/study.toml")
    assert asel.run_study(tmp_path / "run/study.toml", models={"mine": Local(k=7)}).predictions.equals(
        first.predictions
    )


def test_other_data_is_named(small, tmp_path):
    asel.benchmark(small, "vbs", out=tmp_path / "run")
    edit(small / "cv.arff", "i000,1,1", "i000,1,2")
    with pytest.raises(asel.InputError, match=r"The data of small in .* differs"):
        asel.run_study(tmp_path / "run/study.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead = 3", "line 3: Unknown key 'sead'. Did you mean 'seed'"),
        ('weights = "no"', "line 3: weights must be True or False"),
        (
            '[models]\nours = "vbs"\nseeds = 3',
            "line 5: the model seeds must be a name in quotes. Options go above",
        ),
        ("seeds =", "at line 3"),
    ],
)
def test_a_mistake_gets_its_line(cli, small, tmp_path, text, message):
    (tmp_path / "s.toml").write_text(f'# A study\nscenarios = ["small"]\n{text}\n')
    run = cli("run", "--study", tmp_path / "s.toml")
    assert (run.status, message in run.err) == (2, True), run.err


def test_other_data_under_another_name_is_named(small, tmp_path):
    asel.benchmark(small, "sbs-cv", out=tmp_path / "run")
    study = tmp_path / "run/study.toml"
    study.write_text(study.read_text().replace(str(small), str(random_scenario(tmp_path / "other", 30))))
    with pytest.raises(asel.InputError, match="data of other"):
        asel.run_study(study)


def test_a_folder_holds_one_pair_of_training_and_test_scenario(small, tmp_path):
    whole = asel.read_scenario(small)
    whole.subset(instances=whole.instances[::2]).write(train := tmp_path / "train")
    whole.subset(instances=whole.instances[1::2], algorithms="a,b").write(test := tmp_path / "test")
    asel.benchmark(train, "sbs-cv", algorithms="a,b", test=test, out=tmp_path / "run")
    with pytest.raises(asel.InputError, match="folder of its own"):
        asel.benchmark(train, "sbs-cv", algorithms="a,b", out=tmp_path / "run")
