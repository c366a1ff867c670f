import gzip
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from unwrangle.tables.files import ByValue, file_difference


def gzipped(path, value, year):
    path.write_bytes(gzip.compress(b"a\n%d\n" % value, mtime=year))


def zipped(path, value, year):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo("t.csv", (year, 1, 1, 0, 0, 0)), f"a\n{value}\n")


def workbook(path, value, year):
    book = openpyxl.Workbook()
    book.properties.created = datetime(year, 1, 1)
    book.create_sheet("second").append(["a", value])
    book.save(path)


def pdf(path, value, year):
    path.write_bytes(b"%%PDF-1.4\n/CreationDate (D:%d0101)\n%d 0 l\n" % (year, value))


def stata(path, value, year):
    pd.DataFrame({"a": [value]}).to_stata(path, time_stamp=datetime(year, 1, 1))


def database(path, value, year):
    with closing(sqlite3.connect(path)) as connection:
        pd.DataFrame({"a": [value + 10]}).to_sql("t", connection)
        for _ in range(year - 2000):  # each commit counts up in the file's header
            connection.executescript("UPDATE t SET a = a + 1; UPDATE t SET a = a - 1")


@pytest.mark.parametrize("write", [gzipped, zipped, workbook, pdf, stata, database])
@pytest.mark.parametrize("by_value", [None, ByValue()])
def test_the_time_of_writing_is_no_difference_and_a_value_is(write, by_value, tmp_path):
    first, later, other = (tmp_path / name for name in "abc")
    write(first, 1, 2001), write(later, 1, 2002), write(other, 2, 2001)
    assert first.read_bytes() != later.read_bytes()
    assert file_difference(first, later, by_value) is None
    assert file_difference(first, other, by_value) is not None
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("second", "by_value", "message"),
    [
        (b"a,b\n0.3,NA\n7,1234567890123\n", None, None),
        (b"a,b\n0.30000000000000004,NaN\n7.0,1234567890123\n", ByValue(), None),
        (b"a,b\n0.30000000000000004,NA\n7,1234567890123\n", None, "line 2 of 3 differs"),
        (b"a,b\n0.3,NA\n7,1234567890124\n", ByValue(), "line 3 of 3 differs"),
        (b"a,b\n0.3,\n007,1234567890123\n", ByValue(), "2 of 3 lines differ, from line 2"),
        (b"a,b\r\n0.3,NA\r\n7,1234567890123\r\n", ByValue(), "only the line endings differ"),
        (b"a,b\n", None, "3 → 1 lines, differing from line 2"),
        (b"\x1f\x8b\x08 damaged", None, "its bytes differ (27 before, 11 now)"),
    ],
)
def test_how_text_differs(second, by_value, message, tmp_path):
    (tmp_path / "a").write_bytes(b"a,b\n0.3,NA\n7,1234567890123\n")
    (tmp_path / "b").write_bytes(second)
    found = file_difference(tmp_path / "a", tmp_path / "b", by_value)
    assert (found and found.message) == message


def test_importing_it_loads_no_table_library():
    code = "import sys, unwrangle.tables.files; print({'pyarrow', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
