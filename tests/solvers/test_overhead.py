import resource

import pytest

from asel import AselError
from asel.solvers import _overhead


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def test_it_is_the_cpu_time_of_a_real_call_that_succeeds(tmp_path):
    arguments = _overhead._write_example(tmp_path)
    before = children_seconds()
    assert _overhead._cpu_seconds_of_solve(arguments) == pytest.approx(children_seconds() - before, abs=1e-3)
    with pytest.raises(AselError, match=r"own cost was measured.*absent"):
        _overhead._cpu_seconds_of_solve([str(tmp_path / "absent.toml"), *arguments[1:]])


@pytest.mark.parametrize(("starts", "expected"), [([0.3, 0.1, 0.12], 0.12), ([2.0, 0.4], 0.4)])
def test_one_slow_start_does_not_count(starts, expected, monkeypatch):
    remaining = iter(starts)
    monkeypatch.setattr(_overhead, "_cpu_seconds_of_solve", lambda arguments: next(remaining))
    assert _overhead.measured_overhead.__wrapped__() == expected
