"""Columns of dtype `object` whose values have several types."""

from __future__ import annotations

from unwrangle.plan import functions as fn
from unwrangle.plan.functions.entry import Arg
from unwrangle.tracer.read.pandas.computing import as_arg, column_type, expression
from unwrangle.tracer.read.pandas.operands import (
    Computed,
    Operand,
    as_sequence,
    is_constant,
    is_list,
    is_missing,
)


def type_group(type: str | None) -> str | None:
    """Values of one group can share a typed column."""
    return {"integer": "number", "category": "text", "date": "datetime"}.get(type or "", type)


def is_mixed(operand: Operand) -> bool:
    """Whether it is a column of objects of several types, which is traced as each one's `repr`."""
    return isinstance(operand, Computed) and operand.type == "other" and operand.native == "object"


def as_object(operand: Operand) -> Computed:
    return Computed(fn.as_object(expression(operand)), "other", "object")


def as_mixed(operand: Operand) -> Operand:
    if is_mixed(operand) or is_missing(operand):
        return operand
    if is_list(operand):
        return [as_mixed(item) for item in as_sequence(operand)]
    return as_object(operand)


def _is_all_missing(operand: Operand) -> bool:
    return isinstance(operand, Computed) and operand.all_missing


def in_common_type(*values: Operand) -> list[Arg]:
    """Values that go into one column, as objects if no one type can hold them all."""
    groups = {type_group(column_type(value)) for value in values} - {None}
    if len(groups) > 1 and any(map(_is_all_missing, values)):
        return in_common_type(*(None if _is_all_missing(value) else value for value in values))
    if groups == {"datetime", "text"}:
        return [as_arg(_as_date(value)) for value in values]
    is_apart = (len(groups) > 1 and groups != {"other", "text"}) or any(map(is_mixed, values))
    return [as_arg(as_mixed(value) if is_apart else value) for value in values]


def _as_date(value: Operand) -> Operand:
    """pandas parses a text that it puts among dates."""
    is_text = is_constant(value) and column_type(value) == "text"
    return Computed(expression(value), "datetime") if is_text else value


def unmixed(x: Computed) -> Computed:
    """Each object as `str` writes it."""
    return Computed(fn.object_text(x.expression), "text") if is_mixed(x) else x


def only_text(x: Computed) -> Computed:
    """Those of the objects that are texts. The others are missing."""
    return Computed(fn.object_text(x.expression, only=True), "text") if is_mixed(x) else x
