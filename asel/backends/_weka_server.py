"""Weka's side of a call. This module runs only in the child process that holds the JVM."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import jpype
import numpy as np
from weka.core import jvm

from asel.backends._servers import INSTALL_JAVA
from asel.errors import FitError, InputError, MissingBackendError, unknown

Options = dict[str, Any]


@cache
def _start() -> None:
    # One collector thread, since each job has one core. Java also starts sooner with it.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:+UseSerialGC -XX:-UsePerfData")
    try:
        jvm.start(
            packages="ASEL_WEKA_PACKAGES" in os.environ,
            max_heap_size=os.environ.get("ASEL_JAVA_HEAP"),
            logging_level=logging.ERROR,
        )
    except Exception as error:
        raise MissingBackendError(f"Java did not start ({error}). Install it with {INSTALL_JAVA}.") from None


@cache
def _java(name: str) -> Any:
    _start()
    return jpype.JClass(name)


@contextmanager
def _java_errors(kind: type[Exception], context: str) -> Iterator[None]:
    _start()
    try:
        yield
    except _java("java.lang.OutOfMemoryError"):
        raise FitError("Java ran out of memory. Give it more, for example with ASEL_JAVA_HEAP=8g.") from None
    except _java("java.lang.Throwable") as error:
        raise kind(f"{context}: {error.toString().removeprefix('java.lang.Exception: ')}") from None


def versions() -> dict[str, str]:
    return {
        "weka": str(_java("weka.core.Version").VERSION).strip(),
        "java": str(_java("java.lang.System").getProperty("java.version")),
    }


def _tokens(options: Options) -> list[str]:
    """One token per value, so that no value can become another option."""
    tokens: list[str] = []
    for name, value in options.items():
        if name == "base" or value is False or value is None:
            continue
        if isinstance(value, str) and re.match(r"-(?![\d.])", value):
            raise InputError(f"The value of the Weka option {name} cannot begin with '-': {value!r}.")
        tokens += [f"-{name.replace('_', '-')}"] + ([] if value is True else [str(value)])
    if not isinstance(options.get("base", {}), dict):
        raise InputError("The Weka option `base` takes the base learner's options, such as base={'C': 0.1}.")
    return [*tokens, "--", *_tokens(options["base"])] if options.get("base") else tokens


def _documented_options(scheme: Any) -> list[tuple[str, str]]:
    """Each option's name and explanation."""
    options = _java("java.util.Collections").list(scheme.listOptions())
    found = [
        (re.match(r"\s*-([\w-]+)", str(option.synopsis())), str(option.description())) for option in options
    ]
    return [(match[1].replace("-", "_"), text) for match, text in found if match]


def _seed_option(scheme: Any) -> str | None:
    """Usually -S, but J48 has -Q, and JRip is seeded without being `Randomizable`."""
    names = [name for name, text in _documented_options(scheme) if "seed" in text.lower()]
    return names[0] if names and hasattr(scheme, "getSeed") else None


def option_tokens(class_name: str, options: Options) -> list[str]:
    # Setting any option on BayesNet drops its default -D, which makes it many times slower.
    return _tokens({"D": True, **options} if options and class_name.endswith(".BayesNet") else options)


def _configured(class_name: str, options: Options) -> Any:
    scheme = _java(class_name)()
    # Without options the constructor's defaults stand; an empty list would reset some of them.
    if options:
        tokens = jpype.JArray(jpype.JString)(option_tokens(class_name, options))
        scheme.setOptions(tokens)
        _java("weka.core.Utils").checkForRemainingOptions(tokens)
    return scheme


