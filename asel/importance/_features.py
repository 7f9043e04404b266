"""Which features mark where an algorithm wins, or where a selector goes wrong."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from asel.common import (
    DEFAULT_ENCODING,
    Execution,
    Groups,
    InputError,
    Names,
    Option,
    Scheduler,
    Settings,
    SplitLike,
    check_integer,
    listing,
    warn,
)
from asel.importance._complete import complete_experiment
from asel.importance._ped_anova import FEWEST_TOP, best_fraction
from asel.jobs import executor
from asel.models import ModelLike, label_of, resolve
from asel.selectors import SingleBest
from asel.study import ScenarioLike, checked, cross_validate
from asel.task import Experiment, judged_losses

# Five bins by rank, since features are heavy-tailed and tied, and one for missing values.
_BINS = 6
_MISSING = _BINS - 1


def _gains(experiment: Experiment) -> dict[str, np.ndarray]:
    task = experiment.task
    losses = task.objective.judged(task.free_outcome)
    single_best = SingleBest().hindsight(experiment)[0, 0]
    gains = losses[:, [single_best]] - losses
    return {name: gains[:, column] for column, name in enumerate(task.algorithms) if column != single_best}


def _regret(experiment: Experiment, model: ModelLike, execution: Execution) -> np.ndarray:
    task, label = experiment.task, label_of(model)
    with executor(execution) as run:
        (evaluation,) = cross_validate(
            [(experiment, {label: checked(resolve(model), label, task)})], [task.seed], run
        )
    total, tested = np.zeros((2, len(task.instances)))
    for split, decision in zip(experiment.splits, evaluation.of_seed(task.seed), strict=True):
        # Each algorithm as the pick, after the model's own presolvers and steps.
        picks = np.indices((len(task.algorithms), len(split.test), 1))[0]
        others = [replace(decision, ranking=pick, schedules=None) for pick in picks]
        attainable = np.min([judged_losses(task, split.test, other) for other in others], axis=0)
        total[split.test] += judged_losses(task, split.test, decision) - attainable
        tested[split.test] += 1
    if not tested.all():
        raise InputError("Every instance must be in a test fold, and these splits leave some out.")
    return total / tested


def _top_sets(
    experiment: Experiment, model: ModelLike, top: float, execution: Execution
) -> dict[str, np.ndarray]:
    if not 0 < top < 1:
        raise InputError(f"top must be between 0 and 1; got {top}.")
    task = experiment.task
    if not task.columns:
        raise InputError(f"{task.name} has no feature that varies in the steps {list(task.steps)}.")
    gains = _gains(experiment) if model is None else {label_of(model): _regret(experiment, model, execution)}
    sets = {name: (gain >= -best_fraction(-gain, top)) & (gain > 0) for name, gain in gains.items()}
    usable = {name: members for name, members in sets.items() if FEWEST_TOP <= members.sum() < len(members)}
    if not usable:
        what = "No algorithm beats the single best" if model is None else "The model does not go wrong"
        raise InputError(
            f"{what} on at least {FEWEST_TOP} instances of the top {top:.0%}. Try a larger {Option('top')}."
        )
    if rare := sets.keys() - usable.keys():
        warn(f"Left out, with fewer than {FEWEST_TOP} wins over the single best: {listing(sorted(rare))}.")
    return usable


def _binned(raw: np.ndarray) -> np.ndarray:
    quantiles = (rankdata(raw, axis=0, nan_policy="omit") - 0.5) / np.maximum((~np.isnan(raw)).sum(axis=0), 1)
    return np.where(np.isnan(raw), _MISSING, quantiles * _MISSING).astype(int)


class _Divergence:
    """Each feature's divergence between a top set and all instances, less what noise would give."""

    def __init__(self, bins: np.ndarray) -> None:
        self.indicators = (bins[:, :, None] == np.arange(_BINS)).reshape(len(bins), -1).astype(np.float32)
        self.overall = self.indicators.mean(axis=0, dtype=float).reshape(-1, _BINS)
        self.freedom = (self.overall > 0).sum(axis=1) - 1

    def shares(self, tops: np.ndarray) -> np.ndarray:
        counts = (tops.astype(np.float32) @ self.indicators).astype(float)
        return (counts / tops.sum(axis=1, keepdims=True)).reshape(len(tops), -1, _BINS)

    def __call__(self, tops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The excess divergence, and the same in standard deviations of noise, for comparing across top sets."""
        divergence = ((self.shares(tops) - self.overall) ** 2 / np.maximum(self.overall, 1e-12)).sum(axis=2)
        count, size = tops.shape[1], tops.sum(axis=1, keepdims=True)
        noise = (count - size) / (size * (count - 1))
        excess = divergence - self.freedom * noise
        return excess, excess / (noise * np.sqrt(2 * np.maximum(self.freedom, 1)))


def _null_maxima(
    divergence: _Divergence, tops: np.ndarray, groups: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """The largest statistic over all features and top sets, with instances shuffled within their groups."""
    rng, by_group = np.random.default_rng(seed), np.argsort(groups, kind="stable")
    maxima = []
    block = max(1, min(100, 5_000_000 // tops.size))
    for start in range(0, count, block):
        orders = np.empty((min(block, count - start), len(groups)), dtype=int)
        orders[:, by_group] = np.argsort(groups + rng.random(orders.shape), axis=1)
        shuffled = tops[:, orders].reshape(-1, len(groups))
        maxima.append(divergence(shuffled)[1].reshape(len(tops), len(orders), -1).max(axis=(0, 2)))
    return np.concatenate(maxima)


def _direction(values: np.ndarray, bins: np.ndarray, surplus: np.ndarray) -> tuple[str, str]:
    """Where the top set lies: in a word, and as the range of its most crowded bin."""
    peak = int(surplus.argmax())
    if peak == _MISSING:
        return "missing", "missing"
    occupied = np.unique(bins[bins != _MISSING])
    low, high = occupied[0], occupied[-1]
    if peak in (low, high) and min(surplus[low], surplus[high]) > surplus[peak] / 2 and len(occupied) > 2:
        word = "extremes"
    elif len(occupied) == 1:
        word = "present"
    else:
        lean = (
            surplus[occupied]
            @ np.linspace(-1, 1, len(occupied))
            / max(np.abs(surplus[occupied]).sum(), 1e-12)
        )
        word = "high" if lean > 0.25 or peak == high else "low" if lean < -0.25 or peak == low else "middle"
    inside = values[bins == peak]
    return word, f"{inside.min():.4g} to {inside.max():.4g}"


def feature_importance(
    scenario: ScenarioLike,
    model: ModelLike = None,
    *,
    top: float = 0.1,
    permutations: int = 999,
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
    split: SplitLike = None,
    jobs: int = 1,
    scheduler: Scheduler = None,
    timeout: float | None = None,
) -> pd.DataFrame:
    """For each algorithm, the features of the instances where it gains most over the single best.

    With the option `groups`, instances are permuted only within their family.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        model: If given, the features of the instances where its out-of-fold regret is highest.
        top: The share of the instances that counts as the most.
        permutations: How many are drawn for the p-values, which are corrected for all rows of the table.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize, split, jobs, scheduler, timeout.

    Returns:
        A row per algorithm and feature.

    Example:
        >>> table = asel.feature_importance("sparse-solvers", permutations=99)
    """
    check_integer("permutations", permutations, 19, 10**6)
    execution = Execution.among(locals())
    experiment = complete_experiment(scenario, Settings.among(locals()))
    task = experiment.task
    usable = _top_sets(experiment, model, top, execution)
    raw, tops = task.raw_features, np.array(list(usable.values()))
    bins = _binned(raw)
    divergence = _Divergence(bins)
    (excess, statistics), surplus = divergence(tops), divergence.shares(tops) - divergence.overall
    families = task.groups if groups is not None else np.zeros(len(raw), dtype=int)
    maxima = _null_maxima(divergence, tops, families, permutations, task.seed)
    rows = [
        (
            name,
            feature,
            tops[row].mean() ** 2 * max(0.0, excess[row, column]),
            (1 + np.sum(maxima >= statistics[row, column] - 1e-9)) / (1 + permutations),
            *_direction(raw[:, column], bins[:, column], surplus[row, column]),
            int(tops[row].sum()),
        )
        for row, name in enumerate(usable)
        for column, feature in sorted(enumerate(task.feature_names), key=lambda pair: -excess[row, pair[0]])
    ]
    subject = "algorithm" if model is None else "model"
    table = pd.DataFrame(
        rows, columns=[subject, "feature", "importance", "p_value", "direction", "peak", "instances"]
    )
    return table.assign(p_is_bound=table["p_value"] == 1 / (1 + permutations))


def _bin_name(values: np.ndarray) -> str:
    return "missing" if np.isnan(values[0]) else f"{values.min():.3g} to {values.max():.3g}"


def feature_densities(
    scenario: ScenarioLike,
    model: ModelLike = None,
    *,
    top: float = 0.1,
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
    split: SplitLike = None,
    jobs: int = 1,
    scheduler: Scheduler = None,
    timeout: float | None = None,
) -> pd.DataFrame:
    """Where in a feature's range each algorithm wins: the distributions that `feature_importance` compares.

    Args:
        scenario: A `Scenario`, its folder, its name, or an .rds file.
        model: If given, where its out-of-fold regret is highest.
        top: The share of the instances that forms the top set.

    As for `benchmark`: measure, steps, all_features, impute, weights, repeated_runs, seed, cutoff, groups,
    algorithms, drop_unsolved, encoding, without, as_llama, normalize, split, jobs, scheduler, timeout.

    Returns:
        A row per algorithm, feature and range of values, with its share of the `top` set and of the `region`.

    Example:
        >>> densities = asel.feature_densities("sparse-solvers").query("algorithm == 'cg' and feature == 'asymmetry'")
        >>> round(float(densities["top"].sum()), 6)
        1.0
    """
    execution = Execution.among(locals())
    experiment = complete_experiment(scenario, Settings.among(locals()))
    task = experiment.task
    raw = task.raw_features
    bins, rows = _binned(raw), []
    for name, members in _top_sets(experiment, model, top, execution).items():
        for column, feature in enumerate(task.feature_names):
            for inside in (bins[:, column] == each for each in np.unique(bins[:, column])):
                rows.append(
                    (name, feature, _bin_name(raw[inside, column]), inside[members].mean(), inside.mean())
                )
    return pd.DataFrame(
        rows, columns=["algorithm" if model is None else "model", "feature", "value", "top", "region"]
    )
