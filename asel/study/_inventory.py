"""What can run here: the models by name, and the state of each backend."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from asel.common import AselError, FitError, require
from asel.jobs import INSTALL_DASK
from asel.learners import (
    SUITE_PACKAGES,
    WEKA,
    Learner,
    call_r,
    kind_of,
    mlr_learner,
    mlr_names,
    sklearn_classes,
    sklearn_learner,
    weka_classes,
    weka_learner,
)
from asel.models import SUITES, WEKA_CLUSTERERS, standalone_names
from asel.selectors import versions

_NEEDS = {"weka": "Java", "mlr": "R"}


def _family(name: str) -> str:
    if name.removeprefix("weka.") in WEKA_CLUSTERERS:
        return "cluster"
    if "." not in name:
        return "baseline" if name == "vbs" or name.startswith("sbs") else "selector"
    return "regression" if "regr" in name.lower() else "classify"


def suite_table() -> pd.DataFrame:
    rows = [
        {
            "model": name,
            "family": _family(name),
            "needs": _NEEDS.get(name.partition(".")[0], ""),
            "suites": ", ".join(suite for suite, members in SUITES.items() if name in members),
        }
        for name in dict.fromkeys(chain(*reversed(SUITES.values()), standalone_names()))
    ]
    return pd.DataFrame(rows)


def backend_table(backend: str) -> pd.DataFrame:
    """Every learner that a backend has."""
    rows = []
    listers: dict[str, Callable[[], Iterable[str]]] = {
        "weka": weka_classes,
        "mlr": mlr_names,
        "mlr3": partial(mlr_names, "mlr3"),
        "sklearn": sklearn_classes,
    }
    names = listers[backend]()
    if backend == "weka":
        WEKA.call("versions")  # Without Java, say so rather than list nothing.
    for name in names:
        if backend in ("mlr", "mlr3"):
            kinds = {"classif": "classifier", "regr": "regressor", "cluster": "clusterer"}
            rows.append((f"{backend}.{name}", kinds[name.partition(".")[0]]))
            continue
        try:
            if backend == "weka":
                rows.append((name, ", ".join(WEKA.call("describe_scheme", name, {})["kinds"])))
            else:
                rows.append((f"sklearn.{name}", kind_of(sklearn_learner(name, {})) or ""))
        except AselError:
            continue
    return pd.DataFrame([row for row in rows if row[1]], columns=["model", "kind"])


def _prove(learner: Learner) -> None:
    labels = np.arange(40) // 20
    if not (learner.fit(labels[:, None], labels).predict(labels[:, None]) == labels).all():
        raise FitError("a trial fit gave wrong predictions.")


def _listed(found: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in found.items())


def r_versions(*packages: str) -> str:
    return _listed(
        {name: version[0] for name, version in call_r("package_versions", packages=packages).items()}
    )


def _weka() -> str:
    _prove(weka_learner("J48", {}, "classifier"))
    return _listed(WEKA.call("versions"))


def _mlr() -> str:
    found = r_versions(*SUITE_PACKAGES)
    _prove(mlr_learner("classif.rpart", {}))
    return found


def diagnose() -> pd.DataFrame:
    checks: dict[str, Callable[[], str]] = {
        "Python": lambda: _listed(versions()),
        "Weka": _weka,
        "mlr": _mlr,
        "mlr3": lambda: r_versions("mlr3"),
        "LLAMA": lambda: r_versions("llama", "RWeka"),
        "Dask": lambda: f"distributed {require('distributed', INSTALL_DASK).__version__}",
    }
    rows = []
    for name, check in checks.items():
        try:
            rows.append((name, "ok", check()))
        except AselError as error:
            rows.append((name, "missing", str(error)))
    return pd.DataFrame(rows, columns=["part", "status", "detail"])
