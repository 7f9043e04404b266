"""All that asel knows about run folders of formats 1 and 2. They are upgraded as they are read."""

from itertools import product

import pandas as pd

from asel.common import Groups, InputError, warn
from asel.models import name_hash
from asel.runtime import Json, pick_as_json
from asel.study._predictions import PREDICTION_COLUMNS
from asel.study._results import Results
from asel.task import group_names

# Format 2 named each hash of a model in words.
_PARAMETERS = "the parameters"
_PICKS_ON = "the picks on "
_DEFAULTS = "the defaults"
# In place of a hash.
_SCORED = "scored picks"
_BASELINES = ("vbs", "sbs-count", "sbs-par10", "sbs-successes", "sbs-mean")
_SEARCH_OPTIONS = ("model", "inner_folds", "sampler", "space")
# In a schedule's JSON, a slot is a list and a step is text.
_STEP_IN_SCHEDULE = r'(?:^\[\[|\], )"'


def _from_format_1(stored: Json) -> Json:
    """A model was one hash then. For asel's own models it is that of the name, which gives the baselines away."""
    models, roles = {}, {}
    for label, digest in stored["models"].items():
        models[label] = {"definition": {_PARAMETERS: digest}, "inputs": {}}
        label_is_telling = digest in (name_hash(label), _SCORED)
        for name in _BASELINES:
            if digest == name_hash(name) or (label_is_telling and label.lower() == name):
                roles[label] = name.partition("-")[0]
    return {**stored, "format": 2, "models": models, "roles": roles}


def _model_from_format_2(model: Json, name: str) -> Json:
    """Code and objects were hashed by another recipe. Only the hashes of names and of picks still mean the same."""
    definition = dict(model["definition"])
    parameters = definition.pop(_PARAMETERS, None)
    if parameters == _SCORED:
        return {"picks": {key.removeprefix(_PICKS_ON): digest for key, digest in definition.items()}}
    if parameters != name_hash(name):
        return {"is_comparable": False}
    is_only_a_name = not definition and model["inputs"].keys() <= {_DEFAULTS}
    return {"name_hash": parameters, "is_comparable": is_only_a_name}


def _from_format_2(stored: Json) -> Json:
    study = dict(stored.get("study", {}))
    study["test"] = next(reversed((study.get("test") or {}).values()), None)
    study["suites"] = list(study.get("suites", ()))

    models = {}
    for label, model in stored["models"].items():
        name = study.get("models", {}).get(label, label)
        models[label] = _model_from_format_2(model, name)

    # The settings also held the options of a search or of a comparison with LLAMA.
    settings = {**stored["settings"]}
    settings.pop("scenario", None)
    search = {name: settings.pop(name) for name in _SEARCH_OPTIONS if name in settings}
    compared = settings.pop("models", [])
    raw_names = settings.pop("raw_names", False)
    return {
        **stored,
        "format": 3,
        "settings": settings,
        "raw_names": raw_names,
        "search": search or None,
        "compared": compared,
        "models": models,
        "study": study,
        "study_file": stored.get("study_file") or None,
        # These measured a model that could run several algorithms against a virtual best with free features.
        "earlier_mcp": list(product(stored["scenarios"], stored["models"])),
    }


def upgraded_record(stored: Json) -> Json:
    """The content of run.json in the newest format."""
    if stored["format"] == 1:
        stored = _from_format_1(stored)
    if stored["format"] == 2:
        stored = _from_format_2(stored)
    return stored


def _groups_of_format_1(ends: pd.DataFrame, groups: Groups) -> pd.Series:
    """By instance, for one scenario. Format 1 recorded only where the groups came from."""
    assert groups is not None
    instances = ends["instance_id"].unique()
    try:
        return pd.Series(group_names(groups, list(instances)), instances)
    except InputError as error:
        warn(f"Instances that always shared a fold stand in for the groups, which were not stored. {error}")
    folds = ends.groupby("instance_id")[["repetition", "fold"]]
    return folds.apply(lambda rows: str(rows.to_numpy().tolist()))


def upgrade_tables(results: Results) -> None:
    """Add the columns that format 1 lacked. After a stopped run, its tables can lie beside a newer record."""
    ends, groups = results.baselines, results.record.settings.groups
    for table in (results.predictions, ends):
        if "schedule" not in table:
            schedules = table["algorithm"].map(pick_as_json).astype(object)
            table.insert(len(PREDICTION_COLUMNS), "schedule", schedules)

    if groups is None or "group" in ends or ends.empty:
        return
    known = pd.concat({name: _groups_of_format_1(rows, groups) for name, rows in ends.groupby("scenario")})
    for table in (results.predictions, ends):
        instances = pd.MultiIndex.from_frame(table[["scenario", "instance_id"]])
        table["group"] = known.reindex(instances).to_numpy()


def check_one_mcp(results: Results) -> None:
    """Refuse results in which a model's stored mcp includes the cost of its features."""
    predictions = results.predictions
    for scenario, model in results.record.earlier_mcp:
        rows = predictions[(predictions["scenario"] == scenario) & (predictions["model"] == model)]
        is_pick = (rows["presolvers"] == "[]") & (rows["schedule"] == rows["algorithm"].map(pick_as_json))
        pays = (rows["steps"] != "[]") | rows["schedule"].str.contains(_STEP_IN_SCHEDULE)
        if (pays & ~is_pick).any() and results.record.scenarios[scenario].is_runtime:
            raise InputError(
                f"The stored mcp of {model} on {scenario} includes the cost of its features, and a single pick's "
                "does not, so they cannot be compared. Run it again, or score its predictions.csv with `asel score`."
            )
