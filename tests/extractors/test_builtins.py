import bz2
import gzip
import lzma
import pickle
import random
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata

import pytest
from xopen import xopen

from asel import MissingBackendError
from asel.extractors import BUILTINS

CNF = b"c small\np cnf 3 3\n1 -2 0\n2 3 0\n-1 -2 -3 0\n"
WCNF = b"c small\np wcnf 3 3 10\n10 1 -2 0\n3 2 3 0\n4 -3 0\n"
OPB = b"* #variable= 3 #constraint= 2\nmin: +1 x1 -2 x2 ;\n+1 x1 +1 x2 >= 1 ;\n+2 x1 +3 x3 >= 3 ;\n"
MPS = b"""* small
NAME small
ROWS
 N cost
 E one
 L link
COLUMNS
 m 'MARKER' 'INTORG'
 x cost 1 one 1
 x link -100
 y cost 10 one 1
 m 'MARKER' 'INTEND'
 z link 1
RHS
 rhs one 1
BOUNDS
 UP b x 1
 UP b y 1
ENDATA
"""
LP = b"\\ small\nMaximize\n - x - 10 y\nSubject To\n one: x + y = 1\n link: -100 x + z <= 0\nBinary\n x y\nEnd\n"
SAMPLES = {"text": CNF, "cnf": CNF, "wcnf": WCNF, "opb": OPB, "mip": MPS}
LIBRARIES = {"cnf": "gbdc", "wcnf": "gbdc", "opb": "gbdc", "mip": "highspy"}


@pytest.fixture
def features(tmp_path):
    def extract(name, content, file="instance"):
        if name in LIBRARIES:
            pytest.importorskip(LIBRARIES[name])
        (tmp_path / file).write_bytes(content)
        return BUILTINS[name].extract(str(tmp_path / file))

    return extract


