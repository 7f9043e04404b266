"""A `Scenario` as a folder in ASlib's format."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from asel._files import new_folder
from asel.scenario._scenario import RUN_STATUSES, STEP_STATUSES, Scenario

_ESCAPES = str.maketrans(
    {"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9_./+-]+", text) else f"'{text.translate(_ESCAPES)}'"


def _write_arff(path: Path, relation: str, table: pd.DataFrame) -> None:
    lines, cells = [f"@RELATION {_quoted(f'{path.stem.upper()}_{relation}')}"], []
    for name, column in table.items():
        if pd.api.types.is_numeric_dtype(column):
            kind, texts = (
                "NUMERIC",
                ["?" if value != value else repr(value).removesuffix(".0") for value in column.tolist()],
            )
        else:
            is_nominal = isinstance(column.dtype, pd.CategoricalDtype)
            kind = "{" + ",".join(map(_quoted, column.cat.categories)) + "}" if is_nominal else "STRING"
            texts = [_quoted(value) if isinstance(value, str) else "?" for value in column]
        lines.append(f"@ATTRIBUTE {_quoted(name)} {kind}")
        cells.append(texts)
    path.write_text(
        "\n".join([*lines, "@DATA", *map(",".join, zip(*cells, strict=True)), ""]), encoding="utf-8"
    )


def _keyed(table: pd.DataFrame) -> pd.DataFrame:
    keys = pd.DataFrame(
        {"instance_id": table.index, "repetition": table.groupby(level=0).cumcount().to_numpy() + 1}
    )
    return pd.concat([keys, table.reset_index(drop=True)], axis=1)


def _as_statuses(column: Iterable[str], statuses: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical(list(column), categories=statuses)


def _description(scenario: Scenario, repeated: bool) -> dict[str, Any]:
    steps = scenario._steps.by_name
    return {
        "scenario_id": scenario.name,
        "performance_measures": [measure.name for measure in scenario.measures],
        "maximize": [measure.maximize for measure in scenario.measures],
        "performance_type": [
            "runtime" if measure.is_runtime else "solution_quality" for measure in scenario.measures
        ],
        "algorithm_cutoff_time": scenario.cutoff or "?",
        **dict.fromkeys(("algorithm_cutoff_memory", "features_cutoff_time", "features_cutoff_memory"), "?"),
        "number_of_feature_steps": len(steps),
        "feature_steps": {name: {"provides": list(step.provides)} for name, step in steps.items()},
        "default_steps": list(scenario.default_steps),
        "features_deterministic": list(scenario.features.columns),
        "features_stochastic": None,
        "metainfo_algorithms": {
            name: {"configuration": "", "deterministic": not repeated} for name in scenario.algorithms
        },
    }


def write_imported(scenario: Scenario, folder: Path, readme: str) -> None:
    """Write what `import_scenario` builds: no step requires another, and none presolves."""
    runs, features = scenario.runs, scenario.features
    all_ok = {step: _as_statuses(["ok"] * len(features), STEP_STATUSES) for step in scenario.steps}
    folds = [
        (scenario.instances[row], split.repetition, split.fold)
        for split in scenario._splits
        for row in split.test
    ]
    tables = {
        "algorithm_runs": runs[["instance_id", "repetition", "algorithm", scenario.measures[0].name]].assign(
            runstatus=_as_statuses(runs["runstatus"], RUN_STATUSES)
        ),
        "feature_values": _keyed(features),
        "feature_runstatus": _keyed(pd.DataFrame(all_ok, features.index)),
        "cv": pd.DataFrame(folds, columns=["instance_id", "repetition", "fold"]),
    }
    if scenario.feature_costs is not None:
        tables["feature_costs"] = _keyed(scenario.feature_costs)
    description = yaml.safe_dump(
        _description(scenario, runs["repetition"].max() > 1), sort_keys=False, allow_unicode=True
    )
    with new_folder(folder) as scratch:
        for name, table in tables.items():
            _write_arff(scratch / f"{name}.arff", scenario.name, table)
        (scratch / "description.txt").write_text(
            f"# ASlib's format, as written by asel: version 1\n{description}", encoding="utf-8"
        )
        (scratch / "readme.txt").write_text(readme, encoding="utf-8")
