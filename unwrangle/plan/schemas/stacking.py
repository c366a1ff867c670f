"""The schema after putting tables, or new rows, together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from unwrangle.core.table import ColumnType
from unwrangle.plan import operation as op
from unwrangle.plan.column_names import any_of, repaired_names
from unwrangle.plan.operation import ROW_LABELS, Across
from unwrangle.plan.schemas.computing import group_keys, with_outputs
from unwrangle.plan.schemas.operation_input import OperationInput
from unwrangle.plan.types import Schema, widest


def each_table(schemas: Iterable[Schema]) -> list[Schema]:
    """The tables, with those in a list in its place."""
    return [part for schema in schemas for part in (schema.parts or (schema,))]


def _widened(tables: Iterable[Schema]) -> dict[str, ColumnType]:
    columns: dict[str, ColumnType] = {}
    for table in tables:
        for name, type in table.columns.items():
            columns[name] = widest((columns.get(name, type), type))
    return columns


def stacked_types(operation: op.Stack, tables: Sequence[Schema]) -> dict[str, ColumnType]:
    """Each column's type, if it is to hold the values of all these tables."""
    columns = _widened(tables[:1] if operation.columns == "by_position" else tables)
    if operation.columns == "intersection":
        return {n: t for n, t in columns.items() if all(n in table.columns for table in tables)}
    return columns


def stack(operation: op.Stack, table: OperationInput, others: Sequence[Schema]) -> Schema:
    each = each_table([table.schema, *others])
    columns = stacked_types(operation, each)
    if operation.keep_levels:
        levelled = [name for name, type in each[0].columns.items() if type == "category"]
        columns |= each[0].types(name for name in levelled if columns.get(name) == "text")
    index = tuple(name for name in any_of(*(part.index for part in each)) if name in columns)
    is_open = any(schema.is_open for schema in (table.schema, *others))
    after = replace(table.schema, columns=columns, index=index, is_open=is_open, parts=None)
    if operation.drop_index:
        after = after.without(index)
    if operation.source is None:
        return after
    if (source := table.picked_name(operation.source.name)) is None:
        return after.opened()
    index = (source, *after.index) if after.index else ()
    type = _source_type(operation.source, table, [table.schema, *others])
    return replace(after, columns={source: type, **after.columns}, index=index)


def _source_type(
    source: op.SourceColumn, table: OperationInput, stacked: Sequence[Schema]
) -> ColumnType:
    if source.labels is not None:
        return table.type_of(source.labels).type
    if source.numbers_as_text:
        return "text"
    # A list may give its tables names in place of numbers.
    return "integer" if all(schema.parts is None for schema in stacked) else "other"


def beside(operation: op.Beside, table: OperationInput, others: Sequence[Schema]) -> Schema:
    first, *rest = each_table([table.schema, *others])
    parts = [first, *(part.without((*part.index, ROW_LABELS)) for part in rest)]
    names = repaired_names([n for part in parts for n in part.columns], operation.repeated_names)
    types = (type for part in parts for type in part.columns.values())
    after = replace(table.schema, columns=dict(zip(names, types, strict=True)), parts=None)
    return after.opened(any(other.is_open for other in others))


def add_rows(operation: op.AddRows, table: OperationInput) -> Schema:
    new = with_outputs(Schema(), operation.outputs, table)
    return table.schema.with_columns(_widened([table.schema, new])).opened(new.is_open)


def complete(operation: op.Complete, table: OperationInput) -> Schema:
    schema, grid = table.schema, group_keys(operation.by, table)
    for key in operation.keys:
        if isinstance(key, Across):
            picked = table.picked(key.columns)
            grid = grid.adding(schema.types(picked or ())).opened(picked is None)
        else:
            grid = with_outputs(grid, (key,), table)
    rest = {} if operation.keys_only else schema.without(grid.columns).columns
    return schema.with_columns({**grid.columns, **rest}).opened(grid.is_open)