def zipped(folder, *contents):
    with zipfile.ZipFile(folder / "made.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"inner/{number}", content)
    return (folder / "made.zip").read_bytes()


def packed_forms(folder, content):
    with xopen(folder / "made.zst", "wb", threads=0) as file:
        file.write(content)
    by_functions = [gzip.compress(content, 1), bz2.compress(content, 1), lzma.compress(content, preset=0)]
    return [*by_functions, (folder / "made.zst").read_bytes(), zipped(folder, content)]


@pytest.mark.parametrize("name", SAMPLES)
def test_packing_and_the_files_name_change_nothing(name, features, tmp_path):
    plain = features(name, SAMPLES[name])
    assert features(name, SAMPLES[name], "misnamed.lp.gz") == plain
    for packed in packed_forms(tmp_path, SAMPLES[name]):
        assert features(name, packed) == plain
        with pytest.raises(ValueError, match=f"instance has no {name} features"):
            features(name, packed[: len(packed) // 2])


def test_no_two_builtins_share_a_name(features):
    names = [feature for name, content in SAMPLES.items() for feature in features(name, content)]
    assert len(set(names)) == len(names) == 260 + 58 + 73 + 17 + 54


@pytest.mark.parametrize("name", LIBRARIES)
def test_what_is_not_of_the_format_is_refused(name, features, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    own = SAMPLES[name]
    other_formats = [content for content in SAMPLES.values() if content != own]
    garbage = [b"", b"\n", b"c only a comment\n", b"Dear reader,\n", random.Random(0).randbytes(500)]
    without_last_line = own[: own.rindex(b"\n", 0, -1) + 1]
    for content in [*other_formats, *garbage, own[:-3], without_last_line, zipped(tmp_path, own, own)]:
        with pytest.raises(ValueError, match=f"instance has no {name} features"):
            features(name, content)
    with pytest.raises(ValueError, match="it is a folder"):
        BUILTINS[name].extract(str(tmp_path))
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(("name", "content"), [*list(SAMPLES.items())[1:], ("mip", LP)])
def test_line_ends_and_blank_lines_change_nothing(name, content, features):
    clean = features(name, content)
    for variant in (content.replace(b"\n", b"\r\n"), content.rstrip(), content + b"\n \n"):
        assert features(name, variant) == clean


def test_cnf_gives_gbdcs_own_features_also_with_satlibs_ending(features, tmp_path):
    found = features("cnf", CNF)
    assert found == pytest.importorskip("gbdc").extract_base_features(str(tmp_path / "instance"))
    assert features("cnf", CNF + b"%\n0\n\n") == found
    assert features("cnf", CNF + b"c the end\n") == found
    assert features("cnf", b"p cnf 2 3\n1 -1 0\n2 2 0\n0\n")["clauses"] == 3
    with pytest.raises(ValueError, match="no clauses"):
        features("cnf", b"p cnf 0 0\n")


def test_wcnf_reads_both_formats(features):
    found = features("wcnf", WCNF)
    assert (found["wcnf_h_clauses"], found["wcnf_s_clauses"], found["wcnf_s_weight_sum"]) == (1, 2, 7)
    without_header = features("wcnf", b"h 1 -2 0\n3 2 3 0\n4 -3 0\n")
    assert all(without_header[name] == value for name, value in found.items() if "degree" not in name)


def test_mip_features_are_those_counted_by_hand_in_either_format(features):
    found = features("mip", MPS)
    expected = {
        "variables": 3,
        "constraints": 2,
        "nonzeros": 4,
        "var_binary": 2 / 3,
        "var_in_objective": 2 / 3,
        "row_partitioning": 0.5,
        "row_variable_bound": 0.5,
        "row_at_most": 0.5,
        "var_degree_max": 2,
        "matrix_log_max": 2,
        "matrix_negative": 0.25,
        "objective_log_mean": 0.5,
        "objective_negative": 0,
    }
    assert {name: found[f"mip_{name}"] for name in expected} == pytest.approx(expected)
    assert features("mip", LP) == found
    assert features("mip", b"min\n x\nend\n").keys() == found.keys()
    with pytest.raises(ValueError, match="cut short"):
        features("mip", LP.removesuffix(b"End\n"))


def test_text_features_are_fixed_numbers(features):
    found = features("text", b"aaaa\nb\n")
    assert [found[f"text_{name}"] for name in ("bytes", "lines", "line_mean", "line_max")] == [7, 2, 3.5, 5]
    bucket_of_aaa = 0x616161 * 2654435761 % 2**32 >> 24
    assert found[f"text_gram{bucket_of_aaa:03}"] == 2 / 5


@pytest.mark.parametrize("content", [b"", b"x", b"\n", b"x" * 50_000, bytes(range(256))], ids=len)
def test_text_takes_any_file(content, features):
    found = features("text", content)
    assert found.keys() == features("text", CNF).keys()
    assert found["text_bytes"] == len(content)
    assert sum(value for name, value in found.items() if "gram" in name) == pytest.approx(
        int(len(content) > 2)
    )


def test_text_reads_only_the_start_of_a_long_file(features):
    content = b"".join(b"%d 0\n" % number for number in range(200_000))
    plain = features("text", content)
    # Unpacking all of it would fail.
    packed = features("text", gzip.compress(content, 1)[:-100])
    assert plain["text_bytes"] == len(content)
    assert {name for name in plain if plain[name] != packed[name]} == {"text_bytes", "text_lines"}


def test_text_of_a_folder_ignores_names_and_packing(tmp_path):
    folders = {"one": {"a": CNF, "b": MPS}, "two": {"z": gzip.compress(CNF), "deep/a": MPS}, "empty": {}}
    found = {}
    for folder, files in folders.items():
        (tmp_path / folder / "deep").mkdir(parents=True)
        for name, content in files.items():
            (tmp_path / folder / name).write_bytes(content)
        found[folder] = BUILTINS["text"].extract(str(tmp_path / folder))
    assert found["one"] == found["two"]
    assert found["one"]["text_bytes"] == len(CNF + MPS)
    assert not any(found["empty"].values())


@pytest.mark.parametrize(("name", "extra"), [("cnf", "sat"), ("opb", "sat"), ("mip", "mip")])
def test_a_missing_library_names_its_extra(name, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, LIBRARIES[name], None)
    with pytest.raises(MissingBackendError, match=f"extra `{extra}`"):
        BUILTINS[name].prepare()


def test_a_version_names_the_library_and_builtins_can_be_pickled():
    pytest.importorskip("gbdc")
    assert f"gbdc {metadata.version('gbdc')}" in BUILTINS["cnf"].version()
    assert pickle.loads(pickle.dumps(BUILTINS)) == BUILTINS


def test_the_table_imports_no_library():
    code = "import sys; from asel.extractors import BUILTINS; print({'numpy', 'gbdc', 'highspy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
