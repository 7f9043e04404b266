"""`asel.table`: a paper's main table."""

import html
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from asel.analysis._bounded import BOUNDS_NOTE
from asel.analysis._compare import across_scenarios, within_scenario
from asel.analysis._evidence import BETTER
from asel.analysis._labels import short_labels
from asel.analysis._losses import Losses
from asel.analysis._sources import merged_losses, named_results
from asel.common import InputError, check_integer, laid_out, latex_escaped, markdown_escaped, table_text, warn
from asel.study import ResultsLike, gap_closed

BEST, TIED = "best", "tied"
_NOTE = (
    "Bold: the best. †: not significantly worse than it (paired permutation tests, with Holm's correction), "
    "or too little data to test."
)


@dataclass(frozen=True, eq=False, repr=False)
class MainTable:
    """Scenarios by models, and then the rows mean and rank.

    `spread` is the standard deviation over seeds. `marks` says "best", "tied" for not significantly worse, or nothing.
    If a scenario is partial, `low` and `high` have the bounds of every value, and a value that is not known is NaN.
    """

    metric: str
    values: pd.DataFrame
    spread: pd.DataFrame
    marks: pd.DataFrame
    low: pd.DataFrame | None = None
    high: pd.DataFrame | None = None

    @property
    def _note(self) -> str:
        return _NOTE if self.low is None else f"{_NOTE} {BOUNDS_NOTE}"

    def _bounds(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        if self.low is None or self.high is None:
            return self.values, self.values
        return self.low, self.high

    def _plain_values(self) -> pd.DataFrame:
        """With two columns for each model if there are bounds."""
        if self.low is None:
            return self.values
        low, high = self._bounds()
        columns: dict[str, pd.Series] = {}
        for model in self.values:
            columns |= {f"{model} par10_low": low[model], f"{model} par10_high": high[model]}
        return pd.DataFrame(columns)

    def in_order(self, models: pd.Index) -> "MainTable":
        """The table with these columns."""
        frames = {name: each for name, each in vars(self).items() if isinstance(each, pd.DataFrame)}
        return replace(self, **{name: each[models] for name, each in frames.items()})

    def _cell(self, row: int, column: int) -> tuple[str, str]:
        low, high = self._bounds()
        value, spread = low.iat[row, column], self.spread.iat[row, column]
        if np.isnan(value):
            return "", ""
        largest = high.iloc[row].abs().max()
        decimals = 2 if row == len(self.values) - 1 else 3
        if self.metric not in ("gap_closed", "success") and row < len(self.values) - 1 and largest > 0:
            decimals = max(0, 3 - math.floor(math.log10(largest)))
        if value != high.iat[row, column]:
            return f"{value:.{decimals}f} to {high.iat[row, column]:.{decimals}f}", ""
        return f"{value:z.{decimals}f}", f"{spread:.{decimals}f}" if spread > 0 else ""

    def cells(self, escape: Callable[[str], str], bold: str, dagger: str, plus_minus: str) -> pd.DataFrame:
        """As text. The three templates each take one value."""
        rows = []
        for row, scenario in enumerate(self.values.index):
            cells = [escape(scenario)]
            for column, mark in enumerate(self.marks.iloc[row]):
                value, spread = self._cell(row, column)
                value = {BEST: bold, TIED: dagger}.get(mark, "{}").format(value)
                cells.append(value + (plus_minus.format(spread) if spread else ""))
            rows.append(cells)
        return pd.DataFrame(rows, columns=["scenario", *map(escape, self.values.columns)], dtype=object)

    def to_latex(self) -> str:
        """A tabular that needs the package booktabs."""
        cells = self.cells(latex_escaped, r"\textbf{{{}}}", r"{}$^\dagger$", r"{{\scriptsize$\,\pm${}}}")
        head, *body = (
            " & ".join(row).replace("& -", "& $-$") + r" \\" for row in (cells.columns, *cells.to_numpy())
        )
        lines = [
            rf"\begin{{tabular}}{{l{'r' * self.values.shape[1]}}}",
            r"\toprule",
            head,
            r"\midrule",
            *body[:-2],
        ]
        lines += [r"\midrule", *body[-2:], r"\bottomrule", r"\end{tabular}"]
        return "\n".join([f"% {self.metric}. {self._note.replace('†', 'Dagger')}", *lines]) + "\n"

    def text(self, style: str = "table", raw_names: bool = False) -> str:
        """In one of the formats of the command line. CSV and JSON hold the values alone."""
        if style == "latex":
            return self.to_latex()
        if style in ("csv", "json"):
            return table_text(
                self._plain_values().reset_index(names="scenario", allow_duplicates=True), style, raw_names
            )
        is_markdown = style == "markdown"
        cells = self.cells(
            markdown_escaped if is_markdown else str, "**{}**" if is_markdown else "*{}", "{}†", " ±{}"
        )
        shown = [([name, *column], position > 0) for position, (name, column) in enumerate(cells.items())]
        return (
            laid_out(shown, style, is_escaped=True)
            + "\n"
            + (self._note if is_markdown else self._note.replace("Bold", "*"))
            + "\n"
        )

    def _repr_html_(self) -> str:
        cells = self.cells(html.escape, "<b>{}</b>", "{}†", " <small>±{}</small>")
        return f"{cells.to_html(index=False, escape=False)}<p>{self._note}</p>"

    def __repr__(self) -> str:
        return self.text()


def _is_least(figures: pd.Series) -> np.ndarray:
    return np.isclose(figures, figures.min(), rtol=1e-12, atol=0)


def _is_least_known(low: pd.Series, high: pd.Series) -> bool:
    """Whether the model with the least upper bound is the best, however the unknown runs would end."""
    if low.equals(high):
        return True
    return bool(high.notna().any() and (low.drop(high.idxmin()) >= high.min()).all())


def _marks(pairs: pd.DataFrame, figures: pd.Series) -> pd.Series:
    """`figures` has lower as better, and `pairs` tests the best against the others."""
    marks = pd.Series("", figures.index, dtype=object)
    marks[pairs.loc[pairs["verdict"] != BETTER, "other"]] = TIED
    marks[_is_least(figures)] = BEST
    return marks


def _scenario_marks(losses: Losses, seed: int) -> pd.Series:
    names = [name for name in losses.models if losses.roles.get(name) != "vbs"]
    low, high = (each.sign * each.means(each.models[names]) for each in (losses.at_best, losses.at_worst))
    if len(names) < 2:
        return pd.Series("", names, dtype=object)
    marks = _marks(within_scenario(losses, high.idxmin(), seed).pairs, high)
    return marks if _is_least_known(low, high) else marks.replace(BEST, TIED)


def _figures(losses: Losses, as_gap: bool) -> tuple[pd.Series, pd.Series]:
    means, spread = losses.means(losses.models), pd.Series(losses.spread, dtype=float)
    if not as_gap:
        return means, spread
    vbs, sbs = losses.means(losses.ends)[["vbs", "sbs"]]
    return means.map(lambda mean: gap_closed(mean, sbs, vbs)), spread / (abs(sbs - vbs) or np.nan)


def _rank_row(by_scenario: dict[str, Losses], models: pd.Index, seed: int) -> tuple[pd.Series, pd.Series]:
    """The mean ranks and their marks, from the tests of all pairs that `compare` and the diagram of ranks show."""
    unranked = pd.Series(dtype=float), pd.Series(dtype=object)
    try:
        comparison = across_scenarios(by_scenario, seed=seed)
    except InputError:
        return unranked
    # A lone model is set against the single best, which has no column.
    if not comparison.models["model"].isin(models).all():
        return unranked
    ranks = comparison.models.set_index("model")["mean_rank"]
    pairs = comparison.pairs
    return ranks, _marks(pairs[pairs["model"] == ranks.index[0]], ranks)


def _mean_marks(means: pd.Series, signs: set[int]) -> pd.Series:
    """No mean is the best where scenarios differ in their direction."""
    if len(signs) > 1:
        return pd.Series(dtype=object)
    return pd.Series(BEST, means.index[_is_least(min(signs) * means)], dtype=object)


def _mean_row(rows: list[pd.Series]) -> pd.Series:
    """A model that lacks a scenario has no mean. A scenario without a gap counts for none."""
    return pd.DataFrame(rows).dropna(how="all").mean(skipna=False)


def _check_all_have_par10(by_scenario: dict[str, Losses]) -> None:
    for name, losses in by_scenario.items():
        if losses.facts.metric != "par10":
            raise InputError(f"{name} has no PAR10, so it cannot share a table with a partial scenario.")


def main_table(by_scenario: dict[str, Losses], metric: str, seed: int = 0) -> MainTable:
    """With a partial scenario there is no gap closed, so the table has PAR10."""
    is_partial = any(losses.is_partial for losses in by_scenario.values())
    if is_partial:
        _check_all_have_par10(by_scenario)
        metric = "par10"
    figures = [_figures(losses.at_worst, metric == "gap_closed") for losses in by_scenario.values()]
    highs = [means for means, _ in figures]
    lows = [_figures(losses.at_best, metric == "gap_closed")[0] for losses in by_scenario.values()]
    models = pd.DataFrame(highs).columns
    low_mean, high_mean = _mean_row(lows), _mean_row(highs)
    marks = [_scenario_marks(losses, seed) for losses in by_scenario.values()]
    rank, rank_marks = _rank_row(by_scenario, models, seed)
    signs = {-1 if metric == "gap_closed" else losses.sign for losses in by_scenario.values()}
    mean_marks = _mean_marks(high_mean.loc[rank.index], signs)
    if not _is_least_known(low_mean.loc[rank.index], high_mean.loc[rank.index]):
        mean_marks = pd.Series(dtype=object)

    def stacked(rows: list[pd.Series]) -> pd.DataFrame:
        table = pd.DataFrame([row.reindex(models) for row in rows]).set_axis([*by_scenario, "mean", "rank"])
        return table.rename(columns=short_labels(models))

    no_spread = pd.Series(dtype=float)
    low, high = stacked([*lows, low_mean, rank]), stacked([*highs, high_mean, rank])
    return MainTable(
        metric,
        values=low.where(low == high),
        low=low if is_partial else None,
        high=high if is_partial else None,
        spread=stacked([*(spread for _, spread in figures), no_spread, no_spread]),
        marks=stacked([*marks, mean_marks, rank_marks]).astype(object).fillna(""),
    )


def table(*results: ResultsLike, metric: str = "gap_closed", seed: int = 0) -> MainTable:
    """Scenarios by models, with the mean and the mean rank. The virtual best is shown, but not ranked.

    Args:
        results: What `benchmark`, `score` or `tune` returned, or the folders that they wrote.
        metric: gap_closed, success, mcp, performance, or PAR with any factor, such as par2. With a partial
            scenario, the table has the bounds of PAR10.
        seed: The seed of the tests.

    Returns:
        A table with the DataFrames `values`, `spread` and `marks`, and with `to_latex()`.

    Example:
        >>> results = asel.benchmark("sparse-solvers", ["sbs-cv", "py.regr.lm"])
        >>> asel.table(results).values.loc["rank"].tolist()
        [2.0, 1.0]
    """
    check_integer("seed", seed, 0)
    named = named_results(results)
    for each in named.values():
        for error in each.table["error"].dropna():
            warn(f"Not in the table, since it failed: {error}")
    return main_table(merged_losses(named, metric), metric.lower(), seed)
