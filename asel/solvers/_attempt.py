"""The presolvers, the feature steps and the schedule of one instance, each within its time."""

import itertools
import math
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asel.common import InputError, warn
from asel.runtime import Slot
from asel.solvers._command import Command
from asel.solvers._core import Core
from asel.solvers._delivery import Spool
from asel.solvers._judging import STARVED, Run
from asel.solvers._portfolio import Portfolio
from asel.solvers._starving import stretched
from asel.solvers._tree import Limits

_ASK_AGAIN_AFTER = 0.01


class Answer(NamedTuple):
    algorithm: str
    run: Run
    spool: Spool


class Attempt:
    """`runs` lists what ran, and `failures` says why each solver that gave up did so."""

    def __init__(self, portfolio: Portfolio, instance: object, scratch: Path) -> None:
        self._portfolio = portfolio
        self._instance = instance
        self.name = "object" if portfolio.has_objects else instance
        self._spools = map(partial(Spool, scratch), itertools.count())
        self._lock = threading.Lock()
        # Only this kind of queue may be used in a signal handler.
        self._news: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
        self._answers: list[Answer] = []
        self.runs: list[tuple[str, str, float]] = []
        self.failures: dict[str, str] = {}
        self.is_stopped = False

    def stop(self) -> None:
        self.is_stopped = True
        self._news.put(None)

    @property
    def is_over(self) -> bool:
        """With a quality, every core runs to its end."""
        return self.is_stopped or (bool(self._answers) and not self._portfolio.has_quality)

    @property
    def winner(self) -> Answer | None:
        if not self._portfolio.has_quality:
            return self._answers[0] if self._answers else None
        sign = -1 if self._portfolio.maximize else 1
        return min(
            self._answers,
            key=lambda answer: (sign * (answer.run.quality or 0), answer.run.seconds),
            default=None,
        )

    def _run(self, core: Core, name: str, command: Command, limits: Limits, spool: Spool) -> Run:
        run = core.run(command, self._instance, limits, spool.name)
        was_cut_off = self.is_over and run.status != "ok"
        self.runs.append((name, "stopped" if was_cut_off else run.status, run.seconds))
        # A solver that sleeps uses up its slot all the same. A step that does must leave the solvers their time.
        is_slot_used_up = run.status == "timeout" and not command.is_step
        core.seconds -= max(limits.cpu, run.seconds) if is_slot_used_up else run.seconds
        return run

    def _runs(
        self, core: Core, name: str, command: Command, whole: Limits, seconds: float
    ) -> Iterator[tuple[Run, Spool]]:
        """One run, and another with a longer {cutoff} after each that was starved, while the core has time."""
        while True:
            limits, spool = whole.shortened(min(seconds, core.seconds)), next(self._spools)
            run = self._run(core, name, command, limits, spool)
            yield run, spool
            # With less time than it has had, it would find nothing better.
            to_beat = run.seconds if run.has_result else 0
            if run.status != STARVED or self.is_over or core.seconds <= to_beat:
                return
            command = stretched(command, limits, run)

    def _step(self, core: Core, name: str) -> Run:
        command = replace(self._portfolio.steps[name], as_printed=True)
        own = self._portfolio.step_limits(name)
        run, _ = list(self._runs(core, name, command, own, own.cpu))[-1]
        if run.is_malformed and not self.is_over:
            raise InputError(
                f"The step {name} ended well, but its output cannot be used. {run.output.strip()}\n"
                "For a feature that cannot be computed, print null, or exit with another code."
            )
        return run

    def features(self, core: Core, steps: Iterable[str]) -> tuple[dict[str, object], list[str]]:
        """What the steps printed, and which of them failed or found no time left."""
        values: dict[str, object] = {}
        failed = []

        def compute() -> None:
            for name in steps:
                if core.seconds <= 0 or self.is_over:
                    failed.append(name)
                    continue
                run = self._step(core, name)
                values.update(run.features)
                if run.status != "ok" and not self.is_over:
                    failed.append(name)
                    warn(f"The step {name} failed, so its features are missing. {run.output.splitlines()[0]}")

        self._side_by_side({core: compute})
        return values, failed

    def _slot(self, core: Core, name: str, seconds: float | None) -> float:
        """Runs a solver. If it gives up, or has done so before, this returns the time that it left unused."""
        allowed = min(core.seconds, math.inf if seconds is None else seconds)
        if self.is_over or allowed <= 0:
            return 0
        if name in self.failures:
            return allowed
        command = self._portfolio.solvers[name]
        has_result = False
        for run, spool in self._runs(core, name, command, self._portfolio.limits, allowed):
            if run.has_result:
                has_result = True
                self._answers.append(Answer(name, run, spool))
            else:
                spool.discard()
        if has_result:
            core.seconds = 0
        if has_result or run.status in ("timeout", STARVED):
            return 0
        self.failures[name] = run.output
        return allowed - run.seconds

    def presolve(self, core: Core, presolvers: Sequence[Slot]) -> None:
        for name, seconds in presolvers:
            self._side_by_side({core: partial(self._slot, core, name, seconds)})

    def _work(self, core: Core, slots: Sequence[Slot], reserves: list[str]) -> None:
        own = [name for name, _ in slots]
        for name, seconds in slots:
            unused = self._slot(core, name, seconds)
            while unused > 0:
                with self._lock:
                    if not reserves:
                        break
                    own.append(reserves.pop(0))
                unused = self._slot(core, own[-1], unused)
        # With no reserve left, those that were cut short get what remains.
        for name in own:
            self._slot(core, name, None)

    def schedule(self, slots_by_core: dict[Core, Sequence[Slot]], ranking: Sequence[str]) -> None:
        planned = {name for slots in slots_by_core.values() for name, _ in slots}
        reserves = [name for name in ranking if name not in planned]
        work = {core: partial(self._work, core, slots, reserves) for core, slots in slots_by_core.items()}
        self._side_by_side(dict(work))

    def _side_by_side(self, work: dict[Core, Callable[[], object]]) -> None:
        """Each core's work goes on in a thread, so that this one is free to stop it."""
        working = set(work)

        def carry_out(core: Core) -> None:
            failure = None
            try:
                work[core]()
            except BaseException as error:
                failure = error
            # In this order, since an empty set means that all failures are in the queue.
            self._news.put(failure)
            working.remove(core)
            self._news.put(None)

        threads = [threading.Thread(target=carry_out, args=(core,), daemon=True) for core in work]
        try:
            for thread in threads:
                thread.start()
            while working or not self._news.empty():
                self._await_news(work)
        except BaseException:
            self.is_stopped = True
            while any(thread.is_alive() for thread in threads):
                for core in work:
                    core.kill()
                time.sleep(_ASK_AGAIN_AFTER)
            raise
        for thread in threads:
            thread.join()

    def _await_news(self, cores: Iterable[Core]) -> None:
        with suppress(queue.Empty):
            failure = self._news.get(timeout=_ASK_AGAIN_AFTER if self.is_over else None)
            if failure:
                raise failure
        if self.is_over:
            # A run that is only just starting misses the request, so it is repeated.
            for core in cores:
                core.ask_to_stop()
