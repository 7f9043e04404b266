"""Selectors that misbehave, named by import path so that commands and workers can load them."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np

import asel


def log_file(log):
    """A file that a parameter named would count as an input, and each new line as a change."""
    return Path(f"{log}.pids")


class Slow(asel.Selector):
    """Takes `seconds` a fold, and writes its process id to the file of `log`."""

    def __init__(self, seconds=0.0, log=None, crashes=0):
        self.seconds, self.log, self.crashes = seconds, log, crashes

    def fit(self, task):
        if self.log:
            with log_file(self.log).open("a") as stream:
                print(os.getpid(), file=stream)
            if len(log_file(self.log).read_text().split()) <= self.crashes:
                os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(self.seconds)
        self.weights_ = np.random.default_rng(task.seed).normal(
            size=(task.features.shape[1], len(task.algorithms))
        )
        return self

    def scores(self, features):
        return features @ self.weights_


class SlowToLoad(Slow):
    """The first copy that reaches a worker takes longer than a timeout of one second, as if it imported a large library."""

    loaded = False

    def __setstate__(self, state):
        self.__dict__.update(state)
        if "ASEL_REPLACED_VARIABLES" in os.environ and not SlowToLoad.loaded:
            SlowToLoad.loaded = True
            time.sleep(1.5)


class Spawning(Slow):
    """Waits for a program of its own, which starts another that leaves the process group."""

    def fit(self, task):
        script = f"setsid sleep 600 & echo $$ $! >> {log_file(self.log)}; sleep 600"
        subprocess.run(["sh", "-c", script])
