"""{cutoff} is CPU time, but most solvers keep it by the clock. On a busy machine they stop too soon."""

from dataclasses import replace

from asel.solvers._command import Command
from asel.solvers._judging import OWN_LIMIT, STARVED, Run
from asel.solvers._tree import Ending, Limits

# A solver that keeps a limit itself may end a little before it.
_NEARLY = 0.95
# The machine may get busier still. A solver for a quality gets no margin, since it should stop by itself.
_MARGIN = 2
# What a run counts as that took no measurable time.
LEAST_SECONDS = 1e-6


def seconds_to_tell(command: Command, limits: Limits) -> float:
    return max(limits.cpu, min(command.stretch * limits.cpu, limits.wall))


def exceeded_limit(command: Command, ending: Ending, limits: Limits) -> str | None:
    """A solver that gives up at {cutoff} often exits as if it had succeeded, so only the time can tell."""
    if ending.exceeded or "cutoff" not in command.placeholders:
        return ending.exceeded
    told = command.told_cutoff(seconds_to_tell(command, limits))
    if max(ending.seconds, ending.elapsed) < _NEARLY * told:
        return None
    if ending.seconds >= _NEARLY * limits.cpu:
        return OWN_LIMIT
    return "wall" if told >= limits.wall else STARVED


def stretched(command: Command, limits: Limits, starved: Run) -> Command:
    """With a {cutoff} that lets it use its CPU time, at the pace of the starved run."""
    told = command.told_cutoff(seconds_to_tell(command, limits))
    margin = 1 if command.quality else _MARGIN
    return replace(command, stretch=margin * told / max(starved.seconds, LEAST_SECONDS))


def is_false_timeout(command: Command, run: Run) -> bool:
    """Older logs hold starved runs as if they had used up their limit."""
    if "cutoff" not in command.placeholders or run.wall or not run.limit:
        return False
    return run.status in ("timeout", "capped") and run.seconds < _NEARLY * run.limit
