"""The list of a table's column names, and the methods that code calls on it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.operands import Callee, Operand, as_list, constant, is_dict
from unwrangle.tracer.read.pandas.signature import Entries, Ignored
from unwrangle.tracer.read.pandas.views import View

PURE_TEXT_METHODS = (
    "lower upper title capitalize casefold swapcase strip lstrip rstrip replace split rsplit "
    "partition rpartition startswith endswith removeprefix removesuffix zfill ljust rjust center "
    "find rfind index count join isdigit isalpha isalnum isnumeric isupper islower isspace"
).split()


class ColumnIndex(list[Any]):
    """Column labels, or a test of each. Unlike a list's, its operators work on each item."""

    version: tuple[int, ...] = (3,)

    @staticmethod
    def of(table: View) -> ColumnIndex:
        header = ColumnIndex(map(table.label, table.columns))
        header.version = table.version
        return header

    def like(self, items: Iterable[Any]) -> ColumnIndex:
        header = ColumnIndex(items)
        header.version = self.version
        return header

    def each(self, change: Callable[[Any], Operand]) -> ColumnIndex:
        return self.like(constant(change(label)) for label in self)


HEADER_METHODS = Entries()
HEADER_TEXT_METHODS = Entries()


def _plain(name: str) -> Callable[..., ColumnIndex]:
    def entry(header: ColumnIndex, *given: Any) -> ColumnIndex:
        return header.each(lambda label: getattr(label, name)(*given))

    return entry


HEADER_TEXT_METHODS.update({name: _plain(name) for name in PURE_TEXT_METHODS if name != "count"})
HEADER_TEXT_METHODS.update(
    get=lambda header, i: header.each(lambda label: label[constant(i)]),
    len=lambda header: header.each(len),
    join=lambda header, sep: header.each(constant(sep).join),
)


@HEADER_TEXT_METHODS("replace")
def replace_text(header: ColumnIndex, pat: str, repl: str, *, regex: Any = None) -> ColumnIndex:
    if regex or (regex is None and header.version < (2,) and len(pat) > 1):
        return header.each(lambda label: re.sub(pat, repl, label))
    return header.each(lambda label: label.replace(pat, repl))


def _searching(search: Callable[..., Any]) -> Callable[..., ColumnIndex]:
    def entry(
        header: ColumnIndex, pat: str, case: bool = True, *, na: Ignored = None, regex: bool = True
    ) -> ColumnIndex:
        pattern = pat if regex else re.escape(pat)
        return header.each(lambda label: bool(search(pattern, label, 0 if case else re.I)))

    return entry


HEADER_TEXT_METHODS.update(contains=_searching(re.search), match=_searching(re.match))


@HEADER_METHODS("map")
def map_labels(header: ColumnIndex, mapper: Operand) -> ColumnIndex:
    if isinstance(mapper, Callee):
        return header.each(mapper.read)
    if not is_dict(mapper):
        raise Unreadable("this mapping of names is not understood")
    return header.each(constant(mapper).get)


@HEADER_METHODS()
def difference(header: ColumnIndex, other: Any, sort: Any = None) -> ColumnIndex:
    rest = [label for label in header if label not in other]
    return header.like(rest if sort is False else sorted(rest))


@HEADER_METHODS()
def get_level_values(header: ColumnIndex, level: int) -> ColumnIndex:
    if not isinstance(level, int):
        raise Unreadable("a level of the column names must be given by position")
    return header.each(lambda label: label[level] if isinstance(label, tuple) else label)


@HEADER_METHODS()
def droplevel(header: ColumnIndex, level: int = 0) -> ColumnIndex:
    def rest(label: tuple[Any, ...]) -> Any:
        parts = [part for place, part in enumerate(label) if place != level % len(label)]
        return parts[0] if len(parts) == 1 else tuple(parts)

    if not isinstance(level, int):
        raise Unreadable("a level of the column names must be given by position")
    return header.each(rest)


@HEADER_METHODS()
def astype(header: ColumnIndex, dtype: Operand) -> ColumnIndex:
    name = dtype.name if isinstance(dtype, Callee) else f"builtins.{constant(dtype)}"
    if name not in ("builtins.str", "builtins.int"):
        raise Unreadable("this type for the names is not understood")
    return header.each(str if name == "builtins.str" else int)


HEADER_METHODS("tolist", "to_list")(lambda header: list(header))
HEADER_METHODS("to_flat_index", "to_numpy", "ravel", "copy", "to_series")(lambda header: header)
HEADER_METHODS.update(
    drop=lambda header, labels: difference(header, as_list(constant(labels)), False),
    intersection=lambda header, other: header.like(x for x in header if x in constant(other)),
    isin=lambda header, values: header.each(lambda label: label in constant(values)),
    get_loc=lambda header, key: header.index(constant(key)),
    sort_values=lambda header: header.like(sorted(header)),
    duplicated=lambda header: header.like(x in header[:place] for place, x in enumerate(header)),
)
