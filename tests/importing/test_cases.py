"""The shared cases, and others of the same kinds. All have the usual runs, however they are written."""

import bz2
import gzip
import io
import json
import lzma
import re
import shlex
import zipfile

import openpyxl
import pandas as pd
import pytest

import asel
from tests.importing.usual import ALPHA, BETA, FAILED, FEATURES, IDS, LONG, QUICK, QUICK_WIDE, WIDE


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("index-column", [], "row numbers: s."),
        ("true-false-answers", [], ""),
        ("killed-at-cutoff", ["--status", "exit", "--ok-status", "10,20"], ""),
        ("verdict-column", [], "row numbers: verdict."),
        ("instances-plural", [], "Source"),
        ("sparkle-table", [], ""),
    ],
)
def test_shared_cases_give_the_usual(case, assert_usual, name, arguments, said):
    run = case(name, *arguments)
    assert_usual(run)
    assert said in run.err if said else not run.err


def test_benchexecs_table(case, assert_usual):
    assert_usual(case("benchexec-table"), ("Alpha 1.0", "Beta 2.0"))


def test_matildas_one_table(imported, shared, tmp_path):
    path = shared / "cases/one-table/metadata.csv"
    assert imported(path, "--quality", features=path).status == 0
    scenario = asel.read_scenario(tmp_path / "s")
    assert (scenario.algorithms, list(scenario.features)) == (("alpha", "beta"), ["size", "depth"])
    assert asel.benchmark(scenario, ["vbs", "sbs-mean"]).table["performance"].tolist() == [4.75, 21.0]
    with pytest.raises(asel.InputError, match="which way is better"):
        asel.import_scenario(path, path)


def test_an_error_cell_is_refused_by_its_place(case):
    assert "cell B2: alpha is '#DIV/0!'" in case("error-cells").err


@pytest.mark.parametrize(("cell", "message"), [("=1+2", "a formula without a value"), ("#N/A", "'#N/A'")])
def test_other_cells_without_a_value_are_no_timeouts(imported, tmp_path, cell, message):
    book = openpyxl.Workbook()
    for row in [list(WIDE), *WIDE.to_numpy().tolist()]:
        book.active.append(row)
    book.active["C4"] = cell
    book.save(tmp_path / "runs.xlsx")
    assert f"cell C4: beta is {message}" in imported(tmp_path / "runs.xlsx").err


def with_first(table, name, values):
    return pd.concat([pd.DataFrame({name: values}), table], axis=1)


SHUFFLED = [3, 0, 5, 1, 4, 2]
RULED = "+----------+-------+\n"
SAME_RUNS = {
    "a shuffled index": (WIDE.iloc[SHUFFLED].to_csv(), FEATURES.to_csv()),
    "an index saved twice": (
        with_first(WIDE, "Unnamed: 0", SHUFFLED).to_csv(),
        with_first(FEATURES, "index", SHUFFLED),
    ),
    "row numbers called id": (
        with_first(WIDE.rename(columns={"instance": "cnf"}), "id", range(1, 7)),
        with_first(
            FEATURES.rename(columns={"instance": "cnf"})[::-1].reset_index(drop=True), "id", range(1, 7)
        ),
    ),
    "ids under other names": (
        with_first(WIDE.rename(columns={"instance": "hash"}), "name", list("uvwxyz")),
        FEATURES.rename(columns={"instance": "key"}),
    ),
    "a verdict among the features": (WIDE, FEATURES.assign(truth=["sat", "unsat"] * 3)),
    "markdown": (
        "| instance | alpha | beta |\n|:--|--:|--:|\n"
        + "".join(f"| {n} | **{a}** | {b} |\n" for n, a, b in WIDE.to_numpy()),
        FEATURES,
    ),
    "a database's output": (
        RULED + WIDE.to_csv(index=False, sep="|").replace("\n", "\n" + RULED) + "(6 rows)\n",
        FEATURES,
    ),
    "comments and rules": (
        "# run on Monday\n" + WIDE.to_string(index=False).replace("\n", "\n=====  ===\n", 1),
        FEATURES,
    ),
    "two files joined": (LONG[:6].to_csv(index=False) + LONG[6:].to_csv(index=False), FEATURES),
    "a flag of timeouts": (QUICK.assign(timed_out=FAILED), FEATURES),
    "a flag beside a status": (QUICK.assign(status="ok", timeout=FAILED.astype(int)), FEATURES),
    "flags in a wide table": (
        QUICK_WIDE.assign(alpha_timeout=WIDE["alpha"] == 60, timeout_beta=(WIDE["beta"] == 60).astype(int)),
        FEATURES,
    ),
}


@pytest.mark.parametrize(("runs", "features"), SAME_RUNS.values(), ids=SAME_RUNS)
def test_other_shapes_give_the_usual(imported, assert_usual, runs, features):
    assert_usual(imported(runs, features=features))


@pytest.mark.parametrize(
    "flag", [{"success": (~FAILED).astype(int)}, {"crashed": FAILED}, {"status": "ok", "correct": ~FAILED}]
)
def test_a_flag_of_failures_is_heeded(imported, assert_usual, flag):
    assert_usual(imported(QUICK.assign(**flag)), timeouts=0)


