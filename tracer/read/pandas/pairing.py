"""Pairing the Series among some operands with the rows of one table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from unwrangle.tracer.read.pandas.frames import Frame
from unwrangle.tracer.read.pandas.operands import Operand, cell, is_container


def frames_in(operand: Operand) -> Iterator[Frame]:
    if isinstance(operand, Frame):
        yield operand
    elif is_container(operand):
        for item in operand.values() if isinstance(operand, dict) else operand:
            yield from frames_in(item)


def on_rows(rows: Frame, operand: Operand, name: str | None = None) -> Operand:
    """The operand with each Series in it as a cell on these rows; of a table, the column `name`."""
    if isinstance(operand, Frame):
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
    frames = list(frames_in((given, options)))
    if not frames:
        return function(*given, **options)
    rows = min(frames, key=lambda frame: (frame.series, frame.array))
    columns = {
        name: cell(function(*on_rows(rows, given, name), **on_rows(rows, options, name)))
        for name in rows.columns
    }
    return replace(rows, columns=columns)
