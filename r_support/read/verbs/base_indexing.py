"""Base R's `table[rows, columns]`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from unwrangle.core.syntax import Argument, Constant, Index, Name, Node
from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import (
    Apply,
    Expression,
    Field,
    Fixed,
    Named,
    Quoted,
    Selection,
    Variable,
    terms,
)
from unwrangle.plan.inspection import calls, family
from unwrangle.plan.operation import Operation, Plan
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.nodes import arguments_to
from unwrangle.r_support.read.input_table import InputTable
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.shapes import mode_of
from unwrangle.r_support.read.signature import match_arguments
from unwrangle.r_support.read.tidyselect import by_index, constants, own_columns
from unwrangle.r_support.read.verbs.dplyr_columns import selecting
from unwrangle.r_support.read.verbs.dplyr_rows import at_positions, sort_key

_ALL_ROWS = (fn.count_rows(), fn.count_up(fn.count_rows()), fn.sequence(1, fn.count_rows()))


def read_indexing(node: Index, source: InputTable) -> Plan:
    if unknown := [part.name for part in node.arguments if part.name not in (None, "drop")]:
        raise Unreadable(f"the argument {unknown[0]} of [ is not supported")
    places = [part.value for part in node.arguments if part.name is None]
    rows, columns = places if len(places) == 2 else (None, places[0] if places else None)
    operations = read_rows(rows, source.mask(masked=False)) if rows else []
    if columns:
        mask = source.mask(masked=False)
        operations.append(selecting(by_index(mask.read(columns), mask)))
    return source.plan(*operations or [op.Alias()])


def read_rows(node: Node, mask: Mask) -> list[Operation]:
    """What an index of rows asks for. In data.table a missing test drops its row."""
    if arguments := arguments_to(node, "sample", "sample.int"):
        given, _, _ = match_arguments("sample", "x, size, replace, !prob", arguments)
        count = mask.read(given["size"]) if "size" in given else None
        repeats = "replace" in given and mask.read(given["replace"]) != Fixed(False)
        if mask.read(given["x"]) in _ALL_ROWS:
            sample = op.Sample(count or Fixed(1), size="count" if count else "share")
            return [replace(sample, with_replacement=repeats)]
    match arguments_to(node, "do.call"):
        case (Argument(_, Name(_, "order") | Constant(_, "order")), Argument(_, Node() as table)):
            if isinstance(columns := own_columns(table, mask), Selection):
                return [op.Sort((op.SortKey(columns),), "locale")]
    return _rows(mask.read(node), mask)


def _rows(index: Expression, mask: Mask) -> list[Operation]:
    match index:
        case Apply("order"):
            return [_sort(index, mask)]
        case Apply("pick", (Apply("order") as order, places)):
            return [_sort(order, mask), *_rows(places, mask)]
        case Apply("ends", (Apply("order") as order, count)):
            end = op.Tail if option(index, "end") else op.Head
            return [_sort(order, mask), end(count)]
        case Apply("which", (test,)):
            return [op.Filter(test)]
        case Apply("is_complete", (Variable() as table,)) if table.name in mask.tables:
            return [op.DropMissing()]
        case Apply("negate", (Apply("which", (test,)),)):
            # Where no row passes, the index is empty and picks no row at all.
            others = fn.not_(fn.coalesce(test, False))
            return [op.Filter(fn.and_(others, fn.any(test, skip_missing=True)))]
        case Apply("is_complete", (Selection() as columns,)):
            return [op.DropMissing(columns)]
        case Apply("not", (Apply("is_repeated_row" | "is_duplicate", (values, *_)) as repeated,)):
            if isinstance(values, Field) and values.of is None:
                values = Named((values.name,))
            if isinstance(values, Selection):
                return [op.Distinct(values, option(repeated, "keep") or "first")]
    kind = mode_of(index, mask)
    if kind == "text":
        return [op.TakeLabels(index, beyond="blank_row")]
    if kind == "number":
        return [at_positions(index, beyond="blank_row")]
    if kind is None and not any(isinstance(term, Quoted | Field) for term in terms(index)):
        raise Unreadable("it is not known whether this index holds flags, positions or names")
    drops = mask.data_table or _never_missing(index)
    return [op.Filter(index, when_missing="drop" if drops else "blank_row")]


def _never_missing(test: Expression) -> bool:
    if parts := calls(test, fn.and_, fn.or_, fn.not_):
        return all(map(_never_missing, parts))
    return family(test) == "tests_missing" or bool(
        calls(test, fn.is_in, fn.is_duplicate, fn.is_repeated_row)
    )


def option(call: Apply, name: str) -> Any:
    """An option that must be a constant, or a list of them."""
    value = call.options.get(name)
    if not isinstance(value, Expression):
        return value
    if (values := constants(value)) is None:
        raise Unreadable(f"the option {name} must be written as a constant")
    return values[0] if len(values) == 1 else values


def _sort(order: Apply, mask: Mask) -> op.Sort:
    down, missing = option(order, "descending"), option(order, "missing") or "last"
    ways = down if isinstance(down, list) else [down] * len(order.arguments)
    keys = (
        sort_key(key, descending=bool(way), missing=missing)
        for key, way in zip(order.arguments, ways, strict=True)
    )
    return op.Sort(
        tuple(keys), "bytes" if mask.data_table else option(order, "collation") or "locale"
    )
