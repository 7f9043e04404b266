"""The time to refuse input just past each limit, with the address space capped at 2 GB."""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from asel.common._limits import LIMITS
from benchmarks.common import generate, show

KEYS = "@ATTRIBUTE instance_id STRING\n@ATTRIBUTE repetition NUMERIC\n"


def feature_rows(instances, width):
    return (f"i{number},1{',1' * width}\n" for number in range(instances))


def features(instances, width):
    yield KEYS + "".join(f"@ATTRIBUTE f{n} NUMERIC\n" for n in range(width)) + "@DATA\n"
    yield from feature_rows(instances, width)


def table(instances, width):
    yield "id,repetition" + "".join(f",f{n}" for n in range(width)) + "\n"
    yield from feature_rows(instances, width)


def runs(instances, algorithms):
    yield KEYS + "@ATTRIBUTE algorithm STRING\n@ATTRIBUTE value NUMERIC\n@ATTRIBUTE runstatus {ok}\n@DATA\n"
    for algorithm in range(algorithms):
        yield "".join(f"i{number},1,a{algorithm},1,ok\n" for number in range(instances))


def past(what):
    return LIMITS[what] + 1


CASES = [
    ("feature_values.arff", ("%" * 10**6 + "\n" for _ in range(past("bytes") // 10**6))),
    ("feature_values.arff", features(past("instances"), 100)),
    ("feature_values.arff", features(100, past("features"))),
    ("feature_values.arff", features(20_001, 5000)),
    ("algorithm_runs.arff", runs(5000, past("algorithms"))),
    ("algorithm_runs.arff", runs(200_000, 51)),
    ("description.txt", ["#" * past("bytes of description")]),
    ("description.txt", ["a: " + "[" * 100_000]),
    ("description.txt", ["a0: &a0 [x]\n", *(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))]),
    ("table.csv", table(past("rows of features"), 100)),
    ("table.csv", table(100, past("features"))),
    ("table.csv", table(20_500, 5000)),
]


def refusal(folder, name):
    file = folder / name
    importing = ["import", "--performance", file, "--features", file, "--out", folder / "new"]
    start = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-m", "asel", *(importing if name.endswith(".csv") else ["run", folder, "-mvbs"])],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2),
    )
    message = run.stderr.strip().removeprefix(f"error: {folder}/")[-110:]
    return {"seconds": time.perf_counter() - start, "status": run.returncode, "message": message}


if __name__ == "__main__":
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, lines in CASES:
            folder = Path(scratch, "s")
            generate(folder, 60)
            with (folder / name).open("w") as stream:
                stream.writelines(lines)
            rows.append(refusal(folder, name))
            shutil.rmtree(folder)
    show(rows)
