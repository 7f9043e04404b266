import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asel
from asel.jobs._process import Server
from asel.learners.backends._servers import _weka_environment
from asel.scenario._arff import read_arff
from asel.scenario._problems import Problems
from tests.scenarios import edit, experiment_of

TEXTS = st.one_of(st.just("?"), st.text("ab1 ,%{}'\"\\?é", min_size=1, max_size=5))
SEPARATORS = st.sampled_from([",", " ", "\t", ", ", " , ", "  "])
COMMENTS = st.sampled_from(["", " % a note", "% {x, 'y} z"])
NUMBERS = st.sampled_from([0, 1, -2.5, 1e-7, 3.25e12])


@pytest.fixture(scope="module")
def weka():
    server = Server("Java", "tests.scenario.weka_oracle", _weka_environment)
    yield server
    server.close()


def spelled(draw, value):
    if not isinstance(value, str):
        return "?" if value is None else str(value)
    if value.isalnum() and draw(st.booleans()):
        return value
    quote = draw(st.sampled_from("'\""))
    return quote + value.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


@st.composite
def arff_files(draw):
    levels = draw(st.lists(TEXTS, min_size=1, max_size=3, unique=True))
    listed = draw(SEPARATORS).join(spelled(draw, level) for level in levels)
    lines = ["@relation r", "@attribute name string", "@attribute x numeric"]
    lines += [f"@attribute kind {{{listed}}}{draw(COMMENTS)}", "@attribute y real", "@data"]
    for _ in range(draw(st.integers(1, 5))):
        row = [draw(st.none() | each) for each in (TEXTS, NUMBERS, st.sampled_from(levels), NUMBERS)]
        cells = [spelled(draw, value) for value in row]
        if draw(st.booleans()):
            kept = [0, *sorted(draw(st.sets(st.integers(1, 3))))]
            line = "{" + draw(SEPARATORS).join(f"{position} {cells[position]}" for position in kept) + "}"
        else:
            line = cells[0] + "".join(draw(SEPARATORS) + cell for cell in cells[1:])
        lines.append(line + draw(st.sampled_from(["", ",{2}", " {0.5}", ", { 1 }"])) + draw(COMMENTS))
    return "\n".join(lines) + "\n"


@pytest.mark.weka
@settings(max_examples=300)
@given(text=arff_files())
def test_asel_and_weka_read_the_same_values(weka, tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "forms.arff"
    path.write_text(text, encoding="utf-8")
    problems = Problems()
    rows = read_arff(path, problems).rows
    assert rows.astype(object).where(rows.notna(), None).to_numpy().tolist() == weka.call("values", text)
    assert all("weight" in problem.message for problem in problems)


def test_a_scenario_in_those_forms_is_the_same_task(tiny):
    clean = experiment_of(tiny).digest
    edit(tiny / "algorithm_runs.arff", "i1,1,a,1,ok", "{0 i1, 1 1, 2 a, 3 1}")
    edit(tiny / "algorithm_runs.arff", "i1,1,b,50,ok", "i1 1 b 50 ok {3}")
    edit(tiny / "algorithm_runs.arff", "other}", "other} % see {readme}")
    with pytest.warns(asel.AselWarning, match="line 9: 1 rows have a weight"):
        assert experiment_of(tiny).digest == clean


@pytest.mark.parametrize(
    ("row", "message"), [("{1 1, 2 a}", "leaves out the text"), ("{0 i1, 9 1}", "from 0 to 4")]
)
def test_bad_sparse_rows(tiny, row, message):
    edit(tiny / "algorithm_runs.arff", "i1,1,a,1,ok", row)
    with pytest.raises(asel.InputError, match=f"line 8: .*{message}"):
        asel.read_scenario(tiny)
