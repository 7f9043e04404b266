"""A long run with one job and with two. Two separate runs at once show what the machine's cores allow."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.common import measured, shared, show


def seconds(jobs):
    folders = [shared("aslib", name) for name in ("MAXSAT12-PMS", "SAT11-HAND", "QBF-2011", "SAT11-INDU")]
    return measured("run", *folders, "--suite", "python", "--jobs", jobs)[0]


if __name__ == "__main__":
    one, two = seconds(1), seconds(2)
    with ThreadPoolExecutor(2) as threads:
        separate = max(threads.map(seconds, [1, 1]))
    show([{"one job": one, "two jobs": two, "speed-up": one / two, "the cores allow": 2 * one / separate}])
