"""`asel.collect`."""

import math
import platform
from dataclasses import replace
from pathlib import Path

import joblib

from asel.common import (
    InputError,
    PathLike,
    Scheduler,
    __version__,
    listing,
    locked,
    to_csv,
    warn,
    write_text,
    writing,
)
from asel.jobs import executor
from asel.scenario import Scenario, read_scenario, write_files
from asel.solvers._bench import Bench, execution_for
from asel.solvers._log import Log
from asel.solvers._pieces import pieces_of
from asel.solvers._portfolio import Portfolio, check_utf8, read_portfolio
from asel.solvers._record import RECORD, Collection, read_collection, write_collection
from asel.solvers._scenario import failure_table, scenario_of, with_new_folds, without_contradictions


def _described(portfolio: Portfolio, cpus: list[str], folds: dict[str, int]) -> Collection:
    machine = {"cpus": cpus, "system": platform.platform(), "cores": joblib.cpu_count(), "asel": __version__}
    limits = {name: value for name, value in portfolio.limits._asdict().items() if math.isfinite(value)}
    return Collection(folds, machine, limits, portfolio.file.content)


def _warn_of_dropped(bench: Bench) -> None:
    if bench.dropped:
        first = min(bench.dropped)
        warn(
            f"Left out, since each crashed on its first {bench.portfolio.patience} instances: "
            f"{listing(sorted(bench.dropped), 3)}. The first says: {bench.dropped[first]}"
        )


def _write(folder: Path, bench: Bench, folds: dict[str, int]) -> None:
    portfolio = bench.portfolio
    runs = without_contradictions(bench.known(bench.pieces))
    cpus = sorted({run.cpu for run in runs.values()})
    write_text(folder / "failures.csv", to_csv(failure_table(runs)))
    _warn_of_dropped(bench)
    kept = {piece: runs.get(piece) for piece in bench.pieces if not bench.is_dropped(piece)}
    scenario = scenario_of(folder.absolute().name, portfolio, kept, folds)
    has_result = any(run.has_result for piece, run in runs.items() if not piece.is_step)
    if not scenario.features.shape[1] or not has_result:
        raise InputError(
            f"No step gave a feature, or no solver solved an instance. {folder / 'failures.csv'} says why."
        )
    readme = (
        f"Measured by asel collect on {listing(cpus)}, in CPU seconds summed over each command's "
        f"processes.\n{RECORD} has the machine, the commands and the limits, and failures.csv each failed run's output.\n"
    )
    write_collection(folder, _described(portfolio, cpus, folds))
    # Without it, old and new files cannot be read as one scenario.
    (folder / "description.txt").unlink(missing_ok=True)
    write_files(scenario, folder, readme)


def collect(portfolio: PathLike, out: PathLike, *, jobs: int = 1, scheduler: Scheduler = None) -> Scenario:
    """Run every solver and feature step on every instance. Runs that `out` holds already are not repeated.

    Args:
        portfolio: The portfolio file.
        out: The scenario's folder: a new one, or that of an earlier collection.
        jobs: How many commands run at once, up to one per core; -1 for that many.
        scheduler: A Dask scheduler, whose workers see the same files.

    Returns:
        The `Scenario` that was written.
    """
    plan, folder = read_portfolio(portfolio), Path(out)
    if not plan.steps:
        raise InputError(
            f'{portfolio} has no feature step. Add a table such as [features.cnf], with builtin = "cnf".'
        )
    execution = execution_for(plan, jobs, scheduler)
    check_utf8([folder.absolute().name])
    instances = plan.instances()
    pieces = pieces_of(plan, instances)
    with writing(folder):
        read_collection(folder)
    with locked(folder):
        record = read_collection(folder)
        folds = with_new_folds(record.folds, instances)
        write_collection(folder, replace(record, folds=folds))
        with executor(execution) as workers:
            bench = Bench(plan, pieces, Log(folder, plan.limits), workers)
            bench.complete(pieces)
        _write(folder, bench, folds)
    return read_scenario(folder)
