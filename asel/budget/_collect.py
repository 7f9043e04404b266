"""`asel collect SCENARIO --budget`: a replay that is written down as a partial scenario."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from asel.budget._attempts import ATTEMPTS, Attempt, write_attempts
from asel.budget._ledger import Ledger
from asel.budget._planner import Batch, plan
from asel.budget._replay import Recorded, check_replayable
from asel.common import (
    Budget,
    InputError,
    Option,
    PathLike,
    Settings,
    check_format,
    check_integer,
    locked,
    open_text,
    read_exact_csv,
    unprotect,
    write_text,
)
from asel.scenario import Scenario, read_scenario, write_files
from asel.task import Status, Task, task_of

_RECORD = "replay.json"
_FORMAT = 1


@dataclass(frozen=True)
class _Record:
    """Which data a folder replays, and the seed of its planner."""

    scenario: str
    hash: str
    seed: int
    format: int = _FORMAT


def _check_folder(folder: Path, record: _Record) -> None:
    """It must be new, or hold a replay of the same data with the same seed."""
    path = folder / _RECORD
    if not path.exists():
        if folder.is_file() or any(folder.glob("[!.]*")):
            raise InputError(f"{folder} is not empty, and holds no replay. Choose a new folder.")
        return
    with open_text(path) as stream:
        try:
            stored = json.load(stream)
            version, data_hash = int(stored["format"]), stored["hash"]
            seed = int(stored.get("seed", record.seed))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} was not written by asel.") from None
    check_format(path, version, _FORMAT)
    if data_hash != record.hash:
        raise InputError(
            f"{folder} holds a replay of other data than {record.scenario}. Choose a new folder."
        )
    if seed != record.seed:
        raise InputError(
            f"{folder} holds a replay with another seed, whose attempts would stay. "
            f"Continue it with {Option('seed', seed)}, or choose a new folder."
        )


def _earlier_attempts(folder: Path, task: Task) -> list[Batch]:
    path = folder / ATTEMPTS
    if not path.exists():
        return []
    with open_text(path) as stream:
        try:
            table = read_exact_csv(
                stream, dtype={"instance_id": str, "algorithm": str}, keep_default_na=False
            )
            rows = pd.Index(task.instances).get_indexer(table["instance_id"].map(unprotect))
            algorithms = pd.Index(task.algorithms).get_indexer(table["algorithm"].map(unprotect))
            limits = table["limit"].to_numpy(dtype=float)
        except (ValueError, KeyError) as error:
            raise InputError(f"{path} is damaged: {error}. Choose a new folder.") from None
    is_sound = (rows >= 0) & (algorithms >= 0) & (limits > 0) & (limits <= task.objective.limit)
    if not is_sound.all():
        raise InputError(f"{path}, line {is_sound.argmin() + 2}: this is no attempt on {task.name}.")
    return [Batch(rows, algorithms, limits)]


def _status_words(scenario: Scenario, task: Task, batch: Batch, statuses: np.ndarray) -> np.ndarray:
    """A failure keeps the word that the scenario has for it."""
    recorded = scenario.runs.pivot(index="instance_id", columns="algorithm", values="runstatus")
    recorded = recorded.reindex(index=task.instances, columns=list(task.algorithms)).to_numpy(dtype=object)
    words = recorded[batch.rows, batch.algorithms]
    words[(statuses == Status.FAILED) & (pd.isna(words) | (words == "ok"))] = "other"
    for status in (Status.TIMEOUT, Status.CAPPED, Status.UNMEASURED):
        words[statuses == status] = status.name.lower()
    return words


def _attempt_table(
    scenario: Scenario, task: Task, recorded: Recorded, batches: Sequence[Batch]
) -> pd.DataFrame:
    if not batches:
        return pd.DataFrame(columns=Attempt._fields)
    batch = Batch(*map(np.concatenate, zip(*batches, strict=True)))
    seconds, statuses = recorded.attempt(batch)
    algorithms = np.array(task.algorithms, dtype=object)[batch.algorithms]
    words = _status_words(scenario, task, batch, statuses)
    columns = (task.instances[batch.rows], algorithms, batch.limits, seconds, words)
    return pd.DataFrame(dict(zip(Attempt._fields, columns, strict=True)))


def _partial_scenario(scenario: Scenario, task: Task, ledger: Ledger) -> Scenario:
    rows, algorithms = np.indices(ledger.status.shape).reshape(2, -1)
    every_run = Batch(rows, algorithms, ledger.limits.ravel())
    measure = scenario.measures[0]
    runs = pd.DataFrame(
        {
            "instance_id": task.instances[rows],
            "repetition": 1,
            "algorithm": np.array(task.algorithms, dtype=object)[algorithms],
            measure.name: ledger.runs().values.ravel(),
            "runstatus": _status_words(scenario, task, every_run, ledger.status.ravel()),
        }
    )
    if ledger.is_open.any():
        runs["limit"] = every_run.limits
    # Other measures and the ground truth would tell of runs that were never paid for.
    return replace(scenario, runs=runs, measures=(measure,), ground_truth=None)


def replay_collect(scenario: Scenario, budget: Budget | str | float, seed: int, out: PathLike) -> Scenario:
    """Spend a budget on a recorded scenario. A folder that holds a replay of it continues from there."""
    check_integer("seed", seed, 0, 10**9)
    budget = budget if isinstance(budget, Budget) else Budget.of(budget)
    task = task_of(scenario, Settings(seed=seed, repeated_runs="mean"))
    check_replayable(task)
    recorded, folder = Recorded(task), Path(out)
    seconds = budget.in_seconds(recorded.cost)
    record = _Record(scenario.name, scenario.data_hash, seed)
    _check_folder(folder, record)

    with locked(folder):
        write_text(folder / _RECORD, json.dumps(asdict(record), indent=2) + "\n")
        ledger = Ledger(len(task.instances), len(task.algorithms), task.objective.limit)
        batches = _earlier_attempts(folder, task)
        for batch in batches:
            ledger.record(*batch, *recorded.attempt(batch))
        if ledger.spent > seconds:
            raise InputError(
                f"{folder} has spent {ledger.spent:.6g} already, which is more than this budget."
            )
        for batch in plan(ledger, task.raw_features, seconds, seed):
            ledger.record(*batch, *recorded.attempt(batch))
            batches.append(batch)

        write_attempts(folder, _attempt_table(scenario, task, recorded, batches))
        readme = (
            f"What a budget of {budget} buys of the scenario {scenario.name}, whose credits apply. "
            f"{ATTEMPTS} lists the attempts.\n"
        )
        # Without it, old and new files cannot be read as one scenario.
        (folder / "description.txt").unlink(missing_ok=True)
        write_files(_partial_scenario(scenario, task, ledger), folder, readme)
    return read_scenario(folder)
