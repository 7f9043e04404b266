"""What `asel predict` reads and prints."""

import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from asel.common import DEFAULT_ENCODING, InputError, Reading, listing, warn
from asel.deploy._fitted import FittedSelector
from asel.deploy._plain_csv import read_plain_csv
from asel.runtime import Decision

Columns = dict[str, list[str]]


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def instances_in(
    selector: FittedSelector,
    path: Path,
    id_column: str | None,
    decimal: str | None,
    encoding: str,
    raw_names: bool,
) -> tuple[list[str], np.ndarray]:
    """The ids and the features. The path "-" is standard input."""
    if str(path) == "-":
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "input.csv")
            with copy.open("wb") as stream:
                shutil.copyfileobj(sys.stdin.buffer, stream)
            try:
                return instances_in(selector, copy, id_column, decimal, encoding, raw_names)
            except InputError as error:
                raise InputError(str(error).replace(str(copy), "Standard input")) from None
    found = None
    if (id_column, decimal, encoding) == (None, None, DEFAULT_ENCODING):
        found = read_plain_csv(path, selector.encoder)
    if found is None:
        from asel.deploy._tables import read_instances

        found = read_instances(selector, path, id_column, Reading(decimal, encoding, raw_names))
    ids, matrix = found
    empty = np.flatnonzero(np.isnan(matrix).all(axis=1))
    if selector.features and len(empty):
        warn(f"These instances have no feature value at all: {listing(ids[row] for row in empty)}.")
    return ids, matrix


def prediction_columns(
    selector: FittedSelector, ids: list[str], decision: Decision, with_ranking: bool
) -> Columns:
    ranked = np.array(selector.algorithms, dtype=object)[decision.ranking]
    columns = {
        "instance_id": ids,
        "algorithm": ranked[:, 0].tolist(),
        "presolvers": [_as_json(selector.presolvers)] * len(ids),
    }
    if with_ranking:
        columns["ranking"] = list(map(_as_json, ranked.tolist()))
    columns["schedule"] = list(map(_as_json, decision.what_runs.as_lists(selector.algorithms)))
    columns["steps"] = [_as_json(selector.steps)] * len(ids)
    return columns


def oasc_submission(selector: FittedSelector, ids: list[str], decision: Decision) -> str:
    repeated = [name for name, count in Counter(ids).items() if count > 1]
    if repeated:
        raise InputError(
            f"OASC's format has one entry per instance, and these occur twice: {listing(repeated)}."
        )
    lines = []
    for instance, cores in zip(ids, decision.what_runs.as_lists(selector.algorithms), strict=True):
        if len(cores) > 1:
            raise InputError("OASC's format has one core. Use --format csv or --format json.")
        slots = [name if seconds is None else [name, seconds] for name, seconds in cores[0]]
        lines.append(f"  {_as_json(instance)}: {_as_json([*selector.presolvers, *selector.steps, *slots])}")
    return "{\n" + ",\n".join(lines) + "\n}\n"
