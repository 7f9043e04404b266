"""What runs answered. One that gave no answer, or a wrong one, solved nothing."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from asel.common import Option, listing, warn
from asel.importing._statuses import (
    ANSWER_NAMES,
    ANSWERS,
    EXIT_NAMES,
    FAILURE_WORDS,
    FLAG_NAMES,
    kind_of_mark,
    status_words,
)
from asel.importing.tables._cells import Sheet
from asel.importing.tables._names import plain_name

_EXIT_CODES = ("10", "20")
# Answers that mean nothing else, whatever their column is called.
_UNMISTAKABLE = ("sat", "unsat", "satisfiable", "unsatisfiable", "theorem", "countersatisfiable")
_EXPECTED_NAME = re.compile(
    r"(.*[._])?expected.*|(ground_?)?truth"
    r"|(true|known|correct|reference|benchmark|instance)[._]?(answer|result|status|verdict)"
)
_NO_ANSWER_WORDS = ("_", "maybe", "gaveup", "gave_up", "resourceout", "inappropriate", "undecided", "abort")


def _answers_of(sheet: Sheet, column: str, with_exit_codes: bool = False) -> pd.Series:
    """True, False or NaN for each cell. Outside a column of exit codes, 10 and 20 are mere numbers."""
    words = status_words(sheet, column)
    if not with_exit_codes:
        words = words.mask(words.isin(_EXIT_CODES))
    return words.map(ANSWERS).astype(object)


def expected_column(sheet: Sheet, columns: Iterable[str]) -> str | None:
    """The column that gives each instance's right answer."""
    for name in columns:
        if _EXPECTED_NAME.fullmatch(plain_name(name)) and _answers_of(sheet, name).notna().any():
            return name
    return None


def _is_flag(sheet: Sheet, column: str, is_solved: pd.Series) -> bool:
    """Whether TRUE in it means success, rather than an answer."""
    if kind_of_mark(column) in FLAG_NAMES:
        return True
    words = sheet.words(column)
    is_false = words.isin(["false", "no"])
    if is_false.any():
        return not (is_false & is_solved).any()
    return bool(words.isin(["true", "yes"]).all())


def _holds_answers(sheet: Sheet, column: str, is_solved: pd.Series) -> bool:
    """Whether its name or its words show that it is where runs put their answers."""
    if _is_flag(sheet, column, is_solved):
        return False
    words = status_words(sheet, column)[is_solved]
    if words.isin(_UNMISTAKABLE).mean() >= 0.25:
        return True
    return kind_of_mark(column) in ANSWER_NAMES and not sheet.is_missing(column)[is_solved].all()


def answers_in(sheet: Sheet, status: str | None, marks: Sequence[str], is_solved: pd.Series) -> pd.Series:
    """True, False or NaN, from the first of these columns that has an answer for the row."""
    columns = [name for name in marks if _holds_answers(sheet, name, is_solved)]
    columns += [name for name in (status, *marks) if name and (name == status or kind_of_mark(name))]
    answers = pd.Series(None, sheet.cells.index, dtype=object)
    for name in columns:
        if not _is_flag(sheet, name, is_solved):
            with_exit_codes = name == status or kind_of_mark(name) in EXIT_NAMES
            answers = answers.where(answers.notna(), _answers_of(sheet, name, with_exit_codes))
    return answers


def without_unanswered(
    sheet: Sheet, statuses: pd.Series, marks: Sequence[str], ok_words: Iterable[str]
) -> pd.Series:
    """A status such as `complete` says that a run ended. Only a column of answers says that it solved anything."""
    for column in marks:
        is_solved = statuses == "ok"
        if not _holds_answers(sheet, column, is_solved):
            continue
        words = status_words(sheet, column)
        is_doubtful = is_solved & ~words.isin(list(map(plain_name, ok_words)))
        gave_none = sheet.is_missing(column) | words.isin([*_NO_ANSWER_WORDS, *FAILURE_WORDS])
        is_answer = _answers_of(sheet, column).notna()
        is_unclear = is_doubtful & ~gave_none & ~is_answer
        if is_unclear.any() and is_answer.any():
            line = words.index[is_unclear][0]
            raise sheet.error(
                line,
                f"is {sheet.cells.loc[line, column]!r} in {column} an answer? Give {Option('status', column)} "
                f"and list the answers with {Option('ok_status')}.",
            )
        unanswered = is_doubtful & gave_none
        if unanswered.any():
            warn(
                f"{sheet.source}: {unanswered.sum()} runs have no answer in {column}, so they count as failed."
            )
        statuses = statuses.mask(unanswered, "other")
    return statuses


def _failed(runs: pd.DataFrame, fails: pd.Series) -> pd.DataFrame:
    return runs.assign(runstatus=runs["runstatus"].mask(fails.to_numpy(), "other"))


def _has_answered(runs: pd.DataFrame) -> pd.Series:
    return (runs["runstatus"] == "ok") & runs["answer"].notna()


def without_wrong_answers(sheet: Sheet, runs: pd.DataFrame, expected: str) -> pd.DataFrame:
    """`runs` is indexed by the sheet's lines."""
    right = _answers_of(sheet, expected).reindex(runs.index)
    is_wrong = _has_answered(runs) & right.notna() & (runs["answer"] != right)
    if is_wrong.any():
        wrong = runs[is_wrong]
        examples = listing(wrong["algorithm"] + " on " + wrong["instance_id"], 3)
        warn(
            f"{sheet.source}: {len(wrong)} answers contradict {expected}, so they count as failed: {examples}."
        )
    return _failed(runs, is_wrong)


def without_contradictions(runs: pd.DataFrame, source: str) -> pd.DataFrame:
    """An answer counts only if more algorithms give it than the opposite one."""
    has_answered = _has_answered(runs)
    votes = runs[has_answered].drop_duplicates(["instance_id", "algorithm", "answer"])

    def votes_for(answer: bool) -> pd.Series:
        counts = votes.loc[votes["answer"].eq(answer), "instance_id"].value_counts()
        return runs["instance_id"].map(counts).fillna(0)

    lead_of_true = votes_for(True) - votes_for(False)
    own_lead = lead_of_true.where(runs["answer"].eq(True), -lead_of_true)
    is_outvoted = has_answered & (own_lead <= 0)
    if is_outvoted.any():
        disputed = runs.loc[is_outvoted, "instance_id"].unique()
        sides = votes[votes["instance_id"] == disputed[0]].drop_duplicates("answer")["algorithm"]
        warn(
            f"{source}: the solvers disagree on the answer to {listing(disputed)}; on the first, {' and '.join(sides)} do. "
            "An answer without a majority counts as failed. A column called expected would settle it."
        )
    return _failed(runs, is_outvoted)
