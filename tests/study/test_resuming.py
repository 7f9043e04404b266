"""Two runs into one folder: the second gives the fresh result, or a refusal that names the change."""

import importlib
import json
import shutil
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import asel
from asel.study.folder._work import StoredWork
from tests.scenarios import edit, random_scenario

FILES = {
    "mine.py": """
import functools, os
from pathlib import Path
import asel, helper, numpy as np
from helper import direct
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.base import BaseEstimator, TransformerMixin

SIGN = 1

@functools.lru_cache
def cached():
    return 2

class Base(asel.Selector):
    factor = 3
    def inherited(self):
        return 4

class Mine(Base):
    def __init__(self, k=1, other=5):
        self.k, self.other = k, other
    def fit(self, task):
        import lazy
        if Path("st" + os.extsep + "op").exists() and len(Path("fits" + os.extsep + "log").read_text().split()) == 2:
            raise KeyboardInterrupt
        with open("fits" + os.extsep + "log", "a") as log:
            print(self.k, file=log)
        self.sign_ = (
            SIGN * self.k * self.other * cached() * self.factor * self.inherited() * helper.value() * direct()
            * lazy.VALUE * int(Path("data.txt").read_text()) * int(os.environ.get("MINE_SIGN", "1"))
        )
        self.model_ = Ridge(0.1).fit(task.features, task.loss)
        return self
    def scores(self, features):
        return -self.sign_ * self.model_.predict(features)

class Dynamic(Mine):
    def scores(self, features):
        import importlib
        return super().scores(features) * importlib.import_module("dyna" + "mic").VALUE

class Column(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self
    def transform(self, X):
        return X[:, [0]]

def in_pipeline():
    return {"ours": make_pipeline(Column(), Ridge())}

def with_lambda():
    column = 0
    return {"ours": make_pipeline(FunctionTransformer(lambda x: x[:, [column]]), Ridge())}

def as_object():
    return {"ours": Mine(k=1)}
""",
    "helper.py": "import deep\ndef value(): return 6 * deep.VALUE\ndef direct(): return 7\n",
    "deep.py": "VALUE = 8\n",
    "lazy.py": "VALUE = 9\n",
    "dynamic.py": "VALUE = 9\n",
    "data.txt": "1\n",
    "groups.csv": "instance_id,group\n" + "".join(f"i{n:03},{n % 12}\n" for n in range(60)),
}


PROCESS = {}


def forget_modules():
    """As a new process would."""
    PROCESS["start"] = time.time()
    for name in FILES:
        sys.modules.pop(name.removesuffix(".py"), None)
    importlib.invalidate_caches()


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("fits.log").touch()
    random_scenario(tmp_path / "s")
    monkeypatch.setattr("asel.models._fingerprint._process_start", lambda: PROCESS["start"])
    forget_modules()
    yield
    forget_modules()


@pytest.fixture
def computed(monkeypatch):
    """The label of each fold or trial that is computed for a folder."""
    labels, create, save = [], StoredWork.__init__, StoredWork.save

    def labelled(work, folder, experiment, label, *rest):
        work.label = label
        create(work, folder, experiment, label, *rest)

    def counting(work, piece, arrays):
        labels.append(work.label)
        save(work, piece, arrays)

    monkeypatch.setattr(StoredWork, "__init__", labelled)
    monkeypatch.setattr(StoredWork, "save", counting)
    return labels


def run(model="mine.Mine", **options):
    """As a new process would. A model without a dot is the function of mine.py that makes it."""
    forget_modules()
    if isinstance(model, str) and "." not in model:
        model = getattr(importlib.import_module("mine"), model)()
    return asel.benchmark("s", model, **options)


def stopped(model="mine.Mine", **options):
    """A run that is interrupted in the last of its three folds."""
    Path("st.op").touch()
    with pytest.raises(KeyboardInterrupt):
        run(model, out="out", **options)
    Path("st.op").unlink()


def fits():
    return Path("fits.log").read_text().split()


def cut(path, rows=1):
    Path(path).write_text("".join(Path(path).read_text().splitlines(keepends=True)[:-rows]))


def same(first, second):
    pd.testing.assert_frame_equal(first.predictions, second.predictions, check_dtype=False)


