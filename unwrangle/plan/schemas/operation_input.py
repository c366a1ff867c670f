"""What can be told of the names and types in an operation without the data."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from unwrangle.core.event import Vector
from unwrangle.plan.expression import Expression, Selection
from unwrangle.plan.expression_types import type_of
from unwrangle.plan.operation import ColumnName, Grouping
from unwrangle.plan.picking import Picker
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import Environment, Schema, ValueType


class OperationInput(NamedTuple):
    """The table that an operation is applied to."""

    schema: Schema
    environment: Environment

    def on(self, schema: Schema) -> OperationInput:
        return self._replace(schema=schema)

    def type_of(self, expression: Expression, by: Grouping | None = None) -> ValueType:
        grouped, rowwise = by is not None, by is not None and by.rowwise
        inside = replace(self.environment, schema=self.schema, grouped=grouped, rowwise=rowwise)
        return type_of(expression, inside)

    def picked(self, selection: Selection) -> list[str] | None:
        """The columns that the selection picks, or None if only the data could tell."""
        try:
            return Picker(self.schema, self._values, _cannot_test).pick(selection)
        except Unreadable:
            return None

    def picked_name(self, name: ColumnName) -> str | None:
        try:
            return next(iter(Picker(self.schema, self._values, _cannot_test).names(name)), None)
        except Unreadable:
            return None

    def _values(self, expression: Expression) -> list[Any]:
        found = self.type_of(expression)
        value = found.value if found.is_fixed else found.seen
        if isinstance(value, Vector):
            return list(value.column.values.to_pylist())
        if isinstance(value, dict | list):
            return list(value.values() if isinstance(value, dict) else value)
        if not isinstance(value, str | int | float):
            raise Unreadable("the value is not known")
        return [value]


def _cannot_test(test: Expression, name: str) -> bool:
    raise Unreadable("a test on a column needs its values")
