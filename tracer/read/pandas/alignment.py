"""Pairing the Series among some operands with the rows of one table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from unwrangle.tracer.read.pandas.operands import Operand, as_computed, is_container
from unwrangle.tracer.read.pandas.views import View


def views_in(operand: Operand) -> Iterator[View]:
    if isinstance(operand, View):
        yield operand
    elif is_container(operand):
        for item in operand.values() if isinstance(operand, dict) else operand:
            yield from views_in(item)


def on_rows(rows: View, operand: Operand, name: str | None = None) -> Operand:
    """The operand with each Series in it as a cell on these rows; of a table, the column `name`."""
    if isinstance(operand, View):
        if operand.series or name is None:
            return rows.aligned(operand, operand.value)
        if operand.array or rows.array:
            name = list(operand.columns)[list(rows.columns).index(name) % len(operand.columns)]
        return rows.aligned(operand, operand.columns[name]) if name in operand.columns else None
    if isinstance(operand, dict):
        return {key: on_rows(rows, item, name) for key, item in operand.items()}
    if is_container(operand):
        return type(operand)(on_rows(rows, item, name) for item in operand)
    return operand


def elementwise(
    function: Callable[..., Operand], /, *given: Operand, **options: Operand
) -> Operand:
    """Apply a function of cells to values, Series or whole tables, column by column."""
    views = list(views_in((given, options)))
    if not views:
        return function(*given, **options)
    rows = min(views, key=lambda view: (view.series, view.array))
    columns = {
        name: as_computed(function(*on_rows(rows, given, name), **on_rows(rows, options, name)))
        for name in rows.columns
    }
    return replace(rows, columns=columns)