EDITS = {
    "a constant": ("mine.Mine", "mine.py", "SIGN = 1", "SIGN = -1", "the module mine"),
    "a method": ("mine.Mine", "mine.py", "return -self", "return self", "Mine.scores"),
    "a default": ("mine.Mine", "mine.py", "other=5", "other=-5", "Mine"),
    "a cached function": ("mine.Mine", "mine.py", "return 2", "return -2", "the module mine"),
    "a class attribute": ("mine.Mine", "mine.py", "factor = 3", "factor = -3", "the code of Base"),
    "a base class": ("mine.Mine", "mine.py", "return 4", "return -4", "Base.inherited"),
    "a helper module": ("mine.Mine", "helper.py", "6 *", "-6 *", "the module helper"),
    "an imported function": ("mine.Mine", "helper.py", "return 7", "return -7", "the module helper"),
    "a helper's helper": ("mine.Mine", "deep.py", "8", "-8", "deep"),
    "a late import": ("mine.Mine", "lazy.py", "9", "-9", "lazy"),
    "an import by a computed name": ("mine.Dynamic", "dynamic.py", "9", "-9", ""),
    "a data file": ("mine.Mine", "data.txt", "1", "-1", ""),
    "a transformer": ("in_pipeline", "mine.py", "X[:, [0]]", "X[:, [1]]", "Column.transform"),
    "a closure": ("with_lambda", "mine.py", "column = 0", "column = 1", "lambda"),
    "an object's parameter": ("as_object", "mine.py", "Mine(k=1)", "Mine(k=-1)", "the parameters"),
}


@pytest.mark.parametrize(("model", "file", "old", "new", "named"), EDITS.values(), ids=EDITS)
def test_edited_code_is_named_and_never_gives_the_old_number(model, file, old, new, named):
    before = run(model, out="out")
    edit(Path(file), old, new)
    fresh = run(model)
    assert fresh.table["par10"][0] > 2 * before.table["par10"][0]
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            run(model, out="out")
            said = " ".join(str(each.message) for each in caught)
        except asel.InputError as refusal:
            said = str(refusal)
            same(asel.read_results("out"), before)
            run(model, out="out", redo=before.table["model"][0])
    assert named in said if named else not said
    same(asel.read_results("out"), fresh)


def test_another_environment_variable_gives_the_fresh_result(monkeypatch):
    run(out="out")
    monkeypatch.setenv("MINE_SIGN", "-1")
    same(run(out="out"), run())


@pytest.mark.parametrize("model", ["mine.Mine", "as_object"])
def test_a_stopped_run_of_own_code_starts_again(model):
    edit(Path("mine.py"), 'Path("data.txt")', 'Path("data.txt".upper())')
    Path("DATA.TXT").write_text("1")
    stopped(model)
    Path("DATA.TXT").write_text("-1")
    continued = run(model, out="out")
    assert len(fits()) == 2 + 3
    same(continued, run(model))


@pytest.mark.parametrize("model", ["in_pipeline", "with_lambda", "presolve:mine.Mine"])
def test_own_code_within_another_model_is_never_stored(model):
    assert run(model, out="out").table["error"].isna().all()
    assert not list(Path("out").glob("work/*"))


def test_the_trials_of_own_code_are_never_reused():
    counts = []
    for _ in range(2):
        asel.tune("s", "mine.Mine", 2, space={"k": [1, -1]}, out="out")
        counts.append(len(fits()))
    assert counts[1] == 2 * counts[0] > 0


@pytest.mark.parametrize("change", ["a constant", "a helper's helper", "a closure"])
def test_edited_code_cannot_share_a_label_with_its_results_elsewhere(change):
    model, file, old, new, named = EDITS[change]
    random_scenario(Path("t"), count=45)
    run(model, out="out")
    edit(Path(file), old, new)
    forget_modules()
    model = model if "." in model else getattr(importlib.import_module("mine"), model)()
    with pytest.raises(asel.InputError, match=f"{named}.*Run those scenarios too"):
        asel.benchmark("t", model, out="out")


def test_a_class_in_a_script_is_known_by_that_file(monkeypatch):
    def in_script():
        names = {"__name__": "__main__"}
        exec(Path("mine.py").read_text(), names)
        return names["Mine"]()

    monkeypatch.setattr(sys.modules["__main__"], "__file__", "mine.py", raising=False)
    random_scenario(Path("t"), count=45)
    for scenario in ("s", "t", "s"):
        asel.benchmark(scenario, in_script(), out="out")
    assert len(fits()) == 3 * 3
    edit(Path("mine.py"), "SIGN = 1", "SIGN = -1")
    with pytest.raises(asel.InputError, match="before the script changed"):
        asel.benchmark("t", in_script(), out="out")


