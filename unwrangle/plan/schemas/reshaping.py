"""The schema after a pivot, or after splitting or uniting columns."""

from __future__ import annotations

from unwrangle.core.table import ColumnType
from unwrangle.plan import operation as op
from unwrangle.plan.column_names import placed, united
from unwrangle.plan.expression import Combined, Everything, Named, Selection
from unwrangle.plan.schemas.operation_input import OperationInput
from unwrangle.plan.types import Schema, widest


def kept_by_fold(keep: Selection, schema: Schema) -> Selection:
    extra = Named(tuple(name for name in schema.hidden if name not in schema.index))
    return Combined("union", (keep, extra)) if extra.names else keep


def _value_type(columns: Selection, table: OperationInput) -> ColumnType:
    types = table.schema.types(table.picked(columns) or ()).values()
    return widest(types) if types else "other"


def _names_type(operation: op.Fold, table: OperationInput) -> ColumnType:
    if operation.names_as_category:
        return "category"
    if not operation.sets:
        return "text"
    return "integer" if operation.labels is None else table.type_of(operation.labels).type


def fold(operation: op.Fold, table: OperationInput) -> Schema:
    schema, picked = table.schema, table.picked(operation.columns)
    kept: list[str] | None = list(schema.without(picked or ()).columns)
    if operation.keep is not None:
        kept = table.picked(kept_by_fold(operation.keep, schema))
    names = table.picked(Named(operation.names_to))
    made: dict[str, ColumnType] = dict.fromkeys(
        (name for name in names or () if name not in ("", ".value")),
        _names_type(operation, table),
    )
    sets = operation.sets or ((operation.values_to, operation.columns),)
    values = {table.picked_name(name): _value_type(columns, table) for name, columns in sets}
    by_name = ".value" in (names or ())
    made |= {name: type for name, type in values.items() if name is not None and not by_name}
    is_open = by_name or None in (picked, kept, names, *values)
    return schema.keeping(kept or ()).adding(made).opened(is_open)


def unfold_keys(operation: op.Unfold) -> Selection:
    rest = Combined("without", (Everything(), operation.names_from, operation.values_from))
    return operation.keys or rest


def unfold(operation: op.Unfold, table: OperationInput) -> Schema:
    keys = table.schema.types(table.picked(unfold_keys(operation)) or ())
    return Schema(keys, is_open=True, order=table.schema.order)


def transpose(operation: op.Transpose, table: OperationInput) -> Schema:
    name = None if operation.names_to is None else table.picked_name(operation.names_to)
    index = (op.ROW_NAMES,) if name == op.ROW_NAMES else ()
    return Schema({name: "text"} if name else {}, index, is_open=True)


def separate_column(operation: op.SeparateColumn, table: OperationInput) -> Schema:
    schema, source = table.schema, table.picked_name(operation.column)
    into = table.picked(Named(tuple(name for name in operation.into if name is not None)))
    if source is None or source not in schema.columns or into is None:
        return schema.opened()
    order = placed(list(schema.columns), source, into, operation.place)
    type: ColumnType = "other" if operation.convert else "text"
    return schema.keeping(order).adding(dict.fromkeys(into, type))


def separate_rows(operation: op.SeparateRows, table: OperationInput) -> Schema:
    picked = table.picked(operation.columns) or ()
    if isinstance(operation, op.Unnest):
        return table.schema.without(picked).opened()
    is_text = isinstance(operation, op.SplitText) and not operation.convert
    type: ColumnType = "text" if is_text else "other"
    return table.schema.adding(dict.fromkeys(picked, type))


def unite(operation: op.Unite, table: OperationInput) -> Schema:
    schema = table.schema
    name, sources = table.picked_name(operation.name), table.picked(operation.columns)
    if name is None or sources is None or not schema.has(sources):
        return schema.opened()
    order = united(list(schema.columns), name, sources, operation.keep_sources)
    return schema.keeping(order).adding({name: "text"})
