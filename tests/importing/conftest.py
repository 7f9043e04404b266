import pandas as pd
import pytest

import asel
from tests.importing.usual import FEATURES


@pytest.fixture
def imported(cli, tmp_path):
    def run(runs, *arguments, features=FEATURES):
        paths = []
        for name, table in (("runs.csv", runs), ("features.csv", features)):
            if isinstance(table, pd.DataFrame | str):
                text = table if isinstance(table, str) else table.to_csv(index=False)
                table = tmp_path / name
                table.write_text(text, encoding="utf-8")
            paths.append(table)
        limit = [] if "--quality" in arguments else ["--cutoff", 60]
        return cli(
            "import",
            "--performance",
            paths[0],
            "--features",
            paths[1],
            *limit,
            "--out",
            tmp_path / "s",
            *arguments,
        )

    return run


@pytest.fixture
def assert_usual(tmp_path):
    def check(run, algorithms=("alpha", "beta"), timeouts=2):
        assert run.status == 0, run.err
        scenario = asel.read_scenario(tmp_path / "s")
        assert (len(scenario.instances), scenario.algorithms) == (6, algorithms)
        assert (scenario.runs["runstatus"] == "timeout").sum() == timeouts
        assert list(scenario.features.select_dtypes("number")) == ["size"]
        table = asel.benchmark(scenario, ["vbs", "sbs-par10"], average="instances").table
        assert table["par10"].tolist() == pytest.approx([4.75, 111.0])

    return check


@pytest.fixture
def case(imported, shared):
    def run(name, *arguments):
        folder = shared / "cases" / name
        return imported(next(folder.glob("runs.*")), *arguments, features=folder / "features.csv")

    return run
