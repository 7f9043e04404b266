"""What a worker does for a collection. It imports little, so that workers start quickly and stay small."""

from dataclasses import replace

from asel.solvers._command import Command
from asel.solvers._cores import own_cores
from asel.solvers._judging import Run
from asel.solvers._run import run_with_evidence
from asel.solvers._transcript import packed, rules_of
from asel.solvers._tree import Limits


def measured(
    command: Command, instance: object, seed: int, limits: Limits, cores: int
) -> tuple[Run, bytes | None]:
    """The run and a solver's transcript. It has `cores` physical cores to itself, or with 0 is not pinned."""
    with own_cores(cores):
        run, evidence = run_with_evidence(command, instance, seed, limits)
    if command.is_step:
        return run, None
    return replace(run, rules=rules_of(command), grace=limits.grace), packed(evidence)
