"""Which columns a key in square brackets picks."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress
from typing import TypeVar

from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.computing import column_type
from unwrangle.tracer.read.pandas.operands import (
    Label,
    Operand,
    as_constants,
    as_label,
    as_labels,
    as_sequence,
    constant,
    is_list,
)
from unwrangle.tracer.read.pandas.views import View
from unwrangle.tracer.worker.labels import name_of

T = TypeVar("T")


def has_label(table: View, label: Label) -> bool:
    return table.find(label, index=table.is_grouped) is not None or bool(_below_level(table, label))


def _below_level(table: View, label: Label) -> dict[str, str]:
    """The columns below an outer label, each with the name that it has without that label."""
    if not isinstance(table.label(next(iter(table.columns), "")), tuple):
        return {}
    outer = label if isinstance(label, tuple) else (label,)
    labels = {name: table.label(name) for name in table.columns}
    return {
        name: name_of(rest[0] if len(rest) == 1 else rest)
        for name, own in labels.items()
        if isinstance(own, tuple) and own[: len(outer)] == outer and any(rest := own[len(outer) :])
    }


def at_positions(items: list[T], key: Operand) -> list[T]:
    if isinstance(places := constant(key), slice):
        return items[places]
    if column_type(key) == "boolean":
        return list(compress(items, as_sequence(places)))
    positions = as_constants(places, int)
    if not all(-len(items) <= place < len(items) for place in positions):
        raise Unreadable("the table has no column at that position")
    return [items[place] for place in positions]


def column_names(table: View, key: Operand, by_position: bool) -> list[str]:
    names = list(table.columns)
    if isinstance(key, View):
        flags = key.column_data(key.value).values.to_pylist()
        return column_names(table, flags, by_position)
    if by_position or (is_list(key) and column_type(key) == "boolean"):
        return at_positions(names, key)
    if isinstance(key, slice):
        first, last = (
            None if end is None else names.index(table.named(as_label(end)))
            for end in (key.start, key.stop)
        )
        return at_positions(names, slice(first, None if last is None else last + 1, key.step))
    return [
        name
        for label in as_labels(key)
        for name in _below_level(table, label) or [table.named(label, index=table.is_grouped)]
    ]


def is_one_label(key: Operand) -> bool:
    return type(key) is tuple or not (is_list(key) or isinstance(key, slice | View))


def picked_columns(table: View, key: Operand, by_position: bool) -> View:
    if is_one_label(key) and not by_position and (under := _below_level(table, as_label(key))):
        return replace(table, columns={new: table.columns[old] for old, new in under.items()})
    names = column_names(table, key, by_position)
    repeats = (f"{name}.1" for name in names if not by_position)
    if len(set(names)) < len(names) or any(table.label(name) != name for name in repeats):
        raise Unreadable("a column is picked twice, or its name stands twice")
    if table.groups:
        table = replace(table, groups=table.groups._replace(hidden=frozenset()))
    return (
        table.pick(names[0]) if is_one_label(key) else replace(table.keeping(names), series=False)
    )
