"""The tables in the files that a script wrote."""

from __future__ import annotations

import csv
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from unwrangle.core import operation as op
from unwrangle.core.expression import Fixed
from unwrangle.core.table import Column, ColumnType, Table
from unwrangle.port.compare.run import Pass, Run

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class Saved(NamedTuple):
    path: str
    table: str
    made: Pass | None = None
    left_out: tuple[str, ...] = ()
    """The table's columns that are not in the file."""


def saved_tables(run: Run) -> list[Saved]:
    """A file stands for the table that was last saved to it, and a workbook for each."""
    found: dict[object, Saved] = {}
    for made in run.passes:
        for path in made.written if made.inputs else ():
            options = _options(made)
            saved = Saved(
                path, _as_formatted(run, made, options), made, _left_out(run, made, path, options)
            )
            found[path, options.get("sheet_name")] = saved
    traced = {saved.path for saved in found.values()}
    written = (
        file.path for file in run.end.files if file.use != "read" and file.path not in traced
    )
    return [
        *found.values(),
        *(Saved(path, table) for path in written if (table := _read_back(run, path))),
    ]


def _options(made: Pass) -> dict[str, object]:
    return {
        name: value.value if isinstance(value, Fixed) else value
        for save in made.operations
        if isinstance(save, op.Save)
        for name, value in save.options.items()
        if isinstance(value, Fixed | str | bool) or name == "columns"
    }


def _left_out(run: Run, made: Pass, path: str, options: dict[str, object]) -> tuple[str, ...]:
    outline = run.outlines[made.inputs[0]]
    if "columns" in options and Path(path).suffix == ".csv" and (file := run.written(path)):
        with file.open(errors="replace", newline="") as text:
            header = next(csv.reader(text), [])
        if any(name in outline for name in header):
            return tuple(name for name in outline.names if name not in header)
    is_readr = str(options.get("function")).startswith(("write_csv", "write_tsv", "fwrite"))
    keeps_index = options.get("index", options.get("row.names", not is_readr))
    return () if keeps_index else outline.names[: outline.index]


def _as_formatted(run: Run, made: Pass, options: dict[str, object]) -> str:
    """The saved table, or with `float_format` what is left of it in the file."""
    form, key = options.get("float_format"), f"{made.inputs[0]} saved by {made.number}"
    if not isinstance(form, str) or not form.startswith("%") or form[-1] not in "fgeFGE":
        return made.inputs[0]

    def rounded(column: Column) -> Column:
        written = np.char.mod(form, column.values.to_numpy(zero_copy_only=False))
        return replace(column, values=pa.array(written.astype(float), from_pandas=True))

    table = run.shelf.table(made.inputs[0])
    columns = tuple(rounded(c) if c.type == "number" else c for c in table.columns)
    run.shelf.put(replace(table, columns=columns, id=key), table)
    untouched = frozenset(c.name for c in columns if c.type != "number")
    run.makers[key] = replace(
        made, operations=(), outputs=(key,), in_place=True, untouched=untouched
    )
    return key


def _read_back(run: Run, path: str) -> str | None:
    """The table in a file that no examined step wrote, such as one of many in a loop."""
    from pyarrow import csv as arrow_csv

    file, separator = run.written(path), _SEPARATORS.get(Path(path).suffix.lower())
    if file is None or separator is None:
        return None
    missing = arrow_csv.ConvertOptions(null_values=["", "NA"], strings_can_be_null=True)
    try:
        read = arrow_csv.read_csv(
            file,
            None,
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            missing,
        )
    except pa.ArrowInvalid:  # it holds no table
        return None
    columns = {
        name: Column(name, values.combine_chunks(), _type_of(values.type))
        for name, values in zip(read.column_names, read.columns, strict=True)
    }
    run.shelf.put(Table(tuple(columns.values()), read.num_rows, f"file {path}"))
    return f"file {path}"


def _type_of(kind: pa.DataType) -> ColumnType:
    tests: dict[ColumnType, Callable[[pa.DataType], bool]] = {
        "integer": pa.types.is_integer,
        "number": pa.types.is_floating,
        "boolean": pa.types.is_boolean,
        "date": pa.types.is_date,
        "datetime": pa.types.is_timestamp,
    }
    return next((name for name, test in tests.items() if test(kind)), "text")