def describe(class_name: str, options: Options) -> dict[str, Any]:
    """Check a class and its options, and say what it can do."""
    try:
        scheme_class = _java(class_name)
    except TypeError:
        raise InputError(f"Weka has no class {class_name}. For Weka's packages, set WEKA_HOME.") from None
    is_clusterer = issubclass(scheme_class, _java("weka.clusterers.Clusterer"))
    is_learner = is_clusterer or issubclass(scheme_class, _java("weka.classifiers.Classifier"))
    if not is_learner or _java("java.lang.reflect.Modifier").isAbstract(scheme_class.class_.getModifiers()):
        raise InputError(f"{class_name} is not a Weka classifier, regressor or clusterer.")
    with _java_errors(InputError, f"Weka refuses the options of {class_name}"):
        valid = [name for name, _ in _documented_options(scheme_class())]
        for name in options:
            if name != "base" and name.replace("-", "_") not in valid:
                raise unknown(f"option of {class_name}:", name, valid)
        scheme = _configured(class_name, options)
    capability, capabilities = _java("weka.core.Capabilities$Capability"), scheme.getCapabilities()
    can = {
        "classifier": not is_clusterer
        and (capabilities.handles(capability.NOMINAL_CLASS) or capabilities.handles(capability.BINARY_CLASS)),
        "regressor": not is_clusterer and capabilities.handles(capability.NUMERIC_CLASS),
        "clusterer": is_clusterer,
    }
    return {
        "kinds": [kind for kind, able in can.items() if able],
        "weights": isinstance(scheme, _java("weka.core.WeightedInstancesHandler")),
        "options": valid,
        "seed": {option: int(scheme.getSeed())} if (option := _seed_option(scheme)) else {},
    }


def _header(width: int, classes: int | None) -> Any:
    """`classes` is their number, 0 for a numeric target, or None for no target."""
    attribute, array_list = _java("weka.core.Attribute"), _java("java.util.ArrayList")
    attributes = array_list([attribute(f"x{column}") for column in range(width)])
    if classes:
        attributes.add(attribute("target", array_list([f"c{label:04}" for label in range(classes)])))
    elif classes == 0:
        attributes.add(attribute("target"))
    header = _java("weka.core.Instances")("task", attributes, 0)
    header.setClassIndex(-1 if classes is None else width)
    return header


def _instances(x: np.ndarray, y: np.ndarray | None, classes: int | None, weights: np.ndarray | None) -> Any:
    data, instance = _header(x.shape[1], classes), _java("weka.core.DenseInstance")
    if classes is not None:
        x = np.column_stack([x, np.full(len(x), np.nan) if y is None else y])
    rows = jpype.JArray.of(np.ascontiguousarray(x, dtype=float))
    for weight, row in zip([1.0] * len(x) if weights is None else weights.tolist(), rows, strict=True):
        data.add(instance(weight, row))
    return data


def _with_numbered_bins(bayes_net: Any) -> Any:
    """BayesNet's own discretisation fails when two bins' rounded ranges give the same name."""
    discretize = _java("weka.filters.supervised.attribute.Discretize")()
    discretize.setUseBinNumbers(True)
    filtered = _java("weka.classifiers.meta.FilteredClassifier")()
    filtered.setFilter(discretize)
    filtered.setClassifier(bayes_net)
    return filtered


def fit(
    class_name: str,
    options: Options,
    seed_offset: int,
    x: np.ndarray,
    y: np.ndarray | None,
    classes: int | None,
    weights: np.ndarray | None,
) -> bytes:
    with _java_errors(FitError, "Weka"):
        scheme = _configured(class_name, options)
        if seed_offset and (option := _seed_option(scheme)) and option not in options:
            scheme.setSeed((scheme.getSeed() + seed_offset) % 2**31)
        if class_name.endswith(".BayesNet"):
            scheme = _with_numbered_bins(scheme)
        data = _instances(x, y, classes, weights)
        (scheme.buildClusterer if classes is None else scheme.buildClassifier)(data)
        stream = _java("java.io.ByteArrayOutputStream")()
        _java("weka.core.SerializationHelper").write(stream, scheme)
        return bytes(stream.toByteArray())


def predict(model: bytes, x: np.ndarray, classes: int | None, probabilities: bool) -> np.ndarray:
    with _java_errors(FitError, "Weka"):
        scheme = _java("weka.core.SerializationHelper").read(_java("java.io.ByteArrayInputStream")(model))
        rows = _instances(x, None, classes, None)
        if probabilities:
            return np.array([np.asarray(scheme.distributionForInstance(row)) for row in rows])
        method = scheme.clusterInstance if classes is None else scheme.classifyInstance
        return np.array([float(method(row)) for row in rows])
