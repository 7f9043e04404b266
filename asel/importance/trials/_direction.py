"""Whether a table's loss is to be high or low."""

import re

from asel.common import InputError, Option

HIGHER_IS_BETTER = {"accuracy", "acc", "score", "auc", "f1", "r2", "precision", "recall", "reward", "bleu"}
LOWER_IS_BETTER = {"loss", "error", "err", "rmse", "mse", "mae", "logloss", "perplexity", "runtime"}
_COSTS = {"cost", "par10", "regret", "time", "duration", "seconds", "latency"}
# As in neg_log_loss or error_reduction.
_REVERSING = {
    "neg",
    "negative",
    "negated",
    "minus",
    "inv",
    "inverse",
    "reduction",
    "saving",
    "savings",
    "gain",
    "per",
}


def words_of(column: str) -> set[str]:
    """Of a name such as val/loss, val_loss or valLoss."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)
    return set(re.split(r"[\W_]+", spaced.lower()))


def is_maximized(source: str, column: str, given: bool | None) -> bool:
    """What the user said, or else the column's name. A guess would rank the worst trials, so there is none."""
    if given is not None:
        return given
    # AMLTK writes "metric:accuracy [0.0, 1.0] (maximize)".
    if recorded := re.search(r"\((max|min)imize\)$", column.lower()):
        return recorded[1] == "max"
    words = words_of(column)
    is_reversed = column.startswith(("-", "1-", "1/")) or bool(words & (_REVERSING | HIGHER_IS_BETTER))
    if words & (LOWER_IS_BETTER | _COSTS) and not is_reversed:
        return False
    raise InputError(
        f"{source} does not record whether a higher or a lower {column} is better. "
        f"Give {Option('maximize', True)} or {Option('minimize', True)}."
    )
