"""Where a selector loses, and where its gain comes from. All figures are shares of the run's own average."""

import pandas as pd

from asel.analysis._findings import Findings
from asel.study import row_weights

_STAGES = ("presolver", "features", "pick", "other slot", "nothing")


def _weighed_rows(found: Findings, model: str, average: str) -> pd.DataFrame:
    """The model's predictions, with what each loses to the virtual best and gains over the single best."""
    rows = found.predictions[found.predictions["model"] == model]
    losses, metric = found.losses, found.losses.facts.metric
    ends = losses.ends.reindex(rows["instance_id"]).set_axis(rows.index)
    best = found.ends[found.ends["model"] == "vbs"].groupby("instance_id")["algorithm"].first()
    weights = losses.sign * row_weights(rows, average)
    return rows.assign(
        best=rows["instance_id"].map(best),
        best_value=ends["vbs"],
        lost=weights * (rows[metric] - ends["vbs"]),
        gained=weights * (ends["sbs"] - rows[metric]),
    )


def costliest_instances(found: Findings, model: str, average: str, most: int = 10) -> pd.DataFrame:
    rows, metric = _weighed_rows(found, model, average), found.losses.facts.metric
    by_instance = rows.sort_values("lost", ascending=False, kind="stable").groupby("instance_id", sort=False)
    table = by_instance.agg(
        picked=("algorithm", "first"),
        value=(metric, "mean"),
        best=("best", "first"),
        best_value=("best_value", "first"),
        share_of_loss=("lost", "sum"),
    )
    table = table[table["share_of_loss"] > 0].nlargest(most, "share_of_loss")
    table["share_of_loss"] /= rows["lost"].clip(lower=0).sum()
    return table.rename(columns={"value": metric, "best_value": f"its_{metric}"}).reset_index()


def costliest_confusions(found: Findings, model: str, average: str, most: int = 10) -> pd.DataFrame:
    """Picked against best algorithm. Where the two are one, the loss is the time of features or presolvers."""
    rows = _weighed_rows(found, model, average)
    table = (
        rows[rows["lost"] > 0]
        .groupby(["algorithm", "best"])
        .agg(instances=("instance_id", "nunique"), share_of_loss=("lost", "sum"))
    )
    table["share_of_loss"] /= table["share_of_loss"].sum()
    return table.nlargest(most, "share_of_loss").rename_axis(["picked", "best"]).reset_index()


def gain_by_stage(found: Findings, model: str, average: str) -> pd.DataFrame | None:
    """None for a folder that did not record what solved each instance, and for a scenario without a gap."""
    rows = _weighed_rows(found, model, average)
    gap = (rows["lost"] + rows["gained"]).sum()
    if "solved_by" not in rows or rows["solved_by"].isna().any() or not gap > 0:
        return None
    by_stage = rows.groupby("solved_by")
    times_tested = len(rows) / rows["instance_id"].nunique()
    counts = (by_stage.size() / times_tested).round().astype(int)
    table = pd.DataFrame({"instances": counts, "gap_closed": by_stage["gained"].sum() / gap})
    return table.reindex([stage for stage in _STAGES if stage in table.index]).reset_index()
