"""Arrow's types as ours, and the tables that a column's cells hold."""

from __future__ import annotations

import pyarrow as pa

from unwrangle.core.table import Column, ColumnType, Table


def column_type(arrow: pa.DataType) -> tuple[ColumnType, pa.DataType | None]:
    """Our name for an Arrow type, and the type in which we hold it if that is another."""
    types = pa.types
    if types.is_string(arrow) or types.is_large_string(arrow):
        return "text", pa.large_string()
    if types.is_floating(arrow) or types.is_decimal(arrow):
        return "number", pa.float64()
    if types.is_integer(arrow):
        return "integer", None if arrow in (pa.int32(), pa.uint64()) else pa.int64()
    if types.is_boolean(arrow) or types.is_null(arrow):
        return "boolean", pa.bool_()
    if types.is_dictionary(arrow):
        return "category", None
    if types.is_date(arrow):
        return "date", pa.date32()
    if types.is_timestamp(arrow):
        return "datetime", None
    if types.is_duration(arrow):
        return "duration", None
    return ("list" if types.is_list(arrow) or types.is_large_list(arrow) else "other"), None


def rows_in(column: Column) -> Table:
    """The tables in a column's cells, one below the other."""
    assert column.cells is not None
    rows = column.cells.flatten()
    parts = zip(rows.type, rows.flatten(), strict=True)
    columns = (Column(part.name, values, column_type(part.type)[0]) for part, values in parts)
    return Table(tuple(columns), len(rows))