def test_an_installed_model_is_kept_until_it_is_installed_again(computed, monkeypatch):
    library = Path("site-packages").resolve()
    (library / "theirs-1.dist-info").mkdir(parents=True)
    (library / "theirs-1.dist-info/METADATA").write_text("Name: theirs\nVersion: 1\n")
    (library / "theirs-1.dist-info/RECORD").write_text("theirs.py,sha256=old,1\n")
    (library / "theirs.py").write_text("from sklearn.linear_model import Ridge\nclass Theirs(Ridge): pass\n")
    monkeypatch.syspath_prepend(library)
    monkeypatch.setattr("asel.models._sources._distributions", lambda: {"theirs": ["theirs"]})
    run("theirs.Theirs", out="out")
    run("theirs.Theirs", out="out")
    assert len(computed) == 3
    edit(library / "theirs-1.dist-info/RECORD", "old", "new")
    with pytest.warns(asel.AselWarning, match="the installed theirs changed"):
        run("theirs.Theirs", out="out")
    assert len(computed) == 3 + 3


@pytest.mark.weka
def test_a_file_that_a_weka_option_names_counts(computed):
    model = f"weka.CostSensitiveClassifier(C='{Path.cwd() / 'costs.cost'}')"
    for cost in (1, 1, 9):
        Path("costs.cost").write_text(f"3 3\n0 {cost} 1\n1 0 1\n1 1 0\n")
        assert run(model, out="out").table["error"].dropna().tolist() == []
    assert len(computed) == 3 + 3


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("s/cv.arff", "i000,1,1", "i000,1,2", "the data of s has changed"),
        ("s/algorithm_runs.arff", ",ok\n", ",crash\n", "the data of s has changed"),
        ("s/feature_values.arff", "i001,1,0", "i001,1,1", "the data of s has changed"),
        ("s/feature_costs.arff", "i001,1,0", "i001,1,1", "the data of s has changed"),
        ("s/description.txt", "time: 100", "time: 90", "the data of s has changed"),
        ("out/run.json", '"numpy": "', '"numpy": "0.', "made with numpy 0."),
        ("out/run.json", '"format": 3', '"format": 4', "Upgrade asel"),
    ],
)
def test_other_data_and_versions_are_refused(file, old, new, message):
    run(out="out")
    edit(Path(file), old, new)
    with pytest.raises(asel.InputError, match=message):
        run(out="out")


@pytest.mark.parametrize(
    "option", [{"seed": 1}, {"impute": "all"}, {"steps": "s0"}, {"groups": "groups.csv"}]
)
def test_other_options_are_refused(option):
    run(out="out")
    with pytest.raises(asel.InputError, match=f"it has {next(iter(option))}="):
        run(out="out", **option)


def test_an_edited_table_of_groups_is_refused():
    run(out="out", groups="groups.csv")
    edit(Path("groups.csv"), "i001,1", "i001,2")
    with pytest.raises(asel.InputError, match="the data of s has changed"):
        run(out="out", groups="groups.csv")


@pytest.mark.parametrize("search", [False, True])
def test_work_without_its_record_is_never_applied_to_other_folds(search):
    def compute(**options):
        return (
            asel.tune("s", "sklearn.Ridge", 4, space={"alpha": (0.1, 9.0)}, **options).results
            if search
            else run(**options)
        )

    compute(split="kfold(k=3)", out="out")
    for path in [Path("out/run.json"), *Path("out").glob("*.csv")]:
        path.unlink()
    Path("s").rename("old")
    random_scenario(Path("s"), scramble_fold=1)
    same(compute(split="kfold(k=3, stratify=True)", out="out"), compute(split="kfold(k=3, stratify=True)"))


