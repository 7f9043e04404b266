from ._collect import collect as collect
from ._collect import is_recorded as is_recorded
from ._python import PythonPortfolio as PythonPortfolio
from ._solve import solve as solve
from ._summary import budget_summary as budget_summary
from ._trial import live_trial as live_trial
