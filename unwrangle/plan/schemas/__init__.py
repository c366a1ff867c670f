"""The schema that each operation leaves, worked out without running or emitting anything.

The pass never fails. Where names come from the data, or from code that was not understood, the
schema is open; a type that cannot be told is `other`.
"""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.table import Table
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Expression, Items
from unwrangle.plan.expression_types import type_of
from unwrangle.plan.schemas import columns, computing, joins, reshaping, stacking
from unwrangle.plan.schemas.operation_input import OperationInput
from unwrangle.plan.types import Environment, Schema

_SAME_COLUMNS = (
    op.Same, op.Save, op.Filter, op.DropMissing, op.Distinct, op.TakeRows, op.RepeatRows,
    op.Reindex, op.TopRows,
)  # fmt: skip


def schema_after(operation: op.Operation, schema: Schema, environment: Environment) -> Schema:
    """The operation may be symbolic or bound."""
    table = OperationInput(schema, environment)
    match operation:
        case op.Load():
            return _loaded(operation)
        case op.Create():
            return computing.create(operation, table)
        case op.Compute():
            return computing.compute(operation, table)
        case op.Summarise():
            return computing.summarise(operation, table)
        case op.SummaryRows():
            return computing.summary_rows(operation, table)
        case op.SplitTable():
            return computing.split_table(operation, table)
        case op.Select():
            return columns.select(operation, table)
        case op.Relocate():
            return columns.relocate(operation, table)
        case op.Rename():
            return columns.rename(operation, table)
        case op.SetIndex():
            return columns.set_index(operation, table)
        case op.ResetIndex():
            return columns.reset_index(operation, table)
        case op.Sort():
            return _sorted(operation, schema)
        case op.Join():
            return joins.join(operation, table, schema_of(operation.other, environment))
        case op.JoinAll():
            return joins.join_all(operation, table)
        case op.UpdateJoin():
            return joins.update_join(operation, table, schema_of(operation.other, environment))
        case op.Stack():
            others = [schema_of(other, environment) for other in operation.others]
            return stacking.stack(operation, table, others)
        case op.Beside():
            others = [schema_of(other, environment) for other in operation.others]
            return stacking.beside(operation, table, others)
        case op.AddRows():
            return stacking.add_rows(operation, table)
        case op.Complete():
            return stacking.complete(operation, table)
        case op.Fold():
            return reshaping.fold(operation, table)
        case op.Unfold():
            return reshaping.unfold(operation, table)
        case op.Transpose():
            return reshaping.transpose(operation, table)
        case op.SeparateColumn():
            return reshaping.separate_column(operation, table)
        case op.SeparateRows():
            return reshaping.separate_rows(operation, table)
        case op.Unite():
            return reshaping.unite(operation, table)
    assert isinstance(operation, _SAME_COLUMNS), f"{type(operation).__name__} has no schema rule"
    return schema


def schema_of(expression: Expression | None, environment: Environment) -> Schema:
    """The schema of the table, or list of tables, that an expression gives."""
    if expression is None:
        return Schema()
    if isinstance(expression, op.Nested):
        schema = schema_of(expression.plan.table, environment)
        for operation in expression.plan.operations:
            schema = schema_after(operation, schema, environment)
        return schema
    value = type_of(expression, environment)
    if value.shape in ("list", "dict") or isinstance(value.seen, list | dict):
        held = list(value.seen.values()) if isinstance(value.seen, dict) else value.seen
        items = held if isinstance(held, list) else []
        return _listed(tuple(Schema.of(item) for item in items if isinstance(item, Table)))
    if value.schema and (value.schema.columns or value.seen):
        return value.schema
    return Schema(is_open=True)


def _listed(parts: tuple[Schema, ...]) -> Schema:
    every = {name: type for part in parts for name, type in part.columns.items()}
    return Schema(every, parts[0].index if parts else (), is_open=not parts, parts=parts)


def _loaded(load: op.Load) -> Schema:
    has_names = load.options.get("row.names", Items(())) != Items(())
    index = (op.ROW_NAMES,) if has_names else ()
    return Schema(dict.fromkeys(index, "text"), index, is_open=True)


def _sorted(sort: op.Sort, schema: Schema) -> Schema:
    # A stable sort leaves ties in the order that they had, however far that was defined.
    keeps_ties = sort.stable and schema.order == "fixed"
    return replace(schema, order="fixed" if keeps_ties else "up_to_ties")
