"""A plain file costs no start-up time for codecs."""

from tests.helpers.programs import python

READING = """
import sys
from pathlib import Path
from asel.common import open_text
with open_text(Path(sys.argv[1])) as stream:
    print(stream.read(), "xopen" in sys.modules)
"""


def test_a_plain_file_is_read_without_the_codecs(tmp_path):
    (tmp_path / "plain.toml").write_text("text", encoding="utf-8-sig")
    assert python("-c", READING, tmp_path / "plain.toml").stdout == "text False\n"
