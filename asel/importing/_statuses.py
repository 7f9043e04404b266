"""What the words and flags beside a run say: whether it succeeded, and how it failed."""

import re
from collections.abc import Iterable

import pandas as pd

from asel.common import InputError, Option, listing, warn
from asel.importing._missing import NO_RECORD
from asel.importing.tables._cells import MISSING, Sheet
from asel.importing.tables._names import plain_name
from asel.scenario import RUN_STATUSES, UNKNOWN_STATUSES

_WORDS = {
    "ok": "success successful solved sat unsat satisfiable unsatisfiable holds violated optimal optimum done finished",
    "timeout": "to t/o t.o. time_out timed_out timedout tle inf +inf infinity ∞",
    "memout": "mo m/o mem_out oom out_of_memory mle",
    "crash": "crashed error",
    "other": "fail failed failure unsolved unknown indeterminate killed wrong incorrect",
}
STATUS_OF = {word: status for status, words in _WORDS.items() for word in words.split()}
STATUS_OF |= {status: status for status in RUN_STATUSES + UNKNOWN_STATUSES}
FAILURE_WORDS = {word for word, status in STATUS_OF.items() if status != "ok"}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_BOOLEAN = _TRUTH | {"1": True, "0": False, "t": True, "f": False, "y": True, "n": False}
# 10 and 20 are the exit codes of SAT and QBF solvers.
ANSWERS = _TRUTH | dict.fromkeys(["sat", "satisfiable", "holds", "10"], True)
ANSWERS |= dict.fromkeys(["unsat", "unsatisfiable", "violated", "20"], False)
# An optimiser that found a solution contradicts one that says there is none.
ANSWERS |= dict.fromkeys(["optimal", "optimum", "optimum_found", "optimal_solution", "all_solutions"], True)
ANSWERS |= {"satisfied": True, "feasible": True, "infeasible": False}
# A prover shows a theorem by refuting its negation.
ANSWERS |= {"countersatisfiable": True, "theorem": False, "contradictoryaxioms": False}
# Tools add details to a status, as in `timeout (cpu)`, `TIME_LIMIT`, `starexec-unknown` and `false(reach)`.
_LONG_FORMS = {
    "timeout": re.compile(r"timeout_?\(.*|((cpu|wall)_?)?time_?limit(_(exceeded|reached))?"),
    "memout": re.compile(r"memout_?\(.*|mem(ory)?_?limit(_(exceeded|reached))?"),
    "unknown": re.compile(r".+_unknown|unknown_?\(.*"),
    "false": re.compile(r"false\(.*\)"),
}

ANSWER_NAMES = ("result", "answer", "verdict")
EXIT_NAMES = ("exit_code", "exitcode", "return_code", "returncode", "exit", "exit_status")
_SUCCESS_NAMES = ("success", "solved", "ok", "successful", "finished", "completed", "correct", "valid")
_FAILURE_NAMES = {
    **dict.fromkeys(["timeout", "timed_out", "timedout", "time_out", "censored"], "timeout"),
    **dict.fromkeys(["memout", "out_of_memory", "oom"], "memout"),
    **dict.fromkeys(["crash", "crashed", "error"], "crash"),
    **dict.fromkeys(["failed", "fail", "failure", "killed", "wrong", "unsolved"], "other"),
}
# In the order in which one is taken for the status.
STATUS_NAMES = (
    "runstatus",
    "status",
    "run_status",
    "result",
    "success",
    "solved",
    "answer",
    "verdict",
    *EXIT_NAMES[:4],
)
FLAG_NAMES = (*_SUCCESS_NAMES, *_FAILURE_NAMES)
MARK_NAMES = tuple(dict.fromkeys([*STATUS_NAMES, *FLAG_NAMES, *EXIT_NAMES, "outcome", "state"]))


def kind_of_mark(column: str) -> str:
    """The longest of `MARK_NAMES` with which a column's name ends or begins, as in minisat_timed_out."""
    name = plain_name(column).replace(".", "_")
    found = [kind for kind in MARK_NAMES if name.endswith(f"_{kind}") or name == kind]
    found = found or [kind for kind in MARK_NAMES if name.startswith(f"{kind}_")]
    return max(found, key=len, default="")


def _short_form(word: str) -> str:
    return next((short for short, pattern in _LONG_FORMS.items() if pattern.fullmatch(word)), word)


def status_words(sheet: Sheet, column: str) -> pd.Series:
    """The cells in plain spelling, without the details that tools add."""
    words = sheet.words(column)
    return words.map({word: _short_form(word) for word in words.unique()}).astype(object)


def truth_values(sheet: Sheet, column: str) -> pd.Series | None:
    """True, False or NaN for each cell, if the column holds nothing else."""
    words = sheet.words(column)
    present = words[~sheet.is_missing(column)]
    return words.map(_BOOLEAN) if len(present) and present.isin(list(_BOOLEAN)).all() else None


