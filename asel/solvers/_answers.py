"""Which answers count, where solvers contradict each other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal

from asel.common import listing, warn
from asel.solvers._judging import Run
from asel.solvers._pieces import Piece
from asel.solvers._portfolio import Portfolio

# Solvers print about ten digits, and keep constraints to about six.
_DEFAULT_TOLERANCE = 1e-6
# Numbers that differ by less are zeros with a rounding error, of which no share can be taken.
_NOISE = 1e-9
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?\s*")
_WHOLE_NUMBER = re.compile(r"\s*[+-]?\d+\s*")
# As in Python, whose functions may return either.
_TRUTHS = {"True": "1", "False": "0"}

# For each answer on one instance, the algorithms that gave it.
_Given = Mapping[str, set[str]]


def agree(first: str, second: str, tolerance: float | None) -> bool:
    """Without a tolerance, whole numbers must be equal: they may be counts, and have not been rounded."""
    first, second = _TRUTHS.get(first, first), _TRUTHS.get(second, second)
    if not (_NUMBER.fullmatch(first) and _NUMBER.fullmatch(second)):
        return first == second
    if tolerance is None:
        are_whole = _WHOLE_NUMBER.fullmatch(first) and _WHOLE_NUMBER.fullmatch(second)
        tolerance = 0 if are_whole else _DEFAULT_TOLERANCE
    one, other = Decimal(first), Decimal(second)
    scale = max(abs(one), abs(other)) if one and other else Decimal(1)
    return abs(one - other) <= max(Decimal(str(tolerance)) * scale, Decimal(min(tolerance, _NOISE)))


def _leaders(given: _Given, portfolio: Portfolio) -> list[str]:
    """The answers with which most solvers agree. Settings count only where a solver is divided against itself."""
    algorithms: dict[str, set[str]] = {answer: set() for answer in given}
    for answer, backers in algorithms.items():
        for other, names in given.items():
            if agree(answer, other, portfolio.tolerance):
                backers.update(names)
    solvers = {answer: frozenset(map(portfolio.solver_of.get, algorithms[answer])) for answer in given}
    most = max(map(len, solvers.values()))
    leaders = [answer for answer in given if len(solvers[answer]) == most]
    if len({solvers[answer] for answer in leaders}) > 1:
        return leaders
    most = max(len(algorithms[answer]) for answer in leaders)
    return [answer for answer in leaders if len(algorithms[answer]) == most]


def _refuted(given: _Given, portfolio: Portfolio) -> set[str]:
    """Each is compared with the leaders themselves, so a chain of near values does not join far ones."""
    leaders = _leaders(given, portfolio)
    return {each for each in given if not all(agree(each, leader, portfolio.tolerance) for leader in leaders)}


def _sides(given: _Given) -> str:
    return "; ".join(f"{answer} from {listing(sorted(names))}" for answer, names in sorted(given.items()))


def _advice(disputes: Iterable[_Given], portfolio: Portfolio) -> str:
    advice = set()
    for given in disputes:
        are_numbers = [bool(_NUMBER.fullmatch(_TRUTHS.get(answer, answer))) for answer in given]
        if all(are_numbers):
            advice.add(
                " If numbers that are near each other should agree, raise tolerance; no run is repeated."
            )
        elif portfolio.has_objects:
            advice.add(" Check that the functions return their answers in the same form.")
        else:
            advice.add(
                " Check that each solver's answer pattern picks out the same thing; no run is repeated."
            )
    return "".join(sorted(advice))


def without_contradictions(runs: Mapping[Piece, Run], portfolio: Portfolio) -> dict[Piece, Run]:
    """An answer counts only if more solvers give it than any other."""
    answers: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for piece, run in runs.items():
        if run.answer is not None:
            answers[piece.instance][run.answer].add(piece.name)
    refuted = {instance: _refuted(given, portfolio) for instance, given in answers.items()}
    checked, reports = dict(runs), set()
    for piece, run in runs.items():
        if run.answer in refuted.get(piece.instance, ()):
            sides = _sides(answers[piece.instance])
            checked[piece] = replace(
                run, status="other", output=f"The answers contradict each other: {sides}."
            )
            reports.add(f"{piece.instance} ({sides})")
    if reports:
        disputes = [answers[instance] for instance in answers if refuted[instance]]
        warn(
            f"Solvers contradict each other on {listing(sorted(reports), 3)}. An answer without a majority gets the "
            f"status other.{_advice(disputes, portfolio)}"
        )
    return checked
