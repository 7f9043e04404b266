import pytest

import asel
from asel.common import name_list
from asel.solvers._pieces import pieces_of
from asel.solvers._portfolio import read_portfolio
from tests.solvers.portfolios import solver, started, write_portfolio


def with_options(folder, words, options, instances=2, **settings):
    return write_portfolio(folder, {"s": solver(words, options=options)}, instances, **settings)


def test_each_combination_is_an_algorithm_whose_values_stay_one_word_and_text(tmp_path):
    options = {"a": ["x y), {instance}", 0.5], "b": [True], "flag": ["", "-q"], "level": [""]}
    path = with_options(tmp_path, "{a} -b={b} {flag} --level={level}", options)
    portfolio = read_portfolio(path)
    words = {name: command.filled("FILE", 1)[4:] for name, command in portfolio.solvers.items()}
    assert words == {
        "s(a='x y), {instance}', b=true, flag='', level='')": ["x y), {instance}", "-b=true", "FILE"],
        "s(a='x y), {instance}', b=true, flag=-q, level='')": ["x y), {instance}", "-b=true", "-q", "FILE"],
        "s(a=0.5, b=true, flag='', level='')": ["0.5", "-b=true", "FILE"],
        "s(a=0.5, b=true, flag=-q, level='')": ["0.5", "-b=true", "-q", "FILE"],
    }
    assert set(portfolio.solver_of.values()) == {"s"}
    assert name_list(",".join(words)) == tuple(words)


@pytest.mark.parametrize("names", [("it's", "b's"), ("a(", "b"), ("f(g(1,2),3)", "h")])
def test_other_names_split_at_their_commas(names):
    assert name_list(", ".join(names)) == names


def test_combinations_are_collected_chosen_by_name_and_run(cli, tmp_path):
    path = with_options(tmp_path, "{how}{more}", {"how": ["a", "it's"], "more": ["", 1]})
    names = asel.collect(path, tmp_path / "s").algorithms
    assert names == tuple(sorted(read_portfolio(path).solvers))
    chosen = 's(how="it\'s", more=1)'
    run = cli("fit", tmp_path / "s", "-m", "sbs-cv", "--algorithms", chosen, "--out", tmp_path / "s.asel")
    assert run.status == 0, run.err
    solution = asel.solve(path, tmp_path / "s.asel", tmp_path / "in/0.json")
    assert (solution.algorithm, b"by it's1" in solution.stdout) == (chosen, True)


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ("{a}", {"a": [1], "b": [2]}, "line 11: the option b is not used"),
        ("{method} {metod}", {"method": [1]}, "line 5: Unknown placeholder 'metod'. Did you mean 'method'"),
        ("{a}", {"a": []}, "line 11: the option a needs a list"),
        ("{a}", {"a": "on"}, "needs a list"),
        ("{a}", {"a": [1, "1"]}, "lists the value '1' twice"),
        ("{a}", {"a": [[1]]}, "must be text, a number"),
        ("{seed}", {"seed": [1, 2]}, "fills in {seed} itself"),
        ("a", {}, "options is empty"),
        (
            "{a}{b}{c}",
            {name: list(range(999)) for name in "abc"},
            "997,002,999 combinations: more than 1,000",
        ),
    ],
)
def test_bad_options_are_refused_with_their_line(cli, tmp_path, words, options, message):
    run = cli("collect", with_options(tmp_path, words, options), "--out", tmp_path / "s")
    assert (run.status, message in run.err, started(tmp_path)) == (2, True, []), run.err


def test_a_program_is_hashed_once_and_a_file_that_a_value_names_counts(tmp_path, monkeypatch):
    path = with_options(tmp_path, "--settings={file} {n}", {"file": ["a.ini", "b.ini"], "n": [1, 2, 3]})

    def keys():
        return {piece.name: piece.key for piece in pieces_of(read_portfolio(path), ["in/0.json"])}

    before = keys()
    (tmp_path / "a.ini").write_text("new")
    assert {name for name, _ in keys().items() - before.items()} == {f"s(file=a.ini, n={n})" for n in "123"}
    hashed = []
    monkeypatch.setattr("asel.solvers._portfolio.file_hash", lambda file: hashed.append(file.name) or "1")
    keys()
    assert sorted(hashed) == ["0.json", "a.ini", "scripted.py"]


def test_a_combination_that_always_crashes_is_left_out_and_not_tried_again(tmp_path):
    path = with_options(tmp_path, "{how}", {"how": ["good", "crash"]}, 6, patience=2)
    for _ in range(2):
        with pytest.warns(asel.AselWarning, match=r"(?s)Left out.*s\(how=crash\).*out of luck"):
            assert asel.collect(path, tmp_path / "s").algorithms == ("s(how=good)",)
    assert [run[0] for run in started(tmp_path)].count("crash") == 2


def test_a_solver_of_which_no_combination_works_stops_the_collection(tmp_path):
    path = with_options(tmp_path, "{how}", {"how": ["mute", "crash"]}, 6, patience=2)
    with pytest.raises(asel.InputError, match="Every combination of s crashed"):
        asel.collect(path, tmp_path / "s")
