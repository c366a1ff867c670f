"""Pairing the Series among some operands with the rows of one table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import overload

from unwrangle.tracer.read.pandas.operands import Computed, Operand, Symbolic
from unwrangle.tracer.read.pandas.views import View


@dataclass(frozen=True, eq=False)
class CurrentRow(Symbolic):
    """What a function is given for each row of a table."""

    table: View

    @property
    def cells(self) -> dict[str, Computed]:
        return dict(self.table.columns)


@dataclass(frozen=True, eq=False)
class RowLoop(Symbolic):
    """A loop over a table's rows, and what its variable stands for."""

    rows: View
    item: Operand


def views_in(operand: Operand) -> Iterator[View]:
    if isinstance(operand, View):
        yield operand
    elif isinstance(operand, CurrentRow):
        yield operand.table
    elif isinstance(operand, RowLoop):
        yield from views_in((operand.rows, operand.item))
    elif isinstance(operand, list | tuple | dict):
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
    if isinstance(operand, list | tuple):
        items = [on_rows(rows, item, name) for item in operand]
        return tuple(items) if isinstance(operand, tuple) else items
    return operand


@overload
def elementwise(
    function: Callable[..., Operand], first: View, /, *given: Operand, **options: Operand
) -> View: ...
@overload
def elementwise(
    function: Callable[..., Operand], /, *given: Operand, **options: Operand
) -> Operand: ...
def elementwise(
    function: Callable[..., Operand], /, *given: Operand, **options: Operand
) -> Operand:
    """Apply a function of cells to values, Series or whole tables, column by column."""
    views = list(views_in((given, options)))
    if not views:
        return function(*given, **options)
    rows = min(views, key=lambda view: (view.series, view.array))

    def of_column(name: str) -> Operand:
        paired = {key: on_rows(rows, x, name) for key, x in options.items()}
        return function(*(on_rows(rows, x, name) for x in given), **paired)

    return rows.with_values({name: of_column(name) for name in rows.columns})
