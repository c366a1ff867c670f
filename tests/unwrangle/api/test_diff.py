import pandas as pd
import pytest

from support.running import command
from unwrangle import Refusal, diff
from unwrangle.api.table_files import read_table, table_of
from unwrangle.inference.comparison import table_difference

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
