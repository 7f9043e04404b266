"""The `cv_results_` of scikit-learn's searches, in which a higher score is always better."""

from dataclasses import replace

from asel.common import InputError, Option, listing
from asel.importance.trials._trials import Choices, Trials, marked_trials
from asel.importing import Sheet

_PREFIX = "param_"


def _with_nones(sheet: Sheet) -> Sheet:
    """An empty cell is either None or a parameter that was not in that grid. The column `params` says which."""
    listed = sheet.find(["params"])
    if listed is None:
        return sheet
    cells = sheet.cells.copy()
    for column in [name for name in sheet.columns if name.lower().startswith(_PREFIX)]:
        is_none = cells[listed].str.contains(f"'{column[len(_PREFIX) :]}': None", regex=False)
        cells.loc[is_none, column] = "None"
    return replace(sheet, cells=cells)


def _without_resource(sheet: Sheet) -> Sheet:
    """A halving search may spend a parameter, such as the number of trees. Then that is its budget."""
    budget = sheet.find(["n_resources"])
    if budget is None:
        return sheet
    parameters = [name for name in sheet.columns if name.lower().startswith(_PREFIX)]
    return sheet.without(name for name in parameters if sheet.parsed(name).equals(sheet.parsed(budget)))


def from_sheet(sheet: Sheet, choices: Choices) -> Trials | None:
    scores = [name for name in sheet.columns if name.lower().startswith("mean_test_")]
    if not scores or not any(name.lower().startswith(_PREFIX) for name in sheet.columns):
        return None
    if len(scores) > 1 and not choices.loss:
        raise InputError(
            f"{sheet.source} has several scores. Name one of {listing(scores)} with {Option('loss')}."
        )
    loss = sheet.column(choices.loss) if choices.loss else scores[0]
    if choices.maximize is None and loss.lower().startswith(("mean_test_", "mean_train_", "split", "rank_")):
        choices = replace(choices, maximize=not loss.lower().startswith("rank_"))
    return marked_trials(_with_nones(_without_resource(sheet)), _PREFIX, loss, choices)
