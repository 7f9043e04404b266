"""Trials whose importances are known, and the command that reads them."""

import json

import numpy as np
import pandas as pd


def quadratic(count, seed=0):
    x = pd.DataFrame(np.random.default_rng(seed).uniform(-5, 5, (count, 2)), columns=["x0", "x1"])
    return x, x.x0**2 + 25 * x.x1**2


def importance(cli, path, *arguments):
    run = cli("importance", "hyperparameters", path, *arguments, "--format", "json")
    return {row["parameter"]: row["share"] for row in json.loads(run.out or "[]")}, run.err
