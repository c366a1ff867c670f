"""The index of a table's columns, and the methods that code calls on it."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress

from unwrangle.plan.scope import Unreadable
from unwrangle.tracer.read.pandas.operands import (
    Callee,
    Operand,
    Plain,
    Symbolic,
    as_constant,
    as_dict,
    as_labels,
    as_list,
    as_sequence,
    constant,
    folded,
    is_dict,
    labels_in,
)
from unwrangle.tracer.read.pandas.signature import Entries, Ignored
from unwrangle.tracer.read.pandas.views import View

PURE_TEXT_METHODS = (
    "lower upper title capitalize casefold swapcase strip lstrip rstrip replace split rsplit "
    "partition rpartition startswith endswith removeprefix removesuffix zfill ljust rjust center "
    "find rfind index count join isdigit isalpha isalnum isnumeric isupper islower isspace"
).split()


class ColumnIndex(Symbolic, list[Plain]):
    """`df.columns`, or a test of each label. Unlike a list's, its operators work on each item."""

    def __init__(self, labels: Iterable[Plain], version: tuple[int, ...]) -> None:
        super().__init__(labels)
        self.version = version

    @staticmethod
    def of(table: View) -> ColumnIndex:
        return ColumnIndex(map(table.label, table.columns), table.version)

    def like(self, items: Iterable[Plain]) -> ColumnIndex:
        return ColumnIndex(items, self.version)

    def each(self, change: Callable[[Plain], Operand]) -> ColumnIndex:
        return self.like(constant(change(label)) for label in self)

    def each_text(self, change: Callable[[str], Operand]) -> ColumnIndex:
        return self.each(lambda label: change(as_constant(label, str)))

    def item(self, key: Operand) -> ColumnIndex:
        """`.str[key]`: a part of each text, or of each tuple."""
        return self.each(lambda label: folded("an item", operator.getitem, label, key))


COLUMN_INDEX_METHODS = Entries[Operand]()
COLUMN_INDEX_TEXT_METHODS = Entries[ColumnIndex]()


def _text_method(name: str) -> Callable[..., ColumnIndex]:
    return lambda header, *given: header.each(
        lambda label: folded(name, getattr(str, name), label, *given)
    )


COLUMN_INDEX_TEXT_METHODS.update(
    {name: _text_method(name) for name in PURE_TEXT_METHODS if name != "count"}
)
COLUMN_INDEX_TEXT_METHODS.update(
    get=lambda header, i: header.item(i),
    len=lambda header: header.each(len),
    join=lambda header, sep: header.each(lambda label: folded("join", str.join, sep, label)),
)


@COLUMN_INDEX_TEXT_METHODS("replace")
def replace_text(
    header: ColumnIndex, pat: str, repl: str, *, regex: bool | None = None
) -> ColumnIndex:
    if regex or (regex is None and header.version < (2,) and len(pat) > 1):
        return header.each_text(lambda label: re.sub(pat, repl, label))
    return header.each_text(lambda label: label.replace(pat, repl))


def _searching(search: Callable[[str, str, int], object]) -> Callable[..., ColumnIndex]:
    def entry(
        header: ColumnIndex, pat: str, case: bool = True, *, na: Ignored = None, regex: bool = True
    ) -> ColumnIndex:
        pattern = pat if regex else re.escape(pat)
        return header.each_text(lambda label: bool(search(pattern, label, 0 if case else re.I)))

    return entry


COLUMN_INDEX_TEXT_METHODS.update(contains=_searching(re.search), match=_searching(re.match))


@COLUMN_INDEX_METHODS("map")
def map_labels(header: ColumnIndex, mapper: Operand) -> ColumnIndex:
    if isinstance(mapper, Callee):
        return header.each(mapper.read)
    if not is_dict(mapper):
        raise Unreadable("this mapping of names is not understood")
    return header.each(as_dict(mapper).get)


def _sorted(header: ColumnIndex) -> ColumnIndex:
    return header.like(as_labels(folded("a sorted list", sorted, header)))


@COLUMN_INDEX_METHODS()
def difference(header: ColumnIndex, other: Operand, sort: bool | None = None) -> ColumnIndex:
    gone = labels_in(other)
    rest = header.like(label for label in header if label not in gone)
    return rest if sort is False else _sorted(rest)


@COLUMN_INDEX_METHODS()
def isin(header: ColumnIndex, values: Operand) -> ColumnIndex:
    members = labels_in(values)
    return header.like(label in members for label in header)


@COLUMN_INDEX_METHODS()
def intersection(header: ColumnIndex, other: Operand) -> ColumnIndex:
    return header.like(compress(header, isin(header, other)))


@COLUMN_INDEX_METHODS()
def get_level_values(header: ColumnIndex, level: int) -> ColumnIndex:
    return header.each(lambda label: label[level] if isinstance(label, tuple) else label)


@COLUMN_INDEX_METHODS("droplevel")
def without_level(header: ColumnIndex, level: int = 0) -> ColumnIndex:
    def rest(label: Plain) -> Operand:
        parts = as_sequence(label)
        del parts[level % len(parts)]
        return parts[0] if len(parts) == 1 else tuple(parts)

    return header.each(rest)


@COLUMN_INDEX_METHODS()
def astype(header: ColumnIndex, dtype: Operand) -> ColumnIndex:
    name = dtype.name if isinstance(dtype, Callee) else f"builtins.{constant(dtype)}"
    if name not in ("builtins.str", "builtins.int"):
        raise Unreadable("this type for the names is not understood")
    return header.each(partial(folded, "a conversion", str if name == "builtins.str" else int))


COLUMN_INDEX_METHODS("tolist", "to_list")(lambda header: list(header))
COLUMN_INDEX_METHODS("to_flat_index", "to_numpy", "ravel", "copy", "to_series")(
    lambda header: header
)
COLUMN_INDEX_METHODS.update(
    drop=lambda header, labels: difference(header, as_list(labels), False),
    get_loc=lambda header, key: folded("a position", list.index, header, constant(key)),
    sort_values=_sorted,
    duplicated=lambda header: header.like(x in header[:place] for place, x in enumerate(header)),
)