DAMAGE = {
    "predictions cut": lambda: cut("out/predictions.csv", 5),
    "a model's predictions cut off": lambda: cut("out/predictions.csv", 60),
    "predictions cut in a line": lambda: Path("out/predictions.csv").write_text(
        Path("out/predictions.csv").read_text()[:-12]
    ),
    "baselines cut": lambda: cut("out/baselines.csv"),
    "results cut": lambda: cut("out/results.csv"),
    "results edited": lambda: (
        pd.read_csv("out/results.csv").assign(par10=1.0).to_csv("out/results.csv", index=False)
    ),
    "predictions deleted": lambda: Path("out/predictions.csv").unlink(),
    "predictions emptied": lambda: Path("out/predictions.csv").write_text(""),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_folder_is_refused_and_the_same_command_mends_it(cli, damage, computed):
    whole = run(["sbs-par10", "py.regr.lm"], out="out")
    damage()
    for command in ("compare", "report"):
        refused = cli(command, "out")
        assert (refused.status, ".csv" in refused.err) == (2, True)
    run(["sbs-par10", "py.regr.lm"], out="out")
    same(asel.read_results("out"), whole)
    assert len(computed) == 3


def test_cut_or_deleted_work_is_done_again(computed):
    whole = run("py.regr.lm", out="out")
    first, second, _ = sorted(Path("out/work").glob("*.npz"))
    first.write_bytes(first.read_bytes()[:300])
    second.unlink()
    same(run("py.regr.lm", out="out"), whole)
    assert len(computed) == 3 + 2


def test_cut_trials_are_refused():
    asel.tune("s", "py.regr.rpart", 25, out="out")
    cut("out/trials.csv", 3)
    with pytest.raises(asel.InputError, match="72 trials, not 75"):
        asel.hyperparameter_importance("out")


def test_a_typo_shows_its_line_and_does_not_lock_the_folder():
    edit(Path("mine.py"), "self.model_.predict", "self.modle_.predict")
    line = next(n for n, text in enumerate(Path("mine.py").read_text().splitlines(), 1) if "modle_" in text)
    assert f"mine.py, line {line}, in scores" in run(["vbs", "mine.Mine"], out="out").table["error"][1]
    edit(Path("mine.py"), "modle_", "model_")
    run(out="out")
    assert asel.read_results("out").table["gap_closed"].round().tolist() == [1, 1]


def test_one_changed_model_is_redone_and_the_others_are_kept(cli, computed):
    arguments = ["run", "s", "-m", "py.regr.lm", "-m", "mine.Dynamic", "--out", "out"]
    cli(*arguments)
    edit(Path("mine.py"), "return super()", "return -super()")
    forget_modules()
    assert cli(*arguments).status == 0
    assert computed.count("py.regr.lm") == 3
    assert np.sign(asel.read_results("out").table["gap_closed"]).tolist() == [1, -1]


def test_an_interrupted_redo_leaves_the_old_results_marked_as_old(monkeypatch):
    run(out="out")
    edit(Path("mine.py"), "return -self", "return self")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("asel.study._benchmark.results_of", lambda *_: 1 / 0)
        run(out="out", redo="mine.Mine")
    with pytest.warns(asel.AselWarning, match="the module mine changed"):
        run(out="out")


def test_a_folder_of_format_1_takes_more_models(shared):
    shutil.copytree(shared / "released/ff56b02/run", "out", copy_function=shutil.copyfile)
    record = json.loads(Path("out/run.json").read_text())
    Path("out/run.json").write_text(json.dumps({**record, "versions": {}}))
    before = asel.read_results("out").table
    options = {"split": "kfold(k=3)", "par": 2, "ranking": True, "impute": "all", "out": "out"}
    asel.benchmark(shared / "released/ff56b02/scenario", "py.regr.rpart", **options)
    pd.testing.assert_frame_equal(asel.read_results("out").table[:-1], before)
    assert "vbs" not in asel.compare("out").models["model"].tolist()


PICKING = """
import asel, functools, glob, sys, numpy as np, deep
CACHE = {{}}
@functools.cache
def cached(): return int(open("data.txt").read())
def remembered(): return CACHE.get("k") or CACHE.setdefault("k", int(open("data.txt").read()))
def late():
    from deep import VALUE
    return VALUE
def marked(): return marked.k
marked.k = 1
class Picking(asel.Selector):
    def __init__(self, name=0): self.name = name
    def fit(self, task): return self
    def scores(self, features): return np.eye(3)[[({}) % 3] * len(features)]
"""
CHANGES_IN_MEMORY = {
    "cached()": lambda: Path("data.txt").write_text("2"),
    "remembered()": lambda: Path("data.txt").write_text("2"),
    "late()": lambda: setattr(importlib.import_module("deep"), "VALUE", 1),
    "getattr(deep, 'VALUE')": lambda: setattr(importlib.import_module("deep"), "VALUE", 1),
    "marked()": lambda: edit(Path("mine.py"), "marked.k = 1", "marked.k = 2"),
    "len(glob.glob('*.txt'))": lambda: Path("more.txt").write_text(""),
    "len(sys.argv)": lambda: sys.argv.append("more"),
}


@pytest.mark.parametrize("pick", CHANGES_IN_MEMORY)
def test_what_code_reads_in_roundabout_ways_counts_too(pick, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["script"])
    Path("mine.py").write_text(PICKING.format(pick))
    models = ["mine.Picking(name=1)", "mine.Picking(name=2)"]
    before = run(models, out="out")
    forget_modules()
    CHANGES_IN_MEMORY[pick]()
    after = asel.benchmark("s", models, out="out")
    assert (after.predictions["algorithm"] != before.predictions["algorithm"]).all()
