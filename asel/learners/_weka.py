"""Weka's classifiers, regressors and clusterers as scikit-learn estimators."""

import importlib.util
import re
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_regressor

from asel.backends._servers import WEKA
from asel.errors import InputError, listing, unknown
from asel.learners._adapter import AdaptedClassifier, AdaptedClusterer, AdaptedRegressor, Adapter


class WekaLearner(Adapter):
    """`name` is the Java class. `random_state` is added to Weka's own default seed, unless the options set one."""

    def description(self) -> dict[str, Any]:
        return WEKA.call("describe", self.name, self.options or {})

    def takes_weights(self) -> bool:
        return _plain_description(self.name)["weights"]

    def option_names(self) -> list[str]:
        return _plain_description(self.name)["options"]

    def versions(self) -> dict[str, str]:
        return WEKA.call("versions")

    def _classes(self) -> int | None:
        return len(self.classes_) if hasattr(self, "classes_") else 0 if is_regressor(self) else None

    def _train(self, x: np.ndarray, y: np.ndarray | None, weights: np.ndarray | None) -> bytes:
        return WEKA.call(
            "fit", self.name, self.options or {}, self.random_state or 0, x, y, self._classes(), weights
        )

    def _apply(self, x: np.ndarray, probabilities: bool) -> np.ndarray:
        return WEKA.call("predict", self.model_, x, self._classes(), probabilities)


class WekaClassifier(AdaptedClassifier, WekaLearner):
    pass


class WekaRegressor(AdaptedRegressor, WekaLearner):
    pass


class WekaClusterer(AdaptedClusterer, WekaLearner):
    pass


_BY_KIND = {"classifier": WekaClassifier, "regressor": WekaRegressor, "clusterer": WekaClusterer}


@cache
def _plain_description(class_name: str) -> dict[str, Any]:
    return WEKA.call("describe", class_name, {})


@cache
def weka_classes() -> tuple[str, ...]:
    """The classes that might be learners, read from the jar so that a typo is caught without Java."""
    package = importlib.util.find_spec("weka")
    assert package and package.origin
    pattern = r"weka/(classifiers/(bayes|functions|lazy|meta|misc|rules|trees)|clusterers)/\w+\.class"
    with zipfile.ZipFile(Path(package.origin).parent / "lib" / "weka.jar") as jar:
        paths = [path for path in jar.namelist() if re.fullmatch(pattern, path)]
    return tuple(sorted(path.removesuffix(".class").replace("/", ".") for path in paths))


def _class_name(name: str) -> str:
    matches = [full for full in weka_classes() if full.lower().endswith(f".{name.lower()}")]
    if len(matches) > 1:
        raise InputError(f"weka.{name} could be {listing(matches)}. Give the full name.")
    if matches:
        return matches[0]
    if name.startswith(("classifiers.", "clusterers.")):
        try:
            _plain_description(f"weka.{name}")
            return f"weka.{name}"
        except InputError:
            raise unknown("model", f"weka.{name}", weka_classes()) from None
    raise unknown("model", f"weka.{name}", [f"weka.{full.rpartition('.')[2]}" for full in weka_classes()])


def weka_learner(name: str, options: dict[str, Any], kind: str | None) -> WekaLearner:
    """Many of Weka's classes both classify and regress; `kind` says which is wanted."""
    class_name = _class_name(name)
    kinds = WEKA.call("describe", class_name, options)["kinds"]
    if not kinds:
        raise InputError(f"{class_name} predicts neither classes nor numbers.")
    return _BY_KIND[kind if kind and kind in kinds else kinds[0]](class_name, options)
