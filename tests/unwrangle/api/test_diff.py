import json
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from support.running import command
from unwrangle import Refusal, diff
from unwrangle.emit.frames import to_table
from unwrangle.report.changes import diff_to_text
from unwrangle.tables.equality import table_difference
from unwrangle.tables.reading import flattened, read_cells

CLEAN = pd.DataFrame(
    {
        "code": ["007", "012", "300"],
        "name": ["Åsa, Jr", "Bo", None],
        "kg": [1234.5, -2.25, None],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-05"]),
    }
)
SAVED = {
    "plain": 'code,name,kg,day\n007,"Åsa, Jr",1234.5,2024-01-31\n'
    "012,Bo,-2.25,2024-02-01\n300,,NA,2024-03-05\n",
    "excel": "\ufeffsep=;\r\ncode;name;kg;day\r\n007;Åsa, Jr;1.234,5;31.01.2024\r\n"
    "012;Bo;-2,25;01.02.2024\r\n300;;;05.03.2024",
    "titled": "Parcels\n\ncode\tname\tkg\tday\t\n007\tÅsa, Jr\t1,234.5\t31/01/2024\t\n\t\t\t\t\n"
    "012\t Bo \t(2.25)\t01/02/2024\t\n300\t\t\t05/03/2024\t\n\n",
}


def table_of(frame):
    return to_table(flattened(frame))


def read_table(path):
    return table_of(read_cells(path).frame)


@pytest.fixture
def diff_of(tmp_path):
    def run(before, after, **how):
        for name, text in (("a.csv", before), ("b.csv", after)):
            (tmp_path / name).write_text(text, "utf-8")
        return diff(tmp_path / "a.csv", tmp_path / "b.csv", **how)

    return run


def changed(found):
    return [(cell.key, cell.column, cell.old, cell.new) for cell in found.changes.first_cells]


@pytest.mark.parametrize("form", SAVED)
def test_text_files_as_people_save_them(form, tmp_path):
    (tmp_path / "t.csv").write_bytes(SAVED[form].encode())
    assert table_difference(table_of(CLEAN), read_table(tmp_path / "t.csv")) is None


def test_other_formats(tmp_path):
    CLEAN.to_parquet(tmp_path / "t.parquet")
    CLEAN.to_feather(tmp_path / "t.arrow")
    CLEAN.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    for file in tmp_path.iterdir():
        assert table_difference(table_of(CLEAN), read_table(file)) is None


def test_what_could_be_read_in_two_ways_stays_as_written(tmp_path):
    (tmp_path / "t.csv").write_text("n;day\n1,234;01/02/2024\n")
    assert [column.type for column in read_table(tmp_path / "t.csv").columns] == ["text", "text"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "holds no table"),
        ("t.csv", b"a\n\xe9\n", "not in UTF-8"),
        ("t.xlsx", b"a,b", "cannot be read as .xlsx"),
        ("t.doc", b"a,b", "Cannot tell the format"),
    ],
)
def test_bad_files_are_refused(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=message):
        read_table(tmp_path / name)


def test_a_change_is_explained_without_code(tmp_path):
    before = pd.DataFrame({"shop": list("abab"), "sold": [1, 2, 4, 8]})
    after = before.groupby("shop").sum()
    assert diff(before, after).steps[0].type == "combine_rows_summarize"
    before.to_csv(tmp_path / "before.csv", index=False)
    after.to_csv(tmp_path / "after.csv", sep=";")
    done = command("diff", "before.csv", "after.csv", cwd=tmp_path)
    assert done.returncode == 0 and "Summarise by shop: sold = sum of sold" in done.stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("98765432.11", "98765432.12"),
        ("9007199254740993", "9007199254740992"),
        ("0.12345678901234567891", "0.12345678901234567892"),
        ("2e-15", "4e-31"),
        ("NA", ""),
        ("007", "7"),
        ("pier ", "pier"),
        ("pier", "Pier"),
        ("2024-01-01T10:00:00+01:00", "2024-01-01T10:00:00Z"),
    ],
)
def test_the_least_change_is_shown_with_its_key(diff_of, old, new):
    found = diff_of(f"id,v\na,4\nb,{old}\n", f"id,v\na,4\nb,{new}\n")
    assert changed(found) == [({"id": "b"}, "v", old, new)]
    assert found.steps[0].changed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (2**53 + 1, 2**53),
        (Decimal("1.00000000000000000001"), Decimal("1.00000000000000000002")),
        (float("nan"), None),
        ("", None),
        (pd.Timestamp(0, tz="UTC"), pd.Timestamp(0, tz="Europe/Oslo")),
    ],
)
def test_the_least_change_in_parquet(old, new, tmp_path):
    for name, value in (("a.parquet", old), ("b.parquet", new)):
        parquet.write_table(pa.table({"id": [1, 2], "v": [value, None]}), tmp_path / name)
    found = diff(tmp_path / "a.parquet", tmp_path / "b.parquet")
    assert (found.changes.cells, found.steps[0].changed) == (1, True)


def test_cells_are_found_among_rows_that_moved_came_and_went(diff_of):
    found = diff_of("k,v\na,1.5\nb,2\nc,3\nd,4\n", "k,v\nd,4\na,1.50\nb,2.0000000000001\ne,9\n")
    text = diff_to_text(found)
    assert "row 2 → 3 (k b), v: 2 → 2.0000000000001" in text
    assert [row.cells["k"] for row in found.changes.first_removed] == ["c"]
    assert [row.cells["k"] for row in found.changes.first_added] == ["e"]
    assert (found.changes.cells, found.changes.respelt) == (1, 1)


def test_a_change_outside_the_cells_is_said(diff_of):
    found = diff_of("May\n\na,b,c\n1,2,3\n", "June\n\na,b,c\n1,2,3\n")
    assert "line 1 of 4 differs" in found.notes[0]
    assert diff_of("a,b\n1,2\n", "a,b\n1,2\n").notes == ()


def test_a_total_that_is_a_cent_off_is_no_sum(diff_of):
    parts = "k,v\na,98765432\na,0.11\nb,3\n"
    assert "sum" in diff_of(parts, "k,v\na,98765432.11\nb,3\n").steps[0].sentence
    assert "sum" not in diff_of(parts, "k,v\na,98765432.12\nb,3\n").steps[0].sentence


def test_tolerance(diff_of, tmp_path):
    found = diff_of("k,v\na,500\nb,0.3\nc,7\n", "k,v\na,504\nb,0.31\nc,8\n", tolerance=0.01)
    assert (changed(found), found.changes.tolerated) == ([({"k": "c"}, "v", "7", "8")], 2)
    options = ("--tolerance", "0.2", "--format", "json")
    data = json.loads(command("diff", "a.csv", "b.csv", *options, cwd=tmp_path).stdout)
    assert (data["changes"]["cells"], data["steps"][0]["changed"]) == (0, False)
    with pytest.raises(Refusal, match="from 0 up"):
        diff(CLEAN, CLEAN, tolerance=-1)
