"""The functions that hand a task or picks to R."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from asel.common import (
    InputError,
    PathLike,
    TaskOptions,
    as_in_2014,
    check_replaceable,
    public,
    replacing,
    require,
    unknown,
)
from asel.learners import INSTALL_RPY2
from asel.llama import llama_data_bytes, llama_model_bytes
from asel.study._results import Results
from asel.study._sources import ScenarioLike, experiment_from

# The text "asel" after its length, as R serialises it. Both kinds of export hold it, and are not compressed.
_MARK = b"\x00\x00\x00\x04asel"


def check_export(path: Path) -> None:
    check_replaceable(path, _MARK, "an export")


def _serialised(
    source: ScenarioLike | Results, model: str | None, described: bool, options: Mapping[str, Any]
) -> bytes:
    if not isinstance(source, Results):
        if model is not None:
            raise InputError("A model's picks come from results: pass what asel.benchmark returned.")
        return llama_data_bytes(experiment_from(source, as_in_2014(options))[0], described)
    labels = source.predictions["model"].unique().tolist()
    if model not in labels and (model is not None or len(labels) != 1):
        raise unknown("model", model, labels)
    predictions = source.predictions[source.predictions["model"] == (model or labels[0])]
    if predictions["scenario"].nunique() > 1:
        raise InputError("A LLAMA model belongs to one scenario, and these results have several.")
    scenario = source.record["scenarios"][predictions["scenario"].iloc[0]]
    return llama_model_bytes(predictions, scenario["algorithms"], plain_names=not scenario["from_r"])


@public
def write_llama(
    source: ScenarioLike | Results,
    path: PathLike,
    *,
    model: str | None = None,
    algorithm_features: bool = False,
    **options: Unpack[TaskOptions],
) -> None:
    """Write a task or a model's picks for LLAMA.

    Args:
        source: A scenario, whose task becomes a `llama.data`, or `Results`, for a `llama.model`.
        path: The .rds file to write.
        model: Which model of the results.
        algorithm_features: Include them, in LLAMA's form with a row per instance and algorithm.
    """
    check_export(Path(path))
    content = _serialised(source, model, algorithm_features, options)
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(content)


@public
def to_llama(
    source: ScenarioLike | Results,
    *,
    model: str | None = None,
    algorithm_features: bool = False,
    **options: Unpack[TaskOptions],
) -> Any:
    """What `write_llama` writes, as an object of rpy2 in this process.

    Args:
        source: A scenario, whose task becomes a `llama.data`, or `Results`, for a `llama.model`.
        model: Which model of the results.
        algorithm_features: Include them, in LLAMA's form with a row per instance and algorithm.
    """
    content = _serialised(source, model, algorithm_features, options)
    r = require("rpy2.robjects", INSTALL_RPY2)
    return r.baseenv["unserialize"](r.vectors.ByteVector(content))