def _from_flag(sheet: Sheet, column: str) -> pd.Series | None:
    kind, values = kind_of_mark(column), truth_values(sheet, column)
    if values is None or kind not in FLAG_NAMES:
        return None
    if kind in _SUCCESS_NAMES:
        return values.map({True: "ok", False: "other"})
    return values.map({True: _FAILURE_NAMES[kind]}).fillna("ok")


def _meaning_of_false(sheet: Sheet, column: str, looks_solved: pd.Series) -> str:
    """FALSE is a failure in a flag, and a success where it is the answer to a question."""
    words, kind = sheet.words(column), kind_of_mark(column)
    doubtful = words.isin(["false", "no"]) & looks_solved
    if kind in _SUCCESS_NAMES or not doubtful.any():
        return "other"
    if status_words(sheet, column).isin(FAILURE_WORDS).any():
        return "ok"
    line = words.index[doubtful][0]
    false, true = sheet.cells.loc[line, column], "true" if words[line] == "false" else "yes"
    raise sheet.error(
        line,
        f"is {false!r} in {column} an answer or a failure? "
        f"Give {Option('ok_status', true + ',' + false)} for an answer, or {Option('ok_status', true)} for a failure.",
    )


def stated_statuses(
    sheet: Sheet, column: str, looks_solved: pd.Series, ok_words: Iterable[str], timeout_words: Iterable[str]
) -> pd.Series:
    """One of ASlib's statuses for each row. `looks_solved` marks the runs with a value within the cutoff."""
    sheet.refuse_error_cells(column)
    words = sheet.words(column)
    statuses = status_words(sheet, column).map(STATUS_OF).astype(object)
    statuses = statuses.mask(words.isin(list(map(plain_name, timeout_words))), "timeout")
    successes = list(map(plain_name, ok_words))
    if successes:
        return statuses.replace("ok", "other").fillna("other").mask(words.isin(successes), "ok")
    flagged = _from_flag(sheet, column)
    if flagged is not None:
        statuses = flagged
    else:
        meanings = {True: "ok", False: _meaning_of_false(sheet, column, looks_solved)}
        statuses = statuses.fillna(words.map(_TRUTH).map(meanings))
    # An empty status beside no value, or one past the cutoff, cannot be a success.
    statuses = statuses.mask(statuses.isna() & sheet.is_missing(column) & ~looks_solved, "other")
    if statuses.isna().any():
        line = statuses.index[statuses.isna()][0]
        question = f"does the status {sheet.cells.loc[line, column]!r} mean success?"
        raise sheet.error(line, f"{question} List those that do with {Option('ok_status')}.")
    return statuses


def _doubtful_rows(sheet: Sheet, column: str, has_status: bool) -> pd.Series:
    """Where a column of unknown meaning may say that a run failed."""
    words, kind = sheet.words(column), kind_of_mark(column)
    if kind in EXIT_NAMES and not has_status:
        return ~words.isin(["0", "10", "20", "30", *MISSING]) & (words.nunique() > 1)
    if kind == "error" and sheet.numeric_share(column) < 0.5:
        return ~sheet.is_missing(column)
    values = truth_values(sheet, column)
    if values is not None and not has_status and values.nunique() > 1:
        return values.notna()
    return words.isin(FAILURE_WORDS - {"unknown", "inf", "+inf", "other"})


def with_marks(sheet: Sheet, statuses: pd.Series, columns: Iterable[str], has_status: bool) -> pd.Series:
    """Statuses once further columns have had their say. One that may mark a failure is never passed over."""
    for column in columns:
        kind = kind_of_mark(column)
        marked = _from_flag(sheet, column)
        if marked is None and kind in (*STATUS_NAMES, "outcome", "state") and kind not in EXIT_NAMES:
            marked = status_words(sheet, column).map(STATUS_OF)
        if marked is not None:
            fails = marked.notna() & (marked != "ok")
            newly = int((fails & (statuses == "ok")).sum())
            if newly:
                warn(
                    f"{sheet.source}: {column} marks {newly} more runs as failed. If it does not, give {Option('ignore')}."
                )
            statuses = statuses.mask(fails & statuses.isin(["ok", "other", NO_RECORD]), marked)
        elif (_doubtful_rows(sheet, column, has_status) & (statuses == "ok")).any():
            raise InputError(
                f"{sheet.source}: does {column} mark failed runs? It holds {listing(sheet.cells[column].unique(), 4)}. "
                f"If so, give {Option('status', column)} and list its successes with {Option('ok_status')}. "
                f"If not, give {Option('ignore', column)}."
            )
    return statuses


def is_discredited(sheet: Sheet, columns: Iterable[str]) -> pd.Series:
    """Where these columns say that what a run gave is wrong, rather than that it did not finish."""
    discredited = pd.Series(False, sheet.cells.index)
    for column in columns:
        discredited |= sheet.words(column).isin(["wrong", "incorrect", "invalid"])
        flagged = _from_flag(sheet, column)
        if flagged is not None and kind_of_mark(column) in ("correct", "valid", "wrong"):
            discredited |= flagged == "other"
    return discredited
