"""Which columns a selection picks from a table whose columns are known."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from unwrangle.emit.frame import Frame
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


class Picker(NamedTuple):
    frame: Frame
    values: Callable[[Expression], list[Any]]
    """The value or values of an expression. Raises `Unreadable` where they are not known."""
    passes: Callable[[Expression, str], bool]
    """Whether a test on `Current` holds for a column."""

    def pick(self, selection: Selection) -> list[str]:
        if isinstance(selection, Named):
            names = dict.fromkeys(n for name in selection.names for n in self.names(name))
            return [n for n in names if not selection.optional or n in self.frame.columns]
        if isinstance(selection, Combined):
            return _combine(selection.how, [self.pick(part) for part in selection.parts])
        if isinstance(selection, Indexed):
            return self._indexed(self.values(selection.index))
        if not self.frame.known:
            raise Unreadable("the table's columns are not known")
        visible = self.frame.visible
        match selection:
            case Everything():
                return visible
            case AtPositions(positions):
                places = [int(place) for place in self.values(positions)]
                if not all(-len(visible) <= place < len(visible) for place in places):
                    raise Unreadable("the table has no column at that position")
                return list(dict.fromkeys(visible[place] for place in places))
            case Between(first, last):
                start, end = self._place(first, 0), self._place(last, len(visible) - 1)
                return visible[start : end + 1] if start <= end else visible[end : start + 1][::-1]
            case Matching(kind, pattern, ignore_case):
                flags = re.IGNORECASE if ignore_case else 0
                patterns = [_as_regex(kind, str(text)) for text in self.values(pattern)]
                found = (n for regex in patterns for n in visible if re.search(regex, n, flags))
                return list(dict.fromkeys(found))
            case OfType(types):
                return [name for name in visible if self.frame.columns[name] in types]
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
        from unwrangle.emit.runtime.selecting import indexed_names

        if not self.frame.known and not all(isinstance(each, str) for each in index):
            raise Unreadable("the table's columns are not known")
        try:
            return indexed_names(self.frame.visible, index)
        except IndexError as error:
            raise Unreadable("the table has no column at that position") from error

    def _place(self, end: Selection | None, default: int) -> int:
        if end is None:
            return default
        names = self.pick(end)
        if not names or names[0] not in self.frame.visible:
            raise Unreadable("the table lacks a column at the end of a range")
        return self.frame.visible.index(names[0])


def _as_name(value: Any) -> str:
    if value is None:
        return "NA"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_regex(kind: str, text: str) -> str:
    form = {"prefix": "^{}", "suffix": r"{}\Z", "substring": "{}"}.get(kind)
    return form.format(re.escape(text)) if form else text


def _combine(how: str, parts: list[list[str]]) -> list[str]:
    if how == "union":
        return list(dict.fromkeys(name for part in parts for name in part))
    others = [set(part) for part in parts[1:]]
    if how == "intersection":
        return [name for name in parts[0] if all(name in other for other in others)]
    return [name for name in parts[0] if not any(name in other for other in others)]
