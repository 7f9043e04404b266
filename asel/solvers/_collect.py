"""`asel.collect`."""

import math
import os
import platform
from dataclasses import replace
from pathlib import Path

import joblib

from asel.budget import ATTEMPTS, replay_collect
from asel.common import (
    Budget,
    Execution,
    InputError,
    Option,
    PathLike,
    Scheduler,
    __version__,
    check_integer,
    listing,
    locked,
    to_csv,
    warn,
    write_text,
    writing,
)
from asel.jobs import executor
from asel.scenario import Scenario, as_scenario, is_scenario_name, read_scenario, write_files
from asel.solvers._answers import without_contradictions
from asel.solvers._bench import Bench, execution_for
from asel.solvers._log import Log
from asel.solvers._overhead import measured_overhead
from asel.solvers._pieces import pieces_of
from asel.solvers._portfolio import Portfolio, check_utf8, read_portfolio
from asel.solvers._record import RECORD, Collection, read_collection, write_collection
from asel.solvers._scenario import failure_table, scenario_of, with_new_folds
from asel.solvers._spending import Spending, list_attempts, refuse_other_limits
from asel.solvers._summary import warn_if_too_little


def _finite_limits(portfolio: Portfolio) -> dict[str, float]:
    return {name: value for name, value in portfolio.limits._asdict().items() if math.isfinite(value)}


def _described(portfolio: Portfolio, cpus: list[str], record: Collection) -> Collection:
    machine = {"cpus": cpus, "system": platform.platform(), "cores": joblib.cpu_count(), "asel": __version__}
    return replace(
        record, machine=machine, limits=_finite_limits(portfolio), portfolio=portfolio.file.content
    )


def _warn_of_dropped(bench: Bench) -> None:
    if bench.dropped:
        first = min(bench.dropped)
        warn(
            f"Left out, since each crashed on its first {bench.portfolio.patience} instances: "
            f"{listing(sorted(bench.dropped), 3)}. The first says: {bench.dropped[first]}"
        )


def _write(folder: Path, bench: Bench, record: Collection) -> None:
    portfolio = bench.portfolio
    runs = without_contradictions(bench.known(bench.pieces), portfolio)
    cpus = sorted({run.cpu for run in runs.values()})
    write_text(folder / "failures.csv", to_csv(failure_table(runs)))
    _warn_of_dropped(bench)
    kept = {piece: runs.get(piece) for piece in bench.pieces if not bench.is_dropped(piece)}
    scenario = scenario_of(folder.absolute().name, portfolio, kept, record.folds)
    made = [run for piece, run in runs.items() if not piece.is_step]
    has_result = any(run.has_result for run in made)
    # A small budget may end before any run does.
    may_yet_solve = scenario.is_partial and {run.status for run in made} != {"crash"}
    lacks_features = portfolio.steps and not scenario.features.shape[1]
    if lacks_features or not (has_result or may_yet_solve):
        raise InputError(
            f"No step gave a feature, or no solver solved an instance. {folder / 'failures.csv'} says why."
        )
    readme = (
        f"Measured by asel collect on {listing(cpus)}, in CPU seconds summed over each command's "
        f"processes.\n{RECORD} has the machine, the commands and the limits, and failures.csv each failed run's output.\n"
    )
    # Functions are solved by a process that is running already, and pay for no start.
    if record.overhead is None and not portfolio.has_objects:
        record = replace(record, overhead=measured_overhead())
    write_collection(folder, _described(portfolio, cpus, record))
    # Without it, old and new files cannot be read as one scenario.
    (folder / "description.txt").unlink(missing_ok=True)
    write_files(scenario.with_overhead(record.overhead or 0), folder, readme)


