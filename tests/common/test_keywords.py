import inspect
import pydoc

import mypy.api
import pytest

import asel
from asel.common._keywords import FIELDS, RunOptions
from asel.common._wording import Option, command_line

FUNCTIONS = [each for each in map(vars(asel)["__getattr__"], asel.__all__) if inspect.isfunction(each)]


def test_every_option_has_a_type_a_default_and_a_line_of_help():
    assert RunOptions.__annotations__.keys() == FIELDS.keys()
    text = pydoc.render_doc(asel.benchmark)
    assert all(words in text for words in ("seed: int = 0", "split: Such as"))


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda each: each.__name__)
def test_a_public_function_shows_and_explains_its_parameters(function):
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert f"{parameter.name}:" in function.__doc__


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: asel.benchmark(s, "vbs", weights="no"), "weights must be True or False"),
        (lambda s: asel.benchmark(s, "vbs", raw_names="no"), "raw_names must be True or False"),
        (lambda s: asel.benchmark(s, "vbs", timeout="5"), "timeout must be"),
        (lambda s: asel.benchmark(s, "sbs-mean(by='nonsense')"), "by"),
        (lambda s: asel.benchmark(s, "classify(probabilities='no'):py.classif.rpart"), "True or False"),
        (lambda s: asel.fit(s, par=2), "fit has no use for par"),
        (lambda s: asel.describe(s, seeds=2), "describe has no use for seeds"),
        (lambda s: asel.load(s, trust="no"), "trust must be True or False"),
    ],
)
def test_a_bad_option_is_refused(small, call, message):
    with pytest.raises(asel.InputError, match=message):
        call(small)


def test_mypy_flags_a_misspelt_option(tmp_path):
    (tmp_path / "script.py").write_text(
        "import asel\nasel.benchmark('s', seed=1)\nasel.benchmark('s', sead=1)\n"
    )
    said = mypy.api.run([str(tmp_path / "script.py"), "--follow-imports=silent", "--ignore-missing-imports"])[
        0
    ]
    assert 'script.py:3: error: Unexpected keyword argument "sead"' in said
    assert "script.py:2" not in said


@pytest.mark.parametrize(
    ("option", "flag", "keyword"),
    [
        (Option("repeated_runs", "mean"), "--repeated-runs mean", "repeated_runs='mean'"),
        (Option("cutoff", takes="SECONDS"), "--cutoff SECONDS", "`cutoff`"),
        (Option("quality", True), "--quality", "quality=True"),
        (Option("ignore", "a b"), "--ignore 'a b'", "ignore='a b'"),
        (Option("timeout_marker", "-1"), "--timeout-marker=-1", "timeout_marker='-1'"),
        (Option("id_column"), "--id", "`id_column`"),
    ],
)
def test_an_option_is_a_flag_or_a_keyword(option, flag, keyword):
    assert str(option) == keyword
    with command_line():
        assert str(option) == flag


def test_a_users_text_stays_as_it_is_in_a_message(small):
    with pytest.raises(asel.InputError, match="'kissat --top 5'"):
        asel.read_scenario(small).subset(algorithms=["kissat --top 5"])
