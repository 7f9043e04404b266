"""Generated scenarios of 10,000 and 100,000 instances, 100 features and 20 algorithms. Argument: also run `auto`."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from asel.models._suites import BASELINES
from benchmarks.common import measured, show
from tests.scenarios import write_scenario


def generate(folder, count):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(count, 100)).round(5)
    times = np.exp(3 + x[:, :5] @ rng.normal(size=(5, 20)) + rng.normal(size=(count, 20)) / 2).round(3)
    names = [f"i{number}" for number in range(count)]
    runs = {
        name: {f"a{a}": time if time < 100 else (100, "timeout") for a, time in enumerate(row)}
        for name, row in zip(names, times.tolist(), strict=True)
    }
    write_scenario(
        folder, runs, dict(zip(names, x.tolist(), strict=True)), folds=[n % 10 + 1 for n in range(count)]
    )


if __name__ == "__main__":
    import multiprocessing

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for count in (10_000, 100_000):
            folder = Path(scratch, str(count))
            # In a process of its own, or its memory would count toward the command's peak.
            with multiprocessing.Pool(1) as pool:
                pool.apply(generate, (folder, count))
            cases = {
                "baselines, lm, rpart": [
                    f"-m{name}" for name in (*BASELINES, "py.regr.lm", "py.classif.rpart")
                ]
            }
            cases |= {"auto": ["-mauto", "--jobs=2"]} if "auto" in sys.argv and count > 10_000 else {}
            for name, arguments in cases.items():
                rows.append((count, name, *measured("run", folder, *arguments)))
                show(
                    dict(zip(("instances", "models", "seconds", "MB"), row, strict=True)) for row in rows[-1:]
                )
