"""Figures of a scenario, before any selector."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.stats import rankdata

from asel.common import (
    DEFAULT_ENCODING,
    Groups,
    Names,
    Settings,
)
from asel.plots._style import GREY, axes_for, legend_below, styled, wrapped
from asel.selectors import check_features
from asel.study import ScenarioLike, experiment_from

_NAMED_ALGORITHMS = 9


@styled
def correlation(
    scenario: ScenarioLike,
    *,
    ax: Axes | None = None,
    measure: str | None = None,
    steps: Names = None,
    all_features: bool = False,
    impute: str | None = None,
    weights: bool = False,
    repeated_runs: str = "skip",
    seed: int = 0,
    cutoff: float | None = None,
    groups: Groups = None,
    algorithms: Names = None,
    drop_unsolved: bool = False,
    encoding: str = DEFAULT_ENCODING,
    without: Names = None,
    as_llama: bool = False,
    normalize: bool = False,
) -> Axes:
    """Spearman's correlation between the algorithms' performances, with those that are alike side by side.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        ax: The axes to draw on. Default: a new figure.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize.
    """
    task = experiment_from(scenario, Settings.among(locals())).task
    matrix = pd.DataFrame(task.free_outcome.performance).corr("spearman").to_numpy()
    order = leaves_list(linkage(np.nan_to_num(matrix), "average")) if len(matrix) > 1 else [0]
    names = [wrapped(task.algorithms[each], 60) for each in order]
    size = 1.5 + 0.16 * len(names) + 0.06 * max(map(len, names))
    ax = axes_for(ax, size, size + 0.8)
    image = ax.imshow(matrix[np.ix_(order, order)], cmap="RdBu", vmin=-1, vmax=1)
    ax.set_xticks(range(len(names)), names, rotation=90, parse_math=False)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.figure.colorbar(image, ax=ax, label="Rank correlation", shrink=0.7)
    return ax


@styled
def instance_map(
    scenario: ScenarioLike,
    *,
    ax: Axes | None = None,
    measure: str | None = None,
    steps: Names = None,
    all_features: bool = False,
    impute: str | None = None,
    weights: bool = False,
    repeated_runs: str = "skip",
    seed: int = 0,
    cutoff: float | None = None,
    groups: Groups = None,
    algorithms: Names = None,
    drop_unsolved: bool = False,
    encoding: str = DEFAULT_ENCODING,
    without: Names = None,
    as_llama: bool = False,
    normalize: bool = False,
) -> Axes:
    """The instances on the first two principal components of their ranked features, coloured by best algorithm.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        ax: The axes to draw on. Default: a new figure.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize.
    """
    task = experiment_from(scenario, Settings.among(locals())).task
    check_features(task)
    ranked = rankdata(task.features, axis=0) / len(task.instances)
    vectors, lengths, _ = np.linalg.svd(ranked - ranked.mean(axis=0), full_matrices=False)
    # With one feature there is no second component.
    points = np.column_stack([vectors * lengths, np.zeros(len(ranked))])[:, :2]
    shares = np.append(lengths**2, 0) / (lengths**2).sum()
    free = task.with_steps(())
    best = pd.Series(np.array(task.algorithms, dtype=object)[free.labels])
    is_solved = free.success.any(axis=1)
    leaders = best[is_solved].value_counts().index[:_NAMED_ALGORITHMS]
    ax = axes_for(ax, 3.8 + 0.1 * len(leaders), width=5)
    colours = [each for position, each in enumerate(matplotlib.color_sequences["tab10"]) if position != 7]
    sets = [
        (wrapped(name, 26), is_solved & (best == name), colour)
        for name, colour in zip(leaders, colours, strict=False)
    ]
    sets += [("other algorithms", is_solved & ~best.isin(leaders), GREY), ("unsolved", ~is_solved, "#d5d8dc")]
    for name, rows, colour in sets:
        if rows.any():
            ax.scatter(
                points[rows, 0],
                points[rows, 1],
                s=12,
                color=colour,
                linewidths=0,
                alpha=0.8,
                label=f" {name} ({rows.sum()})",
            )
    ax.set(xlabel=f"First component ({shares[0]:.0%})", ylabel=f"Second component ({shares[1]:.0%})")
    legend_below(ax, columns=2)
    return ax
