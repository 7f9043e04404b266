"""Signs that runs were stopped at a limit other than the cutoff that the user gave."""

from collections.abc import Iterator

import pandas as pd

from asel.common import InputError, Option, warn
from asel.importing._rules import RunRules
from asel.scenario import CAPPED, UNMEASURED, is_unknown

# A limit that matters stops at least this share of the runs.
_SMALLEST_SHARE = 0.01
# Among fewer different times than this, a tie is no surprise.
_FEWEST_TIMES = 5
# One algorithm's few runs tie by chance more easily than the whole table's slowest.
_FEWEST_TIES_OF_ONE = 3
# A runner notices a limit late by up to this share of it.
_JITTER = 0.005
_FEWEST_NEAR_LIMIT = 5


def _ends_in_ties(times: pd.Series, fewest: int = 2) -> bool:
    return bool((times == times.max()).sum() >= max(fewest, _SMALLEST_SHARE * len(times)))


def _ends_in_a_pile(times: pd.Series, fewest: int = 2) -> bool:
    """Whether the longest time recurs at least twice as often as rounding makes the others recur."""
    counts = times.value_counts().sort_index()
    others = counts.iloc[:-1]
    if len(others) < _FEWEST_TIMES or not _ends_in_ties(times, fewest):
        return False
    return bool(counts.iloc[-1] >= 2 * others.tail(_FEWEST_TIMES).median())


def _crowd_at_the_end(times: pd.Series) -> pd.Series:
    """Times such as 300.01, 300.2 and 300.07, where they stand out from widely spread ones."""
    longest = times.max()
    is_near = times >= (1 - _JITTER) * longest
    just_below = times[~is_near & (times >= 0.8 * longest)]
    is_spread = times.between(0.1 * longest, 0.8 * longest).sum() >= _FEWEST_TIMES
    needed = max(_FEWEST_NEAR_LIMIT, _SMALLEST_SHARE * len(times), 2 * len(just_below))
    is_crowd = is_spread and is_near.sum() >= needed and times[is_near].nunique() > 1
    return times[is_near & is_crowd]


def _piles(solved: pd.DataFrame) -> Iterator[pd.Series]:
    """The times of runs that seem to have met a limit: that of all algorithms, or of one."""
    times = solved["value"]
    yield _crowd_at_the_end(times)
    if _ends_in_a_pile(times):
        yield times[times == times.max()]
    typical = times.median()
    for _, own in times.groupby(solved["algorithm"]):
        if own.max() > typical and _ends_in_a_pile(own, _FEWEST_TIES_OF_ONE):
            yield own[own == own.max()]


def _refuse_piles(source: str, solved: pd.DataFrame, rules: RunRules) -> None:
    vouched_for = pd.to_numeric(pd.Series(rules.ok_statuses, dtype=object), errors="coerce")
    for pile in _piles(solved):
        if pile.empty or pile.isin(vouched_for).any():
            continue
        time = repr(float(pile.min())).removesuffix(".0")
        is_exact = pile.nunique() == 1
        ending = f"exactly {time}" if is_exact else f"{time} or just after"
        marker = f" or {Option('timeout_marker', time)}" if is_exact else ""
        raise InputError(
            f"{source}: {len(pile)} runs end at {ending}, below the cutoff of {rules.limit:g}, as if stopped there. "
            f"If they were, give {Option('cutoff', float(time))}{marker}. "
            f"If they succeeded, list that time in {Option('ok_status', time)}."
        )


def check_cutoff(source: str, runs: pd.DataFrame, rules: RunRules) -> None:
    """Refuses runtimes that need a cutoff, or a lower one. `is_stated` marks runs whose success the table asserts."""
    solved = runs[runs["runstatus"] == "ok"]
    was_stopped_with_value = (runs["runstatus"] == "timeout") & runs["value"].notna()
    may_yet_succeed = (runs["runstatus"] == CAPPED).any()
    if solved.empty and not may_yet_succeed and not (rules.is_quality and was_stopped_with_value.any()):
        raise InputError(f"{source}: no run succeeded. Is the cutoff in the same unit as the runtimes?")
    if rules.is_quality:
        return
    if not rules.cutoff and is_unknown(runs).any():
        raise InputError(
            f"{source} needs a cutoff, since some runs are capped or unmeasured. Give {Option('cutoff', takes='SECONDS')}, "
            f"or {Option('quality', True)} if these are no runtimes."
        )
    some_failed = len(solved) < (runs["runstatus"] != UNMEASURED).sum()
    solved = solved.drop_duplicates(["instance_id", "algorithm", "value"])
    longest, has_ties = solved["value"].max(), _ends_in_ties(solved["value"])
    if not rules.cutoff:
        if has_ties or some_failed:
            sign = "some runs failed or timed out"
            if has_ties:
                sign = f"the largest value, {longest:g}, occurs again and again"
            raise InputError(
                f"{source} seems to need a cutoff: {sign}. Give {Option('cutoff', takes='SECONDS')}, "
                f"or {Option('quality', True)} if these are no runtimes."
            )
        return
    # A status that is the same for every run tells nothing.
    is_proven = solved["answer"].notna() | (solved["is_stated"].eq(True) & some_failed)
    doubtful = solved[~is_proven & (solved["value"] < rules.cutoff)]
    if len(doubtful):
        _refuse_piles(source, doubtful, rules)
    if has_ties and longest != rules.cutoff:
        warn(
            f"{source}: several runs took exactly {longest:g}. If they timed out, {Option('cutoff')} is too high."
        )
