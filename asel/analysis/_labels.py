"""Labels that fit in a table or a figure."""

import re
from collections import Counter
from collections.abc import Iterable

_TUNED = re.compile(r"tuned\(.*?\):(?=[\w-]+[.(:]|[\w-]+$)")


def short_labels(labels: Iterable[str]) -> dict[str, str]:
    """A tuned model loses the options of its search, unless two would then be alike."""
    short = {label: _TUNED.sub("tuned:", label) for label in labels}
    uses = Counter(short.values())
    return {label: name if uses[name] == 1 else label for label, name in short.items()}


def worded_budget(budget: str | float | None) -> str:
    """As the user gave it, or nothing for a run on the whole table."""
    if budget is None:
        return ""
    return budget if isinstance(budget, str) else f"{budget:.12g}s"
