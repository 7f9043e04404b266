"""Python's side of the R package. It takes and gives plain lists."""

import inspect
import json
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
from asel_rows import PerRow, Rows, as_pairs, by_id

import asel
from asel.common import unknown

T = TypeVar("T")

_FOR_IMPORT = inspect.signature(asel.import_scenario).parameters.keys() - {"out", "seed", "algorithms"}


def _column(column: dict[str, Any]) -> pd.Series:
    values = pd.Series(column["values"]).mask(pd.Series(column["gaps"], dtype=bool))
    return values.astype("category") if column["is_factor"] else values


def _labelled(labels: list[str], models: list[Any]) -> dict[str, Any]:
    """A model without a label goes by its name."""
    by_label: dict[str, Any] = {}
    for label, model in zip(labels, models, strict=True):
        shown = label or str(model)
        if by_label.setdefault(shown, model) != model:
            raise asel.InputError(f"Two models have the label {shown}.")
    return by_label


def _from_r(value: Any) -> Any:
    if isinstance(value, dict) and ".table" in value:
        return pd.DataFrame({name: _column(each) for name, each in dict(value[".table"]).items()})
    if isinstance(value, dict) and ".column" in value:
        return PerRow(_column(value[".column"]), value[".names"])
    if isinstance(value, dict) and ".values" in value:
        return _labelled(value[".names"], value[".values"])
    # R writes whole numbers as reals.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _to_r(table: pd.DataFrame) -> dict[str, Any]:
    columns = {}
    for name, column in table.items():
        is_number = pd.api.types.is_numeric_dtype(column)
        values = column.tolist() if is_number else [str(value) for value in column]
        columns[name] = {"values": values, "gaps": column.isna().tolist()}
    return {".table": columns}


def _imported(runs: pd.DataFrame, features: Any, options: dict[str, Any]) -> tuple[asel.Scenario, Rows]:
    """Takes the options that say how to read the tables out of `options`."""
    if features is None:
        raise asel.InputError("A data frame of runs needs one of features.")
    how = {name: options.pop(name) for name in _FOR_IMPORT & options.keys()}
    per_row = {name: how.pop(name) for name in list(how) if isinstance(how[name], PerRow)}
    scenario = asel.import_scenario(runs, features, **how)
    rows = Rows.of_tables({"runs": runs, "features": features}, scenario.instances, how.get("id_column"))
    # Only the import can tell which column holds the ids, so a vector takes a second one.
    for name, vector in per_row.items():
        values = by_id(name, vector, rows)
        how[name] = pd.DataFrame({"instance_id": list(values), name.removesuffix("s"): list(values.values())})
    if per_row:
        scenario = asel.import_scenario(runs, features, **how)
    return scenario, rows


def _scenario(options: dict[str, Any], llama_ids: list[str] | None) -> Any:
    """Takes the data out of `options`, and ties those that follow its rows to their ids."""
    data, features = options.pop("data"), options.pop("features")
    rows = None
    if isinstance(data, pd.DataFrame):
        data, rows = _imported(data, features, options)
    elif llama_ids:
        rows = Rows({"data": llama_ids}, sorted(set(llama_ids)))
    if isinstance(options.get("groups"), PerRow):
        groups = options["groups"]
        follows_sorted_ids = rows is None and not groups.names
        options["groups"] = (
            groups.without_gaps("groups") if follows_sorted_ids else by_id("groups", groups, rows)
        )
    if isinstance(options.get("split"), list | dict):
        options["split"] = as_pairs(options["split"], rows)
    return data


def _selector(selector: asel.FittedSelector) -> dict[str, Any]:
    presolvers = pd.DataFrame(selector.presolvers, columns=["algorithm", "seconds"])
    return {
        "python": selector,
        "description": repr(selector),
        "steps": selector.steps,
        "presolvers": _to_r(presolvers),
    }


def _predictions(selector: asel.FittedSelector, rows: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "algorithm": selector.predict(rows),
            "presolvers": json.dumps(selector.presolvers),
            "steps": json.dumps(selector.steps),
            "schedule": selector.schedule(rows).map(json.dumps),
        }
    )
    return rows.filter(["instance_id"]).join(table)


def _checked(function: Callable[..., T], *arguments: object, **options: object) -> T:
    """R hands on whatever was typed, and Python's own refusal would reach it as a traceback."""
    valid = inspect.signature(function).parameters
    for name in options.keys() - valid.keys():
        raise unknown("option", name, valid)
    return function(*arguments, **options)


def _answer(name: str, options: dict[str, Any], llama_ids: list[str] | None) -> Any:
    if name == "benchmark":
        results = _checked(asel.benchmark, _scenario(options, llama_ids), **options)
        return {"table": _to_r(results.table), "predictions": _to_r(results.predictions)}
    if name == "fit":
        return _selector(_checked(asel.fit, _scenario(options, llama_ids), **options))
    if name == "load":
        return _selector(_checked(asel.load, **options))
    if name == "save":
        return options["selector"].save(options["path"])
    if name == "predict":
        return _to_r(_predictions(**options))
    if name == "feature_importance":
        return _to_r(_checked(asel.feature_importance, _scenario(options, llama_ids), **options))
    if name == "step_importance":
        return _to_r(
            _checked(asel.step_importance, _scenario(options, llama_ids), **options).table.reset_index()
        )
    return _to_r(_checked(asel.hyperparameter_importance, **options).reset_index())


def call(name: str, options: dict[str, Any], llama_ids: list[str] | None = None) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", asel.AselWarning)
        try:
            reply["value"] = _answer(name, {key: _from_r(value) for key, value in options.items()}, llama_ids)
        except asel.AselError as error:
            reply["error"] = str(error)
    return reply | {"warnings": list(dict.fromkeys(str(warning.message) for warning in caught))}
