"""Base R's functions that pick rows."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.syntax import Attribute, Call, Name, Node, Operator, called_name
from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import AtPositions, Between, Fixed
from unwrangle.plan.operation import EVERYTHING
from unwrangle.r_support.nodes import arguments_to, operands
from unwrangle.r_support.read.tidyselect import by_test, without
from unwrangle.r_support.read.verbs.base_tables import split_names
from unwrangle.r_support.read.verbs.dplyr_columns import selecting
from unwrangle.r_support.read.verbs.dplyr_rows import sort_key
from unwrangle.r_support.read.verbs.entry import VerbCall, VerbResult, verb


@verb("base", "subset", "x, subset, select, !drop")
def subset(call: VerbCall) -> VerbResult:
    rows = [op.Filter(call.masked("subset"))] if call.has("subset") else []
    if not call.has("select"):
        return rows
    columns = call.select("select")
    return [*rows, selecting(columns)]


@verb("utils", "head tail", "x, n=6")
def head(call: VerbCall) -> VerbResult:
    return (op.Head if call.name == "head" else op.Tail)(call.value("n"))


@verb("data.table", "first last", "x, n=1")
def first(call: VerbCall) -> VerbResult:
    return (op.Head if call.name == "first" else op.Tail)(call.value("n"))


@verb("base", "unique", "x, !incomparables, fromLast=FALSE")
@verb("data.table", "unique", "x, !incomparables, fromLast=FALSE, by, !cols")
def unique(call: VerbCall) -> VerbResult:
    columns = split_names(call.value("by"), call.outside) if call.has("by") else EVERYTHING
    return op.Distinct(columns, "last" if call.flag("fromLast") else "first")


@verb("stats", "na.omit na.exclude", "object")
@verb("data.table", "na.omit", "object, cols, invert=FALSE")
def na_omit(call: VerbCall) -> VerbResult:
    columns = call.indexed("cols") or EVERYTHING
    return (
        op.Filter(fn.not_(fn.is_complete(columns)))
        if call.flag("invert")
        else op.DropMissing(columns)
    )


@verb("base", "rev", "x")
def reverse_columns(call: VerbCall) -> VerbResult:
    return op.Select(Between(AtPositions(Fixed(-1)), AtPositions(Fixed(0))))


@verb("base", "Filter", "f, x")
def filter_columns(call: VerbCall) -> VerbResult:
    source = call.table("x")
    return source.plan(op.Select(by_test(call.node_of("f"), source.mask(masked=False))))


@verb("purrr", "keep discard", ".x, .p")
def keep_columns(call: VerbCall) -> VerbResult:
    columns = by_test(call.node_of(".p"), call.outside)
    return selecting(columns if call.name == "keep" else without(EVERYTHING, columns))


@verb("base", "sort_by", "x, y, decreasing=FALSE")
def sort_by(call: VerbCall) -> VerbResult:
    node = call.node_of("y")
    if isinstance(node, Operator) and node.symbol == "~":
        node, mask = node.operands[0], call.mask
    else:
        mask = call.outside
    parts = [a.value or node for a in arguments_to(node, "list") or ()] or operands(node, "+")
    keys = (sort_key(mask.read(part), descending=call.flag("decreasing")) for part in parts)
    return op.Sort(tuple(keys), "locale")


@verb("base", "with", "data, expr")
def inside(call: VerbCall) -> VerbResult:
    """The step, as if each column were written `data$column`."""
    data, code = call.node_of("data"), call.node_of("expr")

    def put(node: Node) -> Node:
        if isinstance(node, Name) and call.mask.is_column(node.id):
            return Attribute(node.span, data, node.id)
        if isinstance(node, Operator):
            return replace(node, operands=tuple(map(put, node.operands)))
        if isinstance(node, Call):
            names_columns = called_name(node) in ("data.frame", "tibble", "data.table", "cbind")
            arguments = []
            for part in node.arguments:
                own = part.value.id if names_columns and isinstance(part.value, Name) else None
                if part.value:
                    arguments.append(replace(part, value=put(part.value), name=part.name or own))
            return replace(node, arguments=tuple(arguments))
        return node

    if not isinstance(code, Call) or call.source.columns is None:
        raise call.refuse("around this code")
    return call.env.read_plan(put(code))
