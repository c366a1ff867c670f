"""No file is lost to an explanation."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.tracing import trace_in


def lay_out(folder, **files):
    for name, text in files.items():
        path = folder / name.replace("__", "/")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_each_file_is_accounted_for(tmp_path, private_cache):
    lay_out(tmp_path, source="s", same="1\n", other="1\n2\n", swapped="a", gone="g", out__a="a")
    code = """
        import os, pathlib, shutil, tempfile
        open("source").read()
        for name in ("same", "other", "other", "new"):
            pathlib.Path(name).write_text("1\\n")
        with tempfile.NamedTemporaryFile("w", dir=".", delete=False) as file:
            file.write("b")
        os.replace(file.name, "swapped")
        os.remove("gone")
        shutil.rmtree("out"); os.mkdir("out"); os.chdir("out")
        open("a", "w").write("a")
    """
    files = {file.path: file for file in trace_in(tmp_path, code).end.files}
    assert {path: (file.use, file.difference) for path, file in files.items()} == {
        "source": ("read", None),
        "same": ("reproduced", None),
        "other": ("changed", "2 → 1 lines, differing from line 2"),
        "new": ("created", None),
        "swapped": ("changed", "line 1 of 1 differs"),
        "gone": ("changed", "it was removed"),
        "out/a": ("reproduced", None),
    }
    assert Path(files["other"].old_version).read_text() == "1\n2\n"
    assert sorted(contents(private_cache).values()) == [b"1\n2\n", b"a", b"g"]
    (run,) = (private_cache / "unwrangle" / "kept").iterdir()
    assert run.stat().st_mode & 0o077 == 0


def test_a_file_that_a_forked_child_overwrites_is_kept(tmp_path):
    lay_out(tmp_path, result="old")
    code = """
        import os
        if not os.fork():
            open("result", "w").close()
            os._exit(0)
        os.wait()
    """
    (file,) = trace_in(tmp_path, code).end.files
    assert (file.path, Path(file.old_version).read_text()) == ("result", "old")


def test_a_database_is_kept_before_a_table_is_written_to_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("create table orders (old)")
    before = (tmp_path / "shop.db").read_bytes()
    code = """
        import sqlite3, pandas as pd
        pd.DataFrame({"a": [1]}).to_sql("orders", sqlite3.connect("shop.db"), if_exists="replace")
    """
    run = trace_in(tmp_path, code)
    assert Path(run.end.files[-1].old_version).read_bytes() == before
    assert run.steps[-1].outputs == ()


@pytest.mark.parametrize(("sql", "is_kept"), [("delete from t", True), ("select * from t", False)])
def test_a_database_is_kept_before_a_statement_that_changes_it(tmp_path, sql, is_kept):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("create table t as select 1")
    before = (tmp_path / "shop.db").read_bytes()
    code = f"""
        import sqlite3
        with sqlite3.connect("file:shop.db?mode=rw", uri=True) as database:
            database.cursor().execute({sql!r})
    """
    files = trace_in(tmp_path, code).end.files
    kept = [Path(file.old_version).read_bytes() for file in files if file.old_version]
    assert kept == [before] * is_kept


def test_a_file_that_compiled_code_writes_is_kept(tmp_path):
    (tmp_path / "a.parquet").write_text("old")
    code = """
        import pyarrow as pa, pyarrow.parquet as pq
        pq.write_table(pa.table({"a": [1]}), "a.parquet")
    """
    (file,) = trace_in(tmp_path, code).end.files
    assert Path(file.old_version).read_text() == "old"


def test_a_file_is_not_overwritten_if_it_cannot_be_kept(tmp_path, monkeypatch):
    lay_out(tmp_path, result="old", blocked="")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "blocked"))
    run = trace_in(tmp_path, "open('result', 'w')")
    assert "could not keep the old version" in run.end.failure.message
    assert (tmp_path / "result").read_text() == "old"


def test_the_parquet_writers_keep_what_they_replace(tmp_path):
    lay_out(tmp_path, one="1", parts__old="2", sales__stays="3")
    code = """
        import pandas as pd, pyarrow as pa, pyarrow.dataset as ds, pyarrow.parquet as pq
        table = pa.table({"a": [1], "b": [2]})
        with pq.ParquetWriter("one", table.schema) as writer:
            writer.write_table(table)
        how = {"format": "parquet", "existing_data_behavior": "delete_matching"}
        ds.write_dataset(table, base_dir="parts", **how)
        table.to_pandas().to_parquet("sales", partition_cols=["a"])
    """
    files = trace_in(tmp_path, code).end.files
    assert {file.path: Path(file.old_version).read_text() for file in files} == {
        "one": "1",
        "parts/old": "2",
    }


def test_the_same_content_is_kept_once(tmp_path, private_cache):
    copies = []
    for _ in range(2):
        lay_out(tmp_path, first="old", second="old")
        files = trace_in(tmp_path, "open('first', 'w'); open('second', 'w')").end.files
        copies += [Path(file.old_version) for file in files]
    assert [copy.read_text() for copy in copies] == ["old"] * 4
    assert len({copy.stat().st_ino for copy in copies}) == 1
    assert len(contents(private_cache)) == 2


def test_a_workbook_that_differs_only_in_its_time_is_reproduced(tmp_path, private_cache):
    code = """
        import datetime, openpyxl
        book = openpyxl.Workbook()
        book.properties.created = datetime.datetime({}, 1, 1)
        book.active["A1"].font = openpyxl.styles.Font(bold={})
        book.save("book.xlsx")
    """
    uses = [
        trace_in(tmp_path, code.format(year, bold)).end.files[-1].use
        for year, bold in [(2001, False), (2002, False), (2002, True)]
    ]
    assert uses == ["created", "reproduced", "changed"]
    assert len(contents(private_cache)) == 1
