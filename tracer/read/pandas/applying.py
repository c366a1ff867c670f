"""Methods that hand a table, its columns or its rows to a function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.aggregates import across_row
from unwrangle.tracer.read.pandas.frames import Frame
from unwrangle.tracer.read.pandas.library import Each, Row
from unwrangle.tracer.read.pandas.operands import (
    Cell,
    Operand,
    Routine,
    cell,
    constant,
    is_list,
    opened,
)
from unwrangle.tracer.read.pandas.pairing import on_rows
from unwrangle.tracer.read.pandas.signature import (
    GROUP_METHODS,
    METHODS,
    Harmless,
    Unread,
    along_columns,
)
from unwrangle.tracer.read.pandas.summaries import Totals, by_statistic, function_name, summary_of
from unwrangle.tracer.read.pandas.text import item, length
from unwrangle.tracer.worker.labels import name_of


def given_more(function: Routine, given: Operand, options: dict[str, Operand]) -> Routine:
    if not given and not options:
        return function
    return Routine("partial", lambda x: function(x, *opened(given), **options))


@METHODS()
def apply(
    table: Frame,
    func: Operand,
    axis: Any = 0,
    raw: Unread = False,
    result_type: Any = None,
    args: Operand = (),
    **options: Operand,
) -> Operand:
    if not isinstance(func, Routine):
        return METHODS.read("agg", [table, func, axis], options)
    function = given_more(func, args, options)
    if table.series:
        return _spread(table, function(table.value), table.name, False)
    if along_columns(axis):
        if func.name.startswith(("numpy.", "builtins.")) and function_name(func) in _REDUCING:
            return table.column(across_row(table.columns, function_name(func).removeprefix("a")))
        return _spread(table, function(Row(table)), None, result_type == "expand")
    results = {name: summary_of(table.pick(name), function) for name in table.columns}
    if any(isinstance(result, Labelled) for result in results.values()):
        cells = {
            n: {name_of(constant(k)): cell(x) for k, x in one.items()} for n, one in results.items()
        }
        return by_statistic(table, cells, cells.values())
    if not any(isinstance(result, Frame) for result in results.values()):
        return Totals(table, {name: cell(result) for name, result in results.items()})
    return replace(table, columns={name: cell(on_rows(table, x)) for name, x in results.items()})


_REDUCING = ("sum", "mean", "min", "max", "amin", "amax")


def _spread(table: Frame, result: Operand, name: str | None, expand: bool) -> Frame:
    """What a function gave for each row: one column, or several if it gave a Series."""
    if isinstance(result, Spread):
        result, expand = pieces_of(table, result.items), True
    if isinstance(result, Row):
        return replace(table, columns=result.cells, series=False)
    if isinstance(result, Labelled) or (expand and is_list(result)):
        values = result if isinstance(result, dict) else dict(enumerate(opened(result)))
        columns = {name_of(constant(label)): cell(value) for label, value in values.items()}
        return replace(table, columns=columns, series=False)
    if is_list(result):
        raise Unreadable("a list for each row is not understood")
    return table.column(result) if name is None else table.column(result, name)


class Spread(NamedTuple):
    """A Series that a function builds from a list in a cell."""

    items: Cell


def pieces_of(table: Frame, items: Cell, count: Callable[..., int] = max) -> list[Cell]:
    """A column for each place in some lists."""
    lengths = table.traced(length(items)).values.drop_null().unique().to_pylist()
    return [item(items, place) for place in range(count(lengths, default=0))]


class Labelled(dict[Operand, Operand]):
    """A Series that a function builds from computed values."""


@METHODS()
def transform(table: Frame, func: Operand, axis: Unread = 0, **options: Operand) -> Frame:
    def change(name: str) -> Operand:
        return on_rows(table, summary_of(table.pick(name), func, **options))

    if isinstance(opened(func), list | dict):
        raise Unreadable("several functions in transform are not understood")
    return replace(table, columns={name: cell(change(name)) for name in table.columns})


@METHODS()
@GROUP_METHODS()
def pipe(table: Frame, func: Routine, *given: Operand, **options: Operand) -> Operand:
    return func(table, *given, **options)


@METHODS()
def itertuples(table: Frame, index: bool = True, name: Harmless = None) -> Each:
    return Each(
        table, Row(replace(table, columns={**(table.index if index else {}), **table.columns}))
    )


@METHODS()
def iterrows(table: Frame) -> Each:
    return Each(table, (table.labels, Row(table)))
