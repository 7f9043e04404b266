"""A solver or a feature step, run once on one instance."""

import os
import platform
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from asel.solvers._command import Command
from asel.solvers._function import prepared_call, read_report
from asel.solvers._judging import KEPT_OF_A_FAILURE, Evidence, Run, judged, new_output
from asel.solvers._launch import Launch, start_copy, start_program
from asel.solvers._output import Output
from asel.solvers._scratch import Scratch
from asel.solvers._starving import exceeded_limit, seconds_to_tell
from asel.solvers._tree import Limits, adopt_orphans, become_watcher, run_tree
from asel.solvers._unfinished import OutputFile

__all__ = ["Command", "Run", "run_command"]


@cache
def cpu_model() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


@cache
def _scratch_of(watcher: int) -> Scratch:
    """It lasts as long as the watcher."""
    adopt_orphans(False)
    scratch = Scratch()
    adopt_orphans(True)
    return scratch


@contextmanager
def _output_path(command: Command, spool: str | None) -> Iterator[Path | None]:
    """Nothing is at the path yet. A command that has no use for one gets none."""
    if spool:
        path = Path(f"{spool}.output").absolute()
        shutil.rmtree(path, ignore_errors=True)
        path.unlink(missing_ok=True)
        yield path
    elif command.function or "output" in command.placeholders:
        with tempfile.TemporaryDirectory(dir=_scratch_of(os.getpid()).path) as scratch:
            yield Path(scratch, "output")
    else:
        yield None


def _launch(command: Command, instance: object, seed: int, limits: Limits, output: Path | None) -> Launch:
    if command.function:
        return partial(start_copy, prepared_call(command, instance, seed, str(output)), command.folder)
    words = command.filled(str(instance), seed, seconds_to_tell(command, limits), str(output))
    return partial(start_program, words, command.folder)


def _is_empty(path: Path | None) -> bool:
    return path is not None and path.is_file() and not path.stat().st_size


def _written(command: Command, path: Path | None) -> Output | None:
    if path is None or not path.exists():
        return None
    written = new_output(command)
    if path.is_file() and not command.function:
        written.add_file(path)
    return written


def run_with_evidence(
    command: Command, instance: object, seed: int, limits: Limits, spool: str | None = None
) -> tuple[Run, Evidence]:
    become_watcher()
    out = new_output(command, spool and f"{spool}.out")
    err = Output(KEPT_OF_A_FAILURE, spool=spool and f"{spool}.err")
    with _output_path(command, spool) as path:
        launch = _launch(command, instance, seed, limits, path)
        started = time.time()
        file = OutputFile(path if "output" in command.placeholders else None)
        ending = run_tree(launch, limits, out, err, file, "cutoff" in command.placeholders)
        exceeded = exceeded_limit(command, ending, limits)
        is_useless = file.is_unfinished or (exceeded and _is_empty(path))
        written = None if is_useless else _written(command, path)
        report = read_report(path) if path and command.function else None
    if not ending.exceeded:
        out.finish()
        if written:
            written.finish()
    wall = limits.wall if exceeded == "wall" else None
    measured = Run("", round(ending.seconds, 6), ending.code, cpu=cpu_model(), wall=wall, started=started)
    evidence = Evidence(exceeded, out, err.text, written, report)
    return judged(measured, command, evidence), evidence


def run_command(
    command: Command, instance: object, seed: int, limits: Limits, spool: str | None = None
) -> Run:
    """Call it in a process that has no other children. SIGUSR1 stops the run as its time limit would.

    Args:
        command: What to run.
        instance: Its full path, or for a function any object.
        seed: What {seed} becomes.
        limits: They hold for all its processes together.
        spool: The output is also copied to the files of that name with .out and .err. With .output it is what
            {output} becomes, or has a function's value for `returned_value`. These files stay.
    """
    return run_with_evidence(command, instance, seed, limits, spool)[0]
