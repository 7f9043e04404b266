"""A solver that behaves as its first argument says, or as the instance's file says under that name."""

import json
import os
import signal
import sys
import time
from pathlib import Path


def spin(seconds):
    while time.process_time() < seconds:
        pass


def main(name, path):
    with Path("started.log").open("a") as log:
        log.write(json.dumps([name, Path(path).name, os.getpid()]) + "\n")
    instance = json.loads(Path(path).read_text())
    how = instance.get(name, name)
    if how == "features":
        print("a line of logging")
        print(json.dumps(instance.get("prints", {"size": instance["size"], "gap": None})))
        return
    if how == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if how in ("spin", "stubborn"):
        spin(60)
    if how == "sleep":
        time.sleep(60)
    if how == "fork":
        # Each stays under the limit alone, and leaves both its parent and its session.
        for _ in range(4):
            if not os.fork():
                os.setsid()
                os.fork() or spin(0.3)
                os._exit(0)
        time.sleep(60)
    if how == "eat":
        eaten = b"x" * 300_000_000
        time.sleep(60 + len(eaten))
    if how == "share":
        shared = b"x" * 50_000_000
        for _ in range(4):
            if not os.fork():
                time.sleep(len(shared))
        time.sleep(0.3)
    if how == "nap":
        time.sleep(1)
    if how == "cut":
        print("s YES\no 1000\no 9", end="", flush=True)
        spin(60)
    if how == "unfinished":
        print("o 500", flush=True)
        spin(60)
    for _ in range(210 if how == "verbose" else 0):
        sys.stdout.write(("c" * 99_999 + "\n") * 10)
    while how == "flood":
        sys.stdout.write("x" * 100_000)
    if how == "crash":
        print("out of luck", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if isinstance(how, float):
        spin(how)
    if how != "mute":
        print(f"s {'NO' if how == 'lie' else 'YES'}\nby {name}\no 9\no {len(name)}")
    sys.exit(10)


main(*sys.argv[1:3])
