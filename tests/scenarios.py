"""Scenarios for tests, written without asel's own writer."""

import numpy as np
import yaml

from asel.common._settings import Settings
from asel.scenario._read import as_scenario
from asel.task import make_experiment

RUN_STATUS = "{ok,timeout,memout,not_applicable,crash,other}"
STEP_STATUS = "{ok,timeout,memout,presolved,crash,other,unknown}"


def cell(value):
    if isinstance(value, str) and not value.isalnum():
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return "?" if value is None else str(value)


def write_arff(path, attributes, rows):
    lines = ["@RELATION test", *(f"@ATTRIBUTE {text}" for text in attributes), "@DATA"]
    path.write_text("\n".join(lines + [",".join(map(cell, row)) for row in rows]) + "\n", encoding="utf-8")


def write_scenario(folder, runs, features, costs=None, statuses=None, folds=None, quality=None, cutoff=100):
    """Feature fN comes from step sN. A run is a value, a (value, status) pair, or a list of repetitions."""
    folder.mkdir(parents=True)
    width = range(len(next(iter(features.values()))))
    keys = ["instance_id STRING", "repetition NUMERIC"]
    description = {
        "scenario_id": folder.name,
        "performance_measures": ["value"],
        "maximize": [quality == "max"],
        "performance_type": ["solution_quality" if quality else "runtime"],
        "algorithm_cutoff_time": cutoff,
        "feature_steps": {f"s{n}": {"provides": [f"f{n}"]} for n in width},
        "default_steps": [f"s{n}" for n in width],
    }
    (folder / "description.txt").write_text(yaml.safe_dump(description, sort_keys=False))
    write_arff(
        folder / "algorithm_runs.arff",
        [*keys, "algorithm STRING", "value NUMERIC", f"runstatus {RUN_STATUS}"],
        [
            [instance, repetition, algorithm, *(run if isinstance(run, tuple) else (run, "ok"))]
            for instance, row in runs.items()
            for algorithm, repeated in row.items()
            for repetition, run in enumerate(repeated if isinstance(repeated, list) else [repeated], 1)
        ],
    )
    statuses = {instance: (statuses or {}).get(instance, ["ok"] * len(width)) for instance in features}
    for name, attributes, table in [
        ("feature_values", [f"f{n} NUMERIC" for n in width], features),
        ("feature_runstatus", [f"s{n} {STEP_STATUS}" for n in width], statuses),
        ("feature_costs", [f"s{n} NUMERIC" for n in width], costs),
        (
            "cv",
            ["fold NUMERIC"],
            folds and {name: [fold] for name, fold in zip(features, folds, strict=True)},
        ),
    ]:
        if table:
            write_arff(
                folder / f"{name}.arff", keys + attributes, [[key, 1, *row] for key, row in table.items()]
            )
    return folder


def random_scenario(folder, count=60, algorithms=("a", "b", "c"), quality=None, scramble_fold=None, folds=3):
    """f0 says which algorithm is best. `scramble_fold` gives that fold's instances other runs and costs."""
    rng, other = np.random.default_rng(0), np.random.default_rng(1)
    runs, features, costs = {}, {}, {}
    for number in range(count):
        x, name = rng.random(3), f"i{number:03}"
        times = 2 + 220 * np.abs(x[0] - np.linspace(0.1, 0.9, len(algorithms))) * rng.uniform(
            0.6, 1.4, len(algorithms)
        )
        costs[name] = list(rng.uniform(0, 0.2, 3).round(3))
        if number % folds + 1 == scramble_fold:
            times, costs[name] = other.uniform(0, 900, len(algorithms)), list(other.uniform(0, 40, 3))
        values = -times if quality == "max" else times
        runs[name] = {
            algorithm: (value, "ok") if time < 100 else (value, "timeout")
            for algorithm, time, value in zip(algorithms, times, values.round(3), strict=True)
        }
        features[name] = [x[0], x[1], None if number % 7 == 0 else x[2]]
    write_scenario(folder, runs, features, costs, None, [n % folds + 1 for n in range(count)], quality)
    described = [[name, 1, position] for position, name in enumerate(algorithms)]
    write_arff(
        folder / "algorithm_feature_values.arff",
        ["algorithm STRING", "repetition NUMERIC", "z NUMERIC"],
        described,
    )
    return folder


def experiment_of(folder, **options):
    return make_experiment(as_scenario(folder), Settings(**options))


def task_of(folder, **options):
    return experiment_of(folder, **options).task


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def picks(results):
    return results.predictions.set_index("instance_id")["algorithm"].sort_index()
