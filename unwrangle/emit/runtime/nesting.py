"""Columns whose cells are tables or lists."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.emit.runtime.stacking import bind_rows
from unwrangle.emit.runtime.tables import new_table, take_or_blank
from unwrangle.emit.runtime.values import is_scalar, lined_up, simplified, vector


def map_tables(function: Callable[..., Any], *columns: Any, keep_lists: bool = False) -> pd.Series:
    """Calls the function with each table of the first column, and the values beside it."""
    series = lined_up(*columns)
    results = [function(*cells) for cells in zip(*series, strict=True)]
    if keep_lists:
        cells = [r if isinstance(r, pd.DataFrame) else vector(r).tolist() for r in results]
        return pd.Series(cells, series[0].index, object)
    singles = [result if is_scalar(result) else vector(result).item() for result in results]
    return simplified(singles).set_axis(series[0].index)


def items_as_row(cells: pd.Series) -> pd.Series:
    """Each list as a table of one row, whose columns are numbered from 1."""
    lists = ([] if cell is None else vector(cell) for cell in cells)
    rows = [new_table({str(n): item for n, item in enumerate(items, 1)}) for items in lists]
    return pd.Series(rows, cells.index, object)


def unnest(
    table: pd.DataFrame, column: str, separator: str | None = None, keep_empty: bool = False
) -> pd.DataFrame:
    """Puts the rows of each cell's table in the column's place, and repeats the other columns."""
    cells = [pd.DataFrame() if is_scalar(cell) else cell for cell in table[column]]
    if keep_empty:
        cells = [cell if len(cell) else take_or_blank(cell, [-1]) for cell in cells]
    sizes = np.array([len(cell) for cell in cells], "int64")
    filled = np.repeat(np.array([len(cell.columns) > 0 for cell in cells], bool), sizes)
    inner = take_or_blank(bind_rows(cells), np.where(filled, filled.cumsum() - 1, -1))
    if separator is not None:
        inner = inner.add_prefix(column + separator)
    outer = take_or_blank(table, np.repeat(np.arange(len(table)), sizes))
    place = list(table).index(column)
    return pd.concat([outer.iloc[:, :place], inner, outer.iloc[:, place + 1 :]], axis="columns")
