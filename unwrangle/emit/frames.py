"""Traced tables as the pandas frames that emitted code works on, and back."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from unwrangle.core.arrow import column_type, rows_in
from unwrangle.core.table import Column, Table

TEXT = pd.StringDtype("pyarrow")


def to_array(column: Column) -> Any:
    """The column's values as a pandas array whose missing values follow three-valued logic."""
    values = column.values
    if column.cells is not None and pa.types.is_struct(column.cells.type.value_type):
        rows, sizes = to_frame(rows_in(column)), column.cells.value_lengths()
        ends = pairwise([0, *sizes.fill_null(0).to_numpy().cumsum()])
        tables = [
            rows.iloc[start:end].reset_index(drop=True) if size.is_valid else None
            for size, (start, end) in zip(sizes, ends, strict=True)
        ]
        return pd.Series(tables, dtype=object).array
    if column.cells is not None:
        return pd.Series(column.cells.to_pylist(), dtype=object).array
    if column.type in ("integer", "number", "boolean"):
        return _masked(values)
    if column.type == "date":
        values = values.cast(pa.timestamp("us"))
    if pa.types.is_large_string(values.type):
        return pd.arrays.ArrowStringArray(values, dtype=TEXT)
    return values.to_pandas().array


def _table_cells(series: pd.Series) -> pa.Array:
    from unwrangle.emit.runtime.stacking import bind_rows

    rows = to_table(bind_rows(series.tolist()))
    structs = pa.StructArray.from_arrays([column.values for column in rows.columns], rows.names)
    sizes = [len(cell) if isinstance(cell, pd.DataFrame) else 0 for cell in series]
    return pa.LargeListArray.from_arrays(
        np.cumsum([0, *sizes]), structs, mask=pa.array(series.isna())
    )


def _masked(values: pa.Array) -> Any:
    if values.null_count:
        missing = values.is_null().to_numpy(zero_copy_only=False)
    else:
        missing = np.zeros(len(values), bool)
    if pa.types.is_boolean(values.type):
        truths = values.fill_null(False).to_numpy(zero_copy_only=False)
        return pd.arrays.BooleanArray(truths, missing)
    # The data buffer is read as it is, without a copy: the mask hides what stands under a null.
    kind = values.type.to_pandas_dtype()
    data = np.frombuffer(values.buffers()[1] or b"", kind, len(values) + values.offset)
    data = data[values.offset :]
    if pa.types.is_floating(values.type):
        return pd.arrays.FloatingArray(data.astype(np.float64, copy=False), missing)
    return pd.arrays.IntegerArray(data.astype(np.int64, copy=False), missing)


def to_series(column: Column) -> pd.Series:
    return pd.Series(to_array(column), name=column.name, copy=False)


def to_frame(table: Table, names: Iterable[str] | None = None) -> pd.DataFrame:
    """The table, or some of its columns, with the index as ordinary columns."""
    arrays = {name: to_array(table[name]) for name in (table.names if names is None else names)}
    return pd.DataFrame(arrays, index=pd.RangeIndex(table.rows), copy=False)


def to_column(series: pd.Series, name: str | None = None) -> Column:
    name = str(series.name) if name is None else name
    try:
        first = next(iter(series.dropna()), None) if series.dtype == object else None
        is_nested = isinstance(first, pd.DataFrame)
        values = _table_cells(series) if is_nested else pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # cells of several types
        return Column(name, _as_text(series), "other", str(series.dtype))
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    kind, held = column_type(values.type)
    if kind in ("list", "other"):
        cells = values if kind == "list" else None
        return Column(name, _as_text(series), kind, str(series.dtype), cells=cells)
    return Column(name, values.cast(held) if held else values, kind, str(series.dtype))


def to_table(frame: pd.DataFrame) -> Table:
    """A frame's columns as a table. Its index is left out."""
    return Table(tuple(to_column(series) for _, series in frame.items()), len(frame))


def _as_text(series: pd.Series) -> pa.Array:
    cells = zip(series, series.isna(), strict=True)
    return pa.array([None if missing else repr(cell) for cell, missing in cells], pa.large_string())