def _spend(folder: Path, bench: Bench, record: Collection, budget: float, seed: int) -> Collection:
    steps = [piece for piece in bench.pieces if piece.is_step]
    bench.complete(steps)
    step_runs = bench.known(steps)
    unmeasured = dict.fromkeys(bench.pieces) if not steps else {}
    measured = scenario_of(folder.name, bench.portfolio, unmeasured | step_runs, record.folds)
    if steps and not measured.features.shape[1]:
        return record
    if bench.log.spent > budget:
        warn(
            f"The runs in {folder} have taken {bench.log.spent:,.1f} CPU seconds already, so none is added. "
            f"{Option('budget')} is the total for the folder."
        )
    spending = Spending(bench, measured.instances, measured.features.to_numpy(float), seed)
    spending.spend(budget)
    seconds = {
        "budget": budget,
        "attempts": bench.log.spent,
        "features": sum(run.seconds for run in step_runs.values()),
        "planning": spending.planning_seconds,
    }
    return replace(record, seconds=seconds)


def _collect(plan: Portfolio, folder: Path, execution: Execution, budget: float | None, seed: int) -> None:
    check_utf8([folder.absolute().name])
    instances = plan.instances()
    pieces = pieces_of(plan, instances)
    with writing(folder):
        read_collection(folder)
    with locked(folder):
        record = read_collection(folder)
        if budget is not None:
            refuse_other_limits(folder, record.limits, plan, pieces)
        # Noted now, since a first call may be interrupted.
        limits = record.limits or _finite_limits(plan)
        record = replace(record, folds=with_new_folds(record.folds, instances), limits=limits, seconds={})
        write_collection(folder, record)
        log = Log(folder, plan.limits)
        try:
            with executor(execution) as workers:
                bench = Bench(plan, pieces, log, workers, execution)
                if budget is None:
                    bench.complete(pieces)
                else:
                    record = _spend(folder, bench, record, budget, seed)
        finally:
            if budget is not None or (folder / ATTEMPTS).exists():
                list_attempts(folder, log, plan.limits.cpu)
        _write(folder, bench, record)


def is_recorded(solvers: Scenario | Portfolio | PathLike) -> bool:
    """Whether it is a scenario, whose runs stand in for solvers, and no portfolio file."""
    if isinstance(solvers, Scenario | Portfolio):
        return isinstance(solvers, Scenario)
    if not isinstance(solvers, str | os.PathLike):
        raise InputError(f"Expected a portfolio file or a scenario; got a {type(solvers).__name__}.")
    path = Path(solvers).expanduser()
    return path.is_dir() or (not path.exists() and is_scenario_name(str(solvers)))


def _live_seconds(plan: Portfolio, budget: Budget) -> float:
    if budget.seconds is None:
        raise InputError(
            f"A share is for replays, where the whole table's cost is known. Give CPU time, as in {Option('budget', '2h')}."
        )
    plan.check_runtimes_once(Option("budget"))
    return budget.seconds


def collect(
    portfolio: Scenario | Portfolio | PathLike,
    out: PathLike,
    *,
    budget: str | float | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: Scheduler = None,
) -> Scenario:
    """Run the solvers and feature steps on the instances. Runs that `out` holds already are not repeated.

    Args:
        portfolio: The portfolio file, or a `PythonPortfolio`. With a budget it may be a scenario, whose recorded
            runs are then replayed.
        out: The scenario's folder: a new one, or that of an earlier collection.
        budget: The CPU seconds that all solvers' runs in `out` may take together, as a number or as text such as
            "2h". For a replay it may be a share, such as "10%". Without one, every run is measured.
        seed: The seed of the planner, which chooses the runs within a budget.
        jobs: How many commands run at once, up to one per core; -1 for that many.
        scheduler: A Dask scheduler, whose workers see the same files.

    Returns:
        The `Scenario` that was written.
    """
    check_integer("seed", seed, 0, 10**9)
    allowed = None if budget is None else Budget.of(budget)
    if not isinstance(portfolio, Portfolio) and is_recorded(portfolio):
        if allowed is None:
            raise InputError(
                f"A scenario is measured already. Give a portfolio file, or {Option('budget', '10%')} to replay it."
            )
        scenario = replay_collect(as_scenario(portfolio), allowed, seed, out)
    else:
        assert not isinstance(portfolio, Scenario)
        plan, folder = read_portfolio(portfolio), Path(out)
        seconds = None if allowed is None else _live_seconds(plan, allowed)
        _collect(plan, folder, execution_for(plan, jobs, scheduler), seconds, seed)
        scenario = read_scenario(folder)
    if scenario.is_partial:
        warn_if_too_little(scenario)
    return scenario
