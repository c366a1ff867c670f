"""Which columns a key in square brackets picks."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.operands import Operand, column_type, constant, is_list
from unwrangle.tracer.read.pandas.views import View
from unwrangle.tracer.worker.labels import name_of


def has_label(table: View, label: Any) -> bool:
    return table.find(label, index=table.is_grouped) is not None or bool(_below_level(table, label))


def _below_level(table: View, label: Any) -> dict[str, str]:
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


def at_positions(items: list[Any], key: Operand) -> list[Any]:
    places = constant(key)
    if isinstance(places, slice):
        return items[places]
    if column_type(key) == "boolean":
        return [item for item, kept in zip(items, places, strict=True) if kept]
    return [items[place] for place in (places if is_list(key) else [places])]


def column_names(table: View, key: Operand, by_position: bool) -> list[str]:
    names = list(table.columns)
    if isinstance(key, View):
        flags = key.column_data(key.value).values.to_pylist()
        return column_names(table, flags, by_position)
    if by_position or (is_list(key) and column_type(key) == "boolean"):
        return at_positions(names, key)
    if isinstance(key, slice):
        first, last = (
            None if end is None else names.index(table.named(constant(end)))
            for end in (key.start, key.stop)
        )
        return names[first : None if last is None else last + 1 : constant(key.step)]
    labels = constant(key)
    return [
        name
        for label in (labels if isinstance(labels, list) else [labels])
        for name in _below_level(table, label) or [table.named(label, index=table.is_grouped)]
    ]


def is_one_label(key: Operand) -> bool:
    return type(key) is tuple or not (is_list(key) or isinstance(key, slice | View))


def picked_columns(table: View, key: Operand, by_position: bool) -> View:
    if is_one_label(key) and not by_position and (under := _below_level(table, constant(key))):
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
