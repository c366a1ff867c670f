"""The schema after a join."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from unwrangle.plan.column_names import any_of, joined_names, merged_keys
from unwrangle.plan.expression import Expression, Field, Named, Term, rewrite
from unwrangle.plan.operation import ColumnName, Join, JoinAll, JoinKey, Outputs, UpdateJoin
from unwrangle.plan.schemas.computing import with_outputs
from unwrangle.plan.schemas.operation_input import OperationInput
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import Schema, widest

_PARTNER = "i."
"""The prefix of the other table's columns in an update join."""


def key_names(
    keys: tuple[JoinKey, ...] | None, table: OperationInput, other: Schema
) -> tuple[list[str], list[str]]:
    """The key columns of each side."""

    def side(names: Iterable[ColumnName]) -> list[str]:
        # A name may stand twice, as in `x >= low, x <= high`, so this is no selection.
        return [each for name in names for each in table.picked(Named((name,))) or ()]

    if keys is None:
        shared = [name for name in table.schema.visible if name in other.visible]
        return shared, shared
    return side(key.left for key in keys), side(key.right for key in keys)


def join_all(operation: JoinAll, table: OperationInput) -> Schema:
    left, *rest = table.schema.parts or (table.schema,)
    for part in rest or [left]:
        left = join(operation.join, table.on(left), part.opened())
    return left


def join(operation: Join, table: OperationInput, other: Schema) -> Schema:
    left = table.schema
    if operation.how in ("semi", "anti"):
        return left
    keys = () if operation.how == "cross" else operation.keys
    left_keys, right_keys = key_names(keys, table, other)
    other = other.without(name for name in other.index if name not in right_keys)
    tests = [key.test for key in keys or ()]
    tests = tests if len(tests) == len(left_keys) else ["=="] * len(left_keys)
    pairs = list(zip(left_keys, right_keys, tests, strict=False))
    merged = merged_keys(pairs, operation.right_keys, operation.order == "right")
    left_names, right_names = joined_names(
        list(left.columns), list(other.columns), merged, operation.suffixes, operation.prefixes
    )
    columns = {new: left.columns[old] for old, new in left_names.items()}
    columns |= {new: other.columns[old] for old, new in right_names.items()}
    # Rows that only the other table has bring their own keys.
    for name, partner in merged if operation.how in ("right", "full") else ():
        if name in columns and partner in other.columns:
            columns[name] = widest((columns[name], other.columns[partner]))
    columns |= {operation.indicator: "category"} if operation.indicator else {}
    after = left.with_columns(columns).opened(other.is_open)
    if operation.method == "sort_merge":
        after = after.keeping(any_of(left_keys, columns))
    return replace(after, order="open") if operation.order == "open" else after


def _is_other(table: Expression, operation: UpdateJoin) -> bool:
    # Binding works a nested table out anew wherever it stands.
    return table == operation.other or getattr(table, "name", 0) == getattr(
        operation.other, "name", 1
    )


def on_pairs(operation: UpdateJoin, own: Schema, other: Schema) -> tuple[Outputs, Schema]:
    """The outputs as they are computed on the matched pairs of rows, and the schema of those."""

    def prefixed(term: Term) -> Term | None:
        if isinstance(term, Field) and term.of is not None and _is_other(term.of, operation):
            if not isinstance(term.name, str):
                raise Unreadable("a computed name in an update join is not supported")
            return Field(_PARTNER + term.name)
        return None

    pairs = own.adding({_PARTNER + name: type for name, type in other.columns.items()})
    return rewrite(operation.outputs, prefixed), pairs


def update_join(operation: UpdateJoin, table: OperationInput, other: Schema) -> Schema:
    try:
        outputs, pairs = on_pairs(operation, table.schema, other)
    except Unreadable:
        return table.schema.opened()
    return with_outputs(table.schema, outputs, table.on(pairs))
