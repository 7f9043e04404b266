"""A user's selector is saved as data, with no change to asel."""

import re
import sys
from pathlib import Path

import pytest

import asel
from asel.runtime import PARTS
from tests.scenarios import edit

PAGE = Path(__file__).parents[2] / "docs/selectors.md"


def forget():
    sys.modules.pop("centres", None)
    PARTS.pop("centres:centres", None)


@pytest.fixture
def saved(small, tmp_path, monkeypatch):
    """The manual's example, as a new process would meet it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("centres.py").write_text(re.search(r"# centres.py\n.*?(?=```)", PAGE.read_text(), re.DOTALL)[0])
    forget()
    selector = asel.fit(small, "centres.NearestCentre")
    selector.save("s.asel")
    forget()
    yield selector
    forget()


def test_it_loads_as_arrays_and_picks_the_same(saved, small):
    features = asel.read_scenario(small).features
    loaded = asel.load("s.asel", trust=True)
    assert loaded.origin["storage"] == "arrays"
    assert loaded.predict(features).tolist() == saved.predict(features).tolist()


def test_the_file_alone_cannot_have_a_module_imported(saved):
    with pytest.raises(asel.InputError, match="needs code from the module centres"):
        asel.load("s.asel")
    assert "centres" not in sys.modules


def test_code_that_now_picks_otherwise_is_refused(saved):
    edit(Path("centres.py"), "return -np", "return np")
    with pytest.raises(asel.InputError, match="checked picks have changed"):
        asel.load("s.asel", trust=True)


SCHEDULES = """
    def schedules(self, features, seconds_left):
        return [[("a", left / 3), ("b", None)] for left in seconds_left]

    def scores("""


@pytest.mark.parametrize(("old", "new"), [("left / 3", "left / 4"), ('("b", None)', '("c", None)')])
def test_code_that_now_schedules_otherwise_is_refused(saved, small, old, new):
    edit(Path("centres.py"), "\n    def scores(", SCHEDULES)
    asel.fit(small, "centres.NearestCentre").save("s.asel")
    assert asel.load("s.asel").origin["storage"] == "arrays"
    forget()
    edit(Path("centres.py"), old, new)
    with pytest.raises(asel.InputError, match="60 of 60 checked schedules have changed"):
        asel.load("s.asel", trust=True)


def test_a_masked_array_keeps_its_mask_and_is_named_as_the_cause_of_the_pickle(saved, small):
    edit(Path("centres.py"), "Centres(points)", "Centres(np.ma.masked_equal(points, points[0, 0]))")
    with pytest.warns(asel.AselWarning, match=r"Its rule\.points is of the type MaskedArray"):
        asel.fit(small, "centres.NearestCentre").save("s.asel")
    assert asel.load("s.asel", trust=True).policy.rule.points.mask[0, 0]
