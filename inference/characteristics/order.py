"""C40 to C49: the order of columns and rows, and whether their cells are sorted."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwrangle.inference.characteristics.coded import CodedTables, Family


def _column_order(tables: CodedTables) -> list[bool]:
    continued = list(tables.partners.values())
    kept = set(continued)
    same = continued == [name for name in tables.inputs[0].names if name in kept]
    return [same, not same]


def _direction(values: NDArray[Any]) -> int:
    """1 if they rise, -1 if they fall, 2 if they are all equal, else 0."""
    rises, falls = (values[1:] > values[:-1]).any(), (values[1:] < values[:-1]).any()
    return int(rises) - int(falls) if rises or falls else 2


def _sorted_columns(tables: CodedTables) -> list[bool]:
    directions = {_direction(tables.after.columns[place].ordinals) for place in tables.fresh}
    return [0 in directions, 1 in directions, -1 in directions]


def _row_order(tables: CodedTables) -> list[bool]:
    """Rows keep their order unless their copies show otherwise."""
    if not tables.changed:
        return [True, False]
    old, new = tables.row_codes
    if tables.aligned:
        moved = bool((np.sort(old) == np.sort(new)).all())
    else:
        # Where rows are alike, a copy may be of any from the first of them to the last.
        order = np.argsort(old, kind="stable")
        ranked, copies = old[order], new[tables.copied_rows]
        first = order[ranked.searchsorted(copies)]
        last = order[ranked.searchsorted(copies, "right") - 1]
        moved = bool((np.maximum.accumulate(first) > last).any())
    return [not moved, moved]


def _sorted_rows(tables: CodedTables) -> list[bool]:
    """A row is read by its numbers, in the order of the columns."""
    after = tables.after
    place = {id(column.values): at for at, column in enumerate(after.table.columns)}
    numbers = sorted(
        (place[id(cells.column.values)], line)
        for line, cells in enumerate(after.columns)
        if cells.column.type in ("integer", "number")
    )
    lines = after.grid[[line for _, line in numbers]].view(np.float64)
    rises, falls = (lines[1:] > lines[:-1]).any(axis=0), (lines[1:] < lines[:-1]).any(axis=0)
    return [bool(rows.any()) for rows in (rises & falls, rises & ~falls, falls & ~rises)]


def _sorted(thing: str) -> list[str]:
    how = ("unsorted", "sorted in ascending order", "sorted in descending order")
    return [f"{thing} is {way}" for way in how]


FAMILIES = (
    Family(40, ["columns keep their order", "columns change their order"], _column_order),
    Family(42, _sorted("a new or changed column"), _sorted_columns),
    Family(45, ["rows keep their order", "rows change their order"], _row_order),
    Family(47, _sorted("an output row"), _sorted_rows),
)
