"""The `Scenario` type: its data, and what users do with it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from asel.common import PathLike, check_choice, check_number, listing
from asel.scenario._data import ScenarioData
from asel.scenario._merge import check_costs_cover, merged
from asel.scenario._partial import UNMEASURED
from asel.scenario._subset import with_algorithms, with_cutoff, with_features, with_instances
from asel.scenario._write import write_folder


@dataclass(frozen=True, eq=False, repr=False)
class Scenario(ScenarioData):
    """What was measured: instance features, their costs, and every algorithm's runs.

    `runs` has the columns instance_id, repetition, algorithm, runstatus and one per measure. The feature
    tables are indexed by instance id, with a row per repeated measurement.

    In a partial scenario (`is_partial`), some runs have the status capped or unmeasured and no values, and the
    column limit has the seconds that each run was allowed.

    `overhead` is the CPU seconds that one call of `asel solve` takes beside its solvers and steps. `collect` measures
    it, and a benchmark charges it.
    """

    def subset(
        self, instances: Any = None, algorithms: Any = None, features: Any = None, cutoff: float | None = None
    ) -> "Scenario":
        """A smaller scenario, with its folds, steps, costs and statuses.

        Args:
            instances: Their names, or a mask.
            algorithms: Their names, or a mask.
            features: Their names, or a mask. Steps that are then of no use go too.
            cutoff: A lower cutoff, above which runs become timeouts, as do those capped at it or later.

        Example:
            >>> asel.read_scenario("sparse-solvers").subset(algorithms=["cg", "superlu"], cutoff=0.1).algorithms
            ('cg', 'superlu')
        """
        subset = replace(self, understood=None)
        changes = {
            with_instances: instances,
            with_algorithms: algorithms,
            with_features: features,
            with_cutoff: cutoff,
        }
        for change, given in changes.items():
            subset = subset if given is None else change(subset, given)
        return replace(subset, runs=subset.settled(subset.runs))

    def with_overhead(self, seconds: float) -> "Scenario":
        """The scenario with another cost for each call of `asel solve`.

        Args:
            seconds: CPU seconds. Give 0 if one process will serve many instances.

        Example:
            >>> asel.read_scenario("sparse-solvers").with_overhead(0.1).overhead
            0.1
        """
        check_number("overhead", seconds, 0)
        return replace(self, overhead=float(seconds))

    def merge(self, other: "Scenario", *, missing_runs: str = "error") -> "Scenario":
        """This scenario with another's instances, algorithms or features. What both hold must agree.

        Where one knows more of a run, it wins: a measured run over a capped one, and a higher limit over a lower.
        The higher `overhead` stays.

        Args:
            other: A scenario with the same measures and cutoff.
            missing_runs: "error", or "unmeasured" to accept instances and algorithms that neither has a run for.
        """
        check_choice("missing_runs", missing_runs, ("error", UNMEASURED))
        both = merged(self, other, missing_runs)
        check_costs_cover(self, other)
        check_costs_cover(other, self)
        return both

    def write(self, folder: PathLike) -> None:
        """Write it in ASlib's format, from which it reads back unchanged, under the folder's name.

        Args:
            folder: A new or empty folder.
        """
        write_folder(
            self, Path(folder), f"Written by asel from the scenario {self.name}, whose credits apply.\n"
        )

    def __repr__(self) -> str:
        return (
            f"<Scenario {self.name}: {len(self.instances)} instances, {len(self.algorithms)} algorithms, "
            f"{self.features.shape[1]} features>"
        )

    def _repr_html_(self) -> str:
        measure = self.measures[0]
        facts = {
            "instances": len(self.instances),
            "algorithms": f"{len(self.algorithms)}: {listing(self.algorithms)}",
            "features": self.features.shape[1],
            "feature steps": listing(self.steps),
            "measure": f"{measure.name}, {'maximised' if measure.maximize else 'minimised'}",
            "cutoff": self.cutoff or "none",
        }
        return (
            (pd.Series(facts) if self.understood is None else self.understood).to_frame(self.name).to_html()
        )
