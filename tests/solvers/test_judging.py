"""Answers that agree, and runs that are judged afresh."""

import json
import shlex
from types import SimpleNamespace

import pytest

import asel
from asel.solvers._answers import agree, without_contradictions
from asel.solvers._judging import Run
from asel.solvers._pieces import Piece, pieces_of
from asel.solvers._portfolio import read_portfolio
from tests.solvers.portfolios import write_portfolio


@pytest.mark.parametrize(
    ("first", "second", "tolerance", "expected"),
    [
        ("3.666000000e+03", "3665.999999", None, True),
        ("3666", "3666.2", None, False),
        ("3666", "3666.2", 1e-4, True),
        ("10000000", "10000001", None, False),
        ("10000000", "10000001", 1e-4, True),
        ("-0", "3e-8", None, True),
        ("1e-13", "-2e-14", None, True),
        ("1e-5", "9e-5", 1e-4, False),
        ("1.0", "1.0000000001", 0, False),
        ("nan", "nan", None, True),
        ("1", "one", None, False),
    ],
)
def test_numbers_agree_within_the_tolerance(first, second, tolerance, expected):
    assert agree(first, second, tolerance) == agree(second, first, tolerance) == expected


@pytest.mark.filterwarnings("ignore::asel.AselWarning")
@pytest.mark.parametrize(
    ("answers", "refuted"),
    [
        ({"a1": "5", "a2": "5", "a3": "5", "b": "7"}, "a1 a2 a3 b"),
        ({"a1": "5", "a2": "5", "a3": "5", "b": "7", "c": "7.0"}, "a1 a2 a3"),
        ({"a1": "5", "a2": "5", "a3": "7"}, "a3"),
        ({"a": "100", "b": "100.9", "c": "101.8"}, ""),
        ({"a": "100", "b": "100.9", "c": "101.8", "d": "102.7"}, "a d"),
    ],
)
def test_solvers_vote_and_their_settings_do_not(answers, refuted):
    portfolio = SimpleNamespace(tolerance=0.01, solver_of={name: name[0] for name in answers})
    runs = {Piece(name, False, "x", 1, name): Run("ok", 1, answer=text) for name, text in answers.items()}
    checked = without_contradictions(runs, portfolio)
    assert [piece.name for piece, run in checked.items() if run.status == "other"] == refuted.split()


def collected(folder, script="printf 'o 9\\ro 3\\ns YES'; echo v 7 > {output}", **rules):
    """The scenario's runs, and how often the solver has been started."""
    command = f"sh -c {shlex.quote(f'echo >> starts; {script}')} {{instance}}"
    path = write_portfolio(folder, {"a": {"command": command, **rules}}, patience=2)
    return asel.collect(path, folder / "s").runs, len((folder / "starts").read_text())


def test_a_pattern_that_stopped_the_collection_is_mended_for_free(tmp_path):
    with pytest.raises(asel.InputError, match="crashed on each"):
        collected(tmp_path, answer="^typo")
    runs, starts = collected(tmp_path, answer=r"^s (\w+)")
    assert (set(runs["runstatus"]), starts) == ({"ok"}, 2)


def test_editing_a_pattern_or_the_exit_codes_repeats_no_run(tmp_path):
    collected(tmp_path, answer=r"^s (\w+)")
    with pytest.raises(asel.InputError, match="crashed on each"):
        collected(tmp_path, ok=[3])
    for pattern, quality in ((r"^o (\d)", 3), (r"^v (\d)", 7)):
        runs, starts = collected(tmp_path, quality=pattern)
        assert (set(runs["quality"]), starts) == ({quality}, 2)
    assert [each.name for each in asel.read_scenario(tmp_path / "s").measures] == ["quality", "runtime"]
    assert runs["runtime"].between(0, 0.4).all()


def test_a_run_is_repeated_if_the_match_may_lie_in_what_was_not_kept(tmp_path):
    script = "echo o 1; head -c 2100000 /dev/zero; echo; echo v 2"
    assert collected(tmp_path, script)[1] == 2
    assert collected(tmp_path, script, quality=r"^v (\d)")[1] == 2
    runs, starts = collected(tmp_path, script, quality=r"^o (\d)")
    assert (set(runs["quality"]), starts) == ({1}, 4)


def test_a_log_without_transcripts_is_resumed_and_the_overhead_stays(tmp_path, monkeypatch):
    monkeypatch.setattr("asel.solvers._collect.measured_overhead", iter([0.25]).__next__)
    collected(tmp_path, "echo s YES", answer="^s")
    portfolio, log = read_portfolio(tmp_path / "p.toml"), tmp_path / "s/measurements.jsonl"
    former = {piece.key: piece.former_key for piece in pieces_of(portfolio, portfolio.instances())}
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    for entry in entries:
        entry["key"] = former[entry["key"]]
        entry["run"] = {
            name: entry["run"][name] for name in ("status", "seconds", "answer", "features", "cpu")
        }
    before = "".join(json.dumps(entry) + "\n" for entry in entries)
    log.write_text(before)
    assert collected(tmp_path, "echo s YES", answer="^s")[1] == 2 and log.read_text() == before
    assert asel.read_scenario(tmp_path / "s").overhead == 0.25
