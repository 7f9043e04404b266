"""Portfolios of scripted solvers."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import tomli_w


def solver(name, **more):
    return {
        "command": f"{{python}} -S -E scripted.py {name} {{instance}}",
        "ok": [10],
        "answer": r"^s (\w+)",
        **more,
    }


def write_portfolio(folder, solvers, instances=2, **settings):
    """`instances` is their number, or each one's behaviours by its file's name."""
    (folder / "in").mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("scripted.py"), folder)
    if isinstance(instances, int):
        instances = {f"{number}.json": {} for number in range(instances)}
    for size, (name, behaviours) in enumerate(instances.items()):
        (folder / "in" / name).write_text(json.dumps({"size": size, **behaviours}))
    content = {
        "instances": "in/*",
        "cutoff": 0.4,
        **settings,
        "solvers": solvers if isinstance(solvers, dict) else {name: solver(name) for name in solvers},
        "features": {"size": {"command": "{python} -S -E scripted.py features {instance}"}},
    }
    (folder / "p.toml").write_text(tomli_w.dumps(content))
    return folder / "p.toml"


def write_shell_portfolio(folder, instances, cutoff=0.4, first=0, step=1):
    """The solvers of shell.sh, on instances that hold the numbers from `first` on."""
    (folder / "in").mkdir()
    shutil.copy(Path(__file__).with_name("shell.sh"), folder)
    for number in range(first, first + step * instances, step):
        (folder / f"in/{number}").write_text(f"{number}\n")
    content = {
        "instances": "in/*",
        "cutoff": cutoff,
        "wall": 60,
        "solvers": {name: {"command": f"sh shell.sh {name} {{instance}}"} for name in ("even", "odd")},
        "features": {"parity": {"command": "sh shell.sh features {instance}"}},
    }
    (folder / "p.toml").write_text(tomli_w.dumps(content))
    return folder / "p.toml"


def started(folder):
    log = folder / "started.log"
    return [tuple(json.loads(line)) for line in log.read_text().splitlines()] if log.exists() else []


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def survivors(folder):
    """The scripted solvers that still run in this folder."""
    found = psutil.process_iter(["cwd", "cmdline"])
    return [
        each
        for each in found
        if each.info["cwd"] == str(folder) and "scripted.py" in (each.info["cmdline"] or ())
    ]


def launched(*arguments):
    return subprocess.Popen([sys.executable, "-m", "asel", *map(str, arguments)], stdout=subprocess.DEVNULL)
