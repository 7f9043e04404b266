"""Finding a model's parameters by nested names, and putting a trial's values into it."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from asel.common import InputError, check_choice, listing, name_list, unknown
from asel.learners import Adapter
from asel.selectors import Cluster, Constant, Selector
from asel.task import Task
from asel.tuning._space import Params

Route = tuple[str, ...]
# A short name leaves these out at no cost, so that `cp` is a learner's before it is a combiner's.
_MAIN_PARTS = ("model", "learner")


def owners(model: Any, route: Route = ()) -> Iterator[tuple[Route, Any]]:
    """The model and every estimator within it, each with the parameters that lead to it."""
    yield route, model
    for name, value in model.get_params(deep=not isinstance(model, Selector)).items():
        if isinstance(value, BaseEstimator) and "__" not in name:
            yield from owners(value, (*route, name))
        elif isinstance(value, list | tuple) and isinstance(model, Selector):
            for position, item in enumerate(value):
                if isinstance(item, BaseEstimator):
                    yield from owners(item, (*route, name, str(position)))


def _parameters(model: Selector) -> dict[Route, Any]:
    """The owner of each parameter."""
    found: dict[Route, Any] = {}
    for route, owner in owners(model):
        names = owner.option_names() if isinstance(owner, Adapter) else owner.get_params(deep=False)
        found |= {(*route, name): owner for name in names}
    return found


def _distance(parts: Sequence[str], route: Route) -> tuple[int, int] | None:
    """How much of a route a name leaves out, or None if it does not fit."""
    remaining = iter(route[:-1])
    if route[-1] not in (parts[-1], parts[-1].replace(".", "_")) or not all(
        each in remaining for each in parts[:-1]
    ):
        return None
    return sum(each not in (*parts, *_MAIN_PARTS) for each in route[:-1]), len(route)


def nearest_routes(name: str, routes: Iterable[Route]) -> list[Route]:
    distances = {route: _distance(name.split("__"), route) for route in routes}
    least = min(filter(None, distances.values()), default=None)
    return [route for route, distance in distances.items() if least and distance == least]


def shortest_name(model: Selector, route: Route) -> str:
    routes = _parameters(model)
    plain = "__".join(each for each in route if each not in _MAIN_PARTS)
    fitting = [name for name in (route[-1], plain) if nearest_routes(name, routes) == [route]]
    return fitting[0] if fitting else "__".join(route)


def _assign(model: Selector, name: str, value: object) -> None:
    parameters = _parameters(model)
    routes = nearest_routes(name, parameters)
    if not routes:
        raise unknown("parameter to search:", name, [*(route[-1] for route in parameters), "impute"])
    if len(routes) > 1:
        raise InputError(
            f"{name} could be {listing(shortest_name(model, route) for route in routes)}. Say which."
        )
    route, owner = routes[0], parameters[routes[0]]
    if isinstance(owner, Adapter):
        owner.options = {**(owner.options or {}), route[-1]: value}
    else:
        owner.set_params(**{route[-1]: deepcopy(value)})
    holder = dict(owners(model)).get(route[:-2])
    if route[-1] in ("n_clusters", "n_components") and isinstance(holder, Cluster):
        holder.clusters = False


def configured(model: Selector, task: Task, params: Params) -> tuple[Selector, Task]:
    """`impute` and `steps` change the task and `model` the whole model, unless a selector has such a parameter."""
    model = deepcopy(model)
    selectors = [each for _, each in owners(model) if isinstance(each, Selector)]
    own_names = {name for each in selectors for name in each.get_params(deep=False)}
    for name, value in params.items():
        if name in own_names:
            _assign(model, name, value)
        elif name == "impute":
            check_choice("impute", value, ("all", "train", "median"))
            task = replace(task, preparation=replace(task.preparation, impute=value))
        elif name == "steps":
            task = task.with_steps(name_list(value) or ())
        elif name == "model":
            model = deepcopy(value)
        else:
            _assign(model, name, value)
    return (model if task.feature_names or "steps" not in params.keys() - own_names else Constant()), task
