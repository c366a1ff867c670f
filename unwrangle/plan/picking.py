"""Which columns a selection picks from a schema."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from unwrangle.plan.column_names import any_of, columns_between, columns_matching, names_at_index
from unwrangle.plan.expression import (
    AtPositions,
    Between,
    Combined,
    Everything,
    Expression,
    Matching,
    Named,
    OfType,
    Selection,
    Where,
)
from unwrangle.plan.operation import Indexed
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import Schema


class Picker(NamedTuple):
    schema: Schema
    values: Callable[[Expression], list[Any]]
    """The value or values of an expression. Raises `Unreadable` where they are not known."""
    passes: Callable[[Expression, str], bool]
    """Whether a test on `Current` holds for a column."""

    def pick(self, selection: Selection) -> list[str]:
        if isinstance(selection, Named):
            names = any_of(*map(self.names, selection.names))
            return [n for n in names if not selection.optional or n in self.schema.columns]
        if isinstance(selection, Combined):
            return _combine(selection.how, [self.pick(part) for part in selection.parts])
        if isinstance(selection, Indexed):
            return self._indexed(self.values(selection.index))
        if self.schema.is_open:
            raise Unreadable("the table's columns are not known")
        visible = self.schema.visible
        match selection:
            case Everything():
                return visible
            case AtPositions(positions):
                places = [int(place) for place in self.values(positions)]
                if not all(-len(visible) <= place < len(visible) for place in places):
                    raise Unreadable("the table has no column at that position")
                return any_of(visible[place] for place in places)
            case Between(first, last):
                return columns_between(visible, self._end(first), self._end(last))
            case Matching(kind, pattern, ignore_case):
                return columns_matching(visible, map(str, self.values(pattern)), kind, ignore_case)
            case OfType(types):
                return [name for name in visible if self.schema.columns[name] in types]
            case Where(test):
                return [name for name in visible if self.passes(test, name)]
        raise Unreadable(f"{type(selection).__name__} is not a known way to pick columns")

    def names(self, name: str | Expression) -> list[str]:
        if isinstance(name, str):
            return [name]
        if isinstance(name, Selection):
            return self.pick(name)
        return [_as_name(value) for value in self.values(name)]

    def _indexed(self, index: list[Any]) -> list[str]:
        if self.schema.is_open and not all(isinstance(each, str) for each in index):
            raise Unreadable("the table's columns are not known")
        try:
            return names_at_index(self.schema.visible, index)
        except IndexError as error:
            raise Unreadable("the table has no column at that position") from error

    def _end(self, end: Selection | None) -> str | None:
        if end is None:
            return None
        names = self.pick(end)
        if not names or names[0] not in self.schema.visible:
            raise Unreadable("the table lacks a column at the end of a range")
        return names[0]


def _as_name(value: Any) -> str:
    if value is None:
        return "NA"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _combine(how: str, parts: list[list[str]]) -> list[str]:
    if how == "union":
        return any_of(*parts)
    others = [set(part) for part in parts[1:]]
    if how == "intersection":
        return [name for name in parts[0] if all(name in other for other in others)]
    return [name for name in parts[0] if not any(name in other for other in others)]
