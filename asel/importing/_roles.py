"""Which column of a user's table holds the ids, and which are algorithms, marks of runs, or neither."""

import re
from collections.abc import Iterable, Sequence

from asel.common import InputError, Option, listing, warn
from asel.importing._statuses import ANSWERS, FAILURE_WORDS, FLAG_NAMES, kind_of_mark, truth_values
from asel.importing.tables._cells import Sheet
from asel.importing.tables._names import plain_name

INDEX_NAME = re.compile(
    r"|unnamed:_\d+(\.\d+)*|level_\d+|\.\.\.\d+|index|idx|#|no\.?|nr\.?|row(_?(id|number|num))?"
)
_COUNTER_NAME = re.compile(r"x\.\d+|id|i|num|number")
_NO_ALGORITHM = re.compile(
    r"vbs|sbs|virtual_best(_solver)?|oracle|best|min|minimum|max|maximum|mean|average|median|total|sum|.+[._](mem|memory)"
    r"|rank|year|size|cutoff|time_?limit|(n|num|#)?_?(vars|variables|clauses|constraints|nodes|edges)"
)
_TIME_WORD = re.compile(r"[._]((run|cpu|wall)_?)?time$|^((run|cpu|wall)_?)?time[._]")
# Fewer rows than this show no pattern.
_FEWEST_ROWS = 6


def _is_whole(sheet: Sheet, column: str) -> bool:
    values = sheet.parsed(column)
    return bool(values.notna().all() and (values % 1 == 0).all())


def is_row_number(sheet: Sheet, column: str, ids: str) -> bool:
    name = plain_name(column)
    if INDEX_NAME.fullmatch(name):
        return not column or _is_whole(sheet, column)
    leads = sheet.columns.index(column) < sheet.columns.index(ids) < len(sheet.columns) - 1
    is_suspect = leads or _COUNTER_NAME.fullmatch(name)
    return bool(is_suspect and len(sheet.cells) >= _FEWEST_ROWS and sheet.counts_rows(column))


def is_verdict(sheet: Sheet, column: str) -> bool:
    """Whether it says what the answer to each instance is, which is known only once that is solved."""
    words = set(sheet.words(column)[~sheet.is_missing(column)])
    has_answers = bool(words & {"sat", "unsat", "satisfiable", "unsatisfiable"})
    is_named_so = kind_of_mark(column) in ("result", "answer", "verdict", "status", "solved", "success")
    return (
        bool(words) and words <= {*ANSWERS, *FAILURE_WORDS, "0", "1", "ok"} and (has_answers or is_named_so)
    )


def _stem(name: str, word: str) -> str:
    return plain_name(name).replace(".", "_").removesuffix(f"_{word}").removeprefix(f"{word}_")


def marks_by_algorithm(sheet: Sheet, columns: Sequence[str]) -> dict[str, list[str]]:
    """The columns that are no marks, each with those that mark its runs, as minisat_status does for minisat_time."""
    by_stem = {_TIME_WORD.sub("", plain_name(name)).replace(".", "_"): name for name in columns}
    by_stem |= {plain_name(name).replace(".", "_"): name for name in columns}
    marks: dict[str, list[str]] = {name: [] for name in columns}
    for name in columns:
        kind = kind_of_mark(name)
        owner = by_stem.get(_stem(name, kind)) if kind else None
        # A second configuration of a solver may be called minisat_valid, but it holds runtimes.
        if owner in marks and owner != name and (sheet.numeric_share(name) < 0.5 or _is_whole(sheet, name)):
            marks[owner].append(name)
            del marks[name]
    return marks


def _refusal(sheet: Sheet, column: str, doubt: str) -> InputError:
    return InputError(
        f"{sheet.source}: {column} {doubt}. Leave it out with {Option('ignore', column)}, "
        f"or name all the algorithms' columns with {Option('algorithms', takes='A,B')}."
    )


def _is_note(sheet: Sheet, column: str, failure_words: set[str]) -> bool:
    """Text alone, and not that of an algorithm which always failed."""
    if sheet.numeric_share(column) or sheet.has_units(column):
        return False
    sheet.refuse_error_cells(column)
    words = set(sheet.words(column)[~sheet.is_missing(column)])
    return not words <= failure_words or kind_of_mark(column) == plain_name(column)


def _check_numbers(
    sheet: Sheet, column: str, whole: Sequence[str], others_have_decimals: bool, limit: float
) -> None:
    if _NO_ALGORITHM.fullmatch(plain_name(column)):
        raise _refusal(sheet, column, "looks like no algorithm")
    if sheet.is_missing(column).all():
        raise InputError(
            f"{sheet.source}: {column} is empty. Write timeout or unmeasured in it, or leave it out with {Option('ignore')}."
        )
    values = sheet.parsed(column)
    if (
        column not in whole
        or len(values) < _FEWEST_ROWS
        or not others_have_decimals
        or (values >= limit).all()
    ):
        return
    if sheet.counts_rows(column) or (values.nunique() <= 3 and values.max() < limit):
        raise _refusal(sheet, column, "looks like row numbers or codes, not like an algorithm's results")
    if not (values == limit).any():
        raise _refusal(
            sheet, column, "holds only whole numbers, unlike the other columns, so it may be no algorithm"
        )


def algorithm_columns(
    sheet: Sheet, ids: str, columns: Sequence[str], timeout_words: Iterable[str], limit: float
) -> list[str]:
    """Those of a wide table's `columns` that hold an algorithm's results."""
    failure_words = FAILURE_WORDS | set(map(plain_name, timeout_words))
    for name in columns:
        if kind_of_mark(name) in FLAG_NAMES and truth_values(sheet, name) is not None:
            raise InputError(
                f"{sheet.source}: {name} is a flag, but of which algorithm's runs? "
                f"Call it ALGORITHM_{kind_of_mark(name)}, or leave it out with {Option('ignore', name)}."
            )
    left_out = [
        name for name in columns if is_row_number(sheet, name, ids) or _is_note(sheet, name, failure_words)
    ]
    numeric = [name for name in columns if name not in left_out]
    whole = [name for name in numeric if _is_whole(sheet, name)]
    has_decimals = any((sheet.parsed(name).dropna() % 1 != 0).any() for name in numeric)
    before_ids = [name for name in numeric if sheet.columns.index(name) < sheet.columns.index(ids)]
    codes = [name for name in before_ids if name in whole] if len(numeric) - len(before_ids) >= 2 else []
    if codes and not has_decimals:
        raise _refusal(sheet, codes[0], "stands left of the ids, so it may be a code")
    algorithms = [name for name in numeric if name not in codes]
    for name in algorithms:
        _check_numbers(sheet, name, whole, has_decimals, limit)
    if len(algorithms) >= 2 and left_out + codes:
        warn(
            f"{sheet.source}: left out, as notes, verdicts, codes or row numbers: {listing(left_out + codes)}."
        )
    return algorithms
