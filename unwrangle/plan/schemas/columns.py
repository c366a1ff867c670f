"""The schema after picking, moving and renaming columns, or setting the index."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.plan.column_names import any_of, relocated
from unwrangle.plan.expression import Current, Named, terms
from unwrangle.plan.operation import Relocate, Rename, ResetIndex, Select, SetIndex
from unwrangle.plan.schemas.operation_input import OperationInput
from unwrangle.plan.types import Schema


def select(operation: Select, table: OperationInput) -> Schema:
    schema, picked = table.schema, table.picked(operation.columns)
    if picked is None:
        return schema.opened()
    front = [name for name in schema.index if name not in picked]
    extra = [name for name in schema.hidden if name not in schema.index]
    return schema.keeping([*front, *picked, *extra])


def relocate(operation: Relocate, table: OperationInput) -> Schema:
    schema, anchor = table.schema, operation.before or operation.after
    moved = table.picked(operation.columns)
    beside = table.picked(anchor or Named(schema.index, optional=True))
    if moved is None or beside is None or not schema.has(beside):
        return schema.opened()
    before, after = (beside, []) if operation.before else ([], beside)
    return schema.keeping(relocated(list(schema.columns), moved, before, after))


def rename(operation: Rename, table: OperationInput) -> Schema:
    changes: dict[str, str] = {}
    is_open = False
    for selection, names in operation.pairs:
        is_computed = any(isinstance(term, Current) for term in terms(names))
        old, new = table.picked(selection), None if is_computed else table.picked(Named((names,)))
        if old is None or new is None:
            is_open = True
        else:
            changes.update(zip(old, new, strict=False))
    return table.schema.renamed(changes).opened(is_open)


def set_index(operation: SetIndex, table: OperationInput) -> Schema:
    schema, keys = table.schema, table.picked(operation.keys)
    if keys is None:
        return schema.opened()
    index = (*(name for name in schema.index if operation.append and name not in keys), *keys)
    schema = schema.keeping(any_of(index, schema.without(schema.index).columns))
    if (name := operation.name) is None:
        return replace(schema, index=index)
    return replace(schema.renamed({keys[0]: name}).adding({name: "text"}), index=(name,))


def reset_levels(operation: ResetIndex, table: OperationInput) -> list[str]:
    """The columns that leave the index."""
    chosen = table.picked(operation.levels) if operation.levels else None
    return [name for name in table.schema.index if not chosen or name in chosen]


def reset_index(operation: ResetIndex, table: OperationInput) -> Schema:
    schema, levels = table.schema, reset_levels(operation, table)
    if operation.drop:
        return schema.without(levels)
    rest = tuple(name for name in schema.index if name not in levels)
    schema = replace(schema.keeping(any_of(rest, levels, schema.columns)), index=rest)
    if operation.name is None or len(levels) > 1:
        return schema
    if (name := table.picked_name(operation.name)) is None:
        return schema.opened()
    if levels:
        return schema.renamed({levels[0]: name})
    return schema.with_columns({name: "integer", **schema.columns})