@pytest.mark.parametrize(
    ("runs", "advice", "timeouts"),
    [
        (WIDE.assign(n=range(1, 7)), r"(--ignore n),", 2),
        (WIDE.assign(track=[1, 2, 1, 2, 1, 1]), r"(--ignore track),", 2),
        (WIDE.assign(solved=[1, 0, 1, 1, 1, 1]), r"(--ignore solved)\.", 2),
        (
            LONG.assign(result=[True, False] * 6).mask(FAILED, LONG.assign(result=None)),
            r"(--ok-status \S+) for an answer",
            2,
        ),
        (QUICK.assign(result=~FAILED), r"(--ok-status true) for a failure", 0),
        (LONG.assign(warm=[0, 1, 1] * 3 + [1, 0, 0]), r"(--ignore warm)\.", 2),
    ],
)
def test_following_a_refusals_advice_gives_the_usual(imported, assert_usual, runs, advice, timeouts):
    refused = imported(runs)
    assert refused.status == 2
    assert_usual(imported(runs, *shlex.split(re.search(advice, refused.err)[1])), timeouts=timeouts)


def test_naming_the_algorithms_settles_any_doubt(imported, assert_usual):
    assert_usual(imported(WIDE.assign(size=FEATURES["size"], best=1.5), "--algorithms", "alpha,beta"))


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("runs.csv", content)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)]
)
def test_compressed_text(imported, assert_usual, tmp_path, suffix, pack):
    path, content = tmp_path / f"runs.csv.{suffix}", pack(WIDE.to_csv(index=False, sep=";").encode())
    path.write_bytes(content[:-15])
    cut = imported(path)
    assert (cut.status, path.name in cut.err) == (2, True)
    path.write_bytes(content)
    assert_usual(imported(path))


def test_parquet(imported, assert_usual, tmp_path):
    LONG.to_parquet(tmp_path / "runs.parquet")
    FEATURES.set_index("instance").to_parquet(tmp_path / "features.parquet")
    assert_usual(imported(tmp_path / "runs.parquet", features=tmp_path / "features.parquet"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(imported, assert_usual, tmp_path, encoding):
    WIDE.rename(columns={"beta": "bêta"}).to_csv(tmp_path / "r.csv", index=False, encoding=encoding)
    FEATURES.to_csv(tmp_path / "f.csv", index=False, encoding=encoding)
    assert f"--encoding {encoding}" in imported(tmp_path / "r.csv", features=tmp_path / "f.csv").err
    assert_usual(
        imported(tmp_path / "r.csv", "--encoding", encoding, features=tmp_path / "f.csv"), ("alpha", "bêta")
    )


def test_benchexec_with_run_sets_wrong_answers_and_a_shared_folder(imported, assert_usual):
    head = "tool\t" + "\t".join(["T 1"] * 6) + "\nrun set\t" + "\t".join("aaabbb") + "\nset/"
    head += "\tstatus\tcategory\tCPU Time (s)" * 2
    cells = [
        [f"true\t{'wrong' if time == 60 else 'correct'}\t{0.5 if time == 60 else time}" for time in pair]
        for pair in zip(ALPHA, BETA, strict=True)
    ]
    text = head + "".join(f"\n{name}\t" + "\t".join(row) for name, row in zip(IDS, cells, strict=True))
    run = imported(text, features=FEATURES.assign(instance="set/" + FEATURES["instance"]))
    assert_usual(run, ("T 1 a", "T 1 b"), timeouts=0)


def test_sparkle_with_statuses_appended_rows_and_features(imported, assert_usual):
    lines = [
        "Solver,,,alpha,alpha,beta,beta",
        "Configuration,,,Default,Default,c1,c1",
        "Meta,,,Seed,Value,Seed,Value",
    ]
    lines += ["Objective,Instance,Run,,,,"]
    for name, alpha, beta in QUICK_WIDE.to_numpy():
        statuses = ["CRASHED" if time == 0.5 else "SAT" for time in (alpha, beta)]
        lines += [
            f"PAR10,{name},1,7,{alpha},,",
            f"PAR10,{name},1,,,8,{beta}",
            f"memory:metric,{name},1,7,99,8,99",
        ]
        lines += [f"status:metric,{name},1,7,{statuses[0]},8,{statuses[1]}"]
    runs = "\n".join([*lines, "", "$Solver,configuration_id,Configuration", "$beta,c1,{'a': 1, 'b': 2}"])
    features = "Extractor,e\nFeatureGroup,base\nFeatureName,size\nInstances,\n" + FEATURES.to_csv(
        index=False, header=False
    )
    assert (
        "'beta c1' on 't0' (empty in line 5)"
        in imported(re.sub(r"(PAR10,t0,1,,|status:metric,t0).*\n", "", runs), features=features).err
    )
    assert_usual(imported(runs, features=features), ("alpha", "beta c1"), timeouts=0)


def test_folders_in_ids_get_one_line(cli, imported, tmp_path):
    ids = [f"{'pq'[n % 2]}/{name}" for n, name in enumerate(IDS)]
    assert (
        "--groups folder" in imported(WIDE.assign(instance=ids), features=FEATURES.assign(instance=ids)).out
    )
    for command in (["describe"], ["run", "-m", "vbs"]):
        assert cli(*command, tmp_path / "s").err.count("not for new families; --groups folder") == 1
    assert "families" not in cli("run", tmp_path / "s", "-m", "vbs", "--groups", "folder").err


def test_a_test_folder_without_runs(cli, shared, tmp_path):
    folder = shared / "cases/predict-test-folder"
    cli("fit", folder / "train", "-m", "py.regr.lm", "--out", tmp_path / "m.asel")
    rows = json.loads(cli("predict", tmp_path / "m.asel", folder / "test", "--format", "json").out)
    assert {row["instance_id"]: row["algorithm"] for row in rows} == {"n1": "a", "n2": "b"}
    assert "asel predict" in cli("run", folder / "test").err
