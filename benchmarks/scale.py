"""Generated scenarios of 10,000 and 100,000 instances, 100 features and 20 algorithms. Argument: also run `auto`."""

import sys
import tempfile
from pathlib import Path

from asel.models._suites import BASELINES
from benchmarks.common import generate, measured, show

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
