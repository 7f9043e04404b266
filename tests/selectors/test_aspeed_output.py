"""Standard output is for results alone."""

import ctypes
import os

import numpy as np
import pytest
from scipy.optimize import milp

from asel.selectors.literature._aspeed_program import best_slices


@pytest.mark.skipif(os.name == "nt", reason="It calls the C library of POSIX.")
def test_what_the_solver_prints_stays_off_standard_output(capfd, monkeypatch):
    libc = ctypes.CDLL(None)

    def talkative(*given, **options):
        libc.puts(b"HighsMipSolverData")
        return milp(*given, **options)

    monkeypatch.setattr("asel.selectors.literature._aspeed_program.milp", talkative)
    slices = best_slices(np.array([[1, np.inf], [np.inf, 2]]), 10, 1, 5, 100)
    libc.fflush(None)
    os.write(1, b"table")
    assert (capfd.readouterr().out, slices.tolist()) == ("table", [[1, 2]])
