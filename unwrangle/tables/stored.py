"""The tables in the formats that store typed cells: Parquet, Arrow, Excel and SQLite."""

from __future__ import annotations

import datetime
import io
import json
import sqlite3
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from unwrangle.tables.members import SQLITE, Member, as_stored, opening

GRID = {b"unwrangle": b"grid"}
"""Marks a table of text cells whose header, if it has one, is still among its rows."""


def is_grid(table: pa.Table) -> bool:
    return bool(table.schema.metadata == GRID)


def as_text(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Every digit of each value, and a time with its zone."""
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_duration(values.type):
        return _texts(values.to_pylist())
    try:
        return values.cast(pa.large_string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # nested values, and bytes
        return _texts(values.to_pylist())


def stored_tables(path: Path) -> dict[str, pa.Table]:
    """By sheet or name, and none for another format. The content tells the format, not the name."""
    start = opening(as_stored(path))
    if start.startswith(b"PAR1"):
        from pyarrow import parquet

        return {"": parquet.ParquetFile(path).read()}
    if start.startswith(b"ARROW1"):
        return {"": pa.ipc.open_file(path).read_all()}
    if start.startswith(b"\xff\xff\xff\xff"):
        return {"": pa.ipc.open_stream(path).read_all()}
    if start.startswith(SQLITE):
        return _database(path)
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                return {}
        try:
            return _workbook(path)
        except (LookupError, SyntaxError, TypeError) as error:  # openpyxl's, for damaged XML
            raise ValueError(error) from error
    return {}


def _database(path: Path) -> dict[str, pa.Table]:
    tables = {}
    # Reading must leave no journal beside the file, but must see what is in one that is there.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as connection:
        listing = (
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
            "AND name NOT GLOB 'sqlite_*' ORDER BY name"
        )
        for (name,) in connection.execute(listing).fetchall():
            cursor = connection.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
            names = [column[0] for column in cursor.description]
            columns = list(zip(*cursor, strict=True)) or [()] * len(names)
            tables[name] = pa.table([_column(cells) for cells in columns], names)
    return tables


def _column(cells: Sequence[Any]) -> pa.Array:
    """SQLite lets each cell have a type of its own."""
    is_mixed = len(set(map(type, cells)) - {type(None)}) > 1
    return _texts(cells) if is_mixed else pa.array(cells)


def _workbook(path: Path) -> dict[str, pa.Table]:
    """A formula stands for its value, or for itself where no value was saved with it."""
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    content = path.read_bytes()
    values, formulas = (
        load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (True, False)
    )
    with zipfile.ZipFile(path) as archive:
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        has_formulas = any(b"</f>" in archive.read(name) for name in sheets)
    tables = {}
    for sheet in values.worksheets:
        rows = _rows(sheet)
        if has_formulas:
            rows = [
                [formula if value is None else value for value, formula in zip(*both, strict=True)]
                for both in zip(rows, _rows(formulas[sheet.title]), strict=True)
            ]
        tables[sheet.title] = grid(rows)
    return tables


def _rows(sheet: Any) -> list[Sequence[Any]]:
    sheet.reset_dimensions()  # some writers declare every sheet to be one cell
    return list(sheet.iter_rows(values_only=True))


def grid(rows: Sequence[Sequence[Any]]) -> pa.Table:
    """Rows of any lengths as a table of text, without the empty rows and columns at its end."""
    filled = [
        max((at for at, cell in enumerate(row, 1) if cell not in (None, "")), default=0)
        for row in rows
    ]
    height = max((number for number, width in enumerate(filled, 1) if width), default=0)
    columns = {
        str(at): _texts(row[at] if at < len(row) else None for row in rows[:height]).fill_null("")
        for at in range(max(filled, default=0))
    }
    return pa.table(columns, metadata=GRID)


def _texts(cells: Iterable[Any]) -> pa.Array:
    return pa.array([None if cell is None else _spelt(cell) for cell in cells], pa.large_string())


def _spelt(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def as_lines(table: pa.Table) -> Member:
    """The table as text, with a line for each row."""
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    header = [] if is_grid(table) else [table.column_names]
    lines = (json.dumps(row, ensure_ascii=False, default=str) for row in (*header, *rows))
    return partial(io.BytesIO, "\n".join(lines).encode())
