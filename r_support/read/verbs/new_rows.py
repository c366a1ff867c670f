"""Rows of given values or of totals, as `rbind` and assignment add them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from unwrangle.core.event import Vector
from unwrangle.core.syntax import Constant, Name, Node, called_name
from unwrangle.core.table import Table
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Apply, AtPositions, Everything, Fixed, Items, Named, Selection
from unwrangle.plan.operation import EVERYTHING, Across, ColumnName, Output, Outputs
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.nodes import arguments_to, items_of, made_call
from unwrangle.r_support.pipes import is_name
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.shapes import mode_of
from unwrangle.r_support.read.tidyselect import by_index, name_at
from unwrangle.r_support.read.verbs.entry import as_name, unlisted
from unwrangle.r_support.read.verbs.outputs import across


def row_of(cells: Items, columns: Selection, mask: Mask, coerced: bool) -> Outputs:
    """One value for each column. `c()` has made them all text if one is."""
    values = cells.items
    if coerced and any(mode_of(value, mask) == "text" for value in values):
        values = tuple(v if mode_of(v, mask) == "text" else fn.to_text(v) for v in values)
    if isinstance(columns, Named) and len(columns.names) == len(values):
        names: Sequence[ColumnName] = columns.names
    elif columns == EVERYTHING and len(mask.columns or ()) == len(values):
        names = list(mask.columns or ())
    else:
        names = [name_at(columns, place) for place in range(len(values))]
    return tuple(Output(name, value) for name, value in zip(names, values, strict=True))


def _totals(node: Node, mask: Mask) -> Across | None:
    """`colSums(table)` or `lapply(table, sum)`, of the step's own table."""
    if arguments := arguments_to(node, "as.list", "unlist"):
        return _totals(arguments[0].value or node, mask)
    if arguments := arguments_to(node, "lapply"):
        node = made_call("sapply", node, *arguments)
    match mask.read(node):
        case Apply("for_each_column", (Apply("columns_of", (Everything(), index)), each)):
            return across(by_index(index, mask), each)
        case Apply("for_each_column", (Selection() as columns, each)):
            return across(columns, each)
    return None


def _row_in_variable(node: Node, mask: Mask) -> Items | None:
    """The values of a variable that holds a list or a vector of single values."""
    held = mask.scope.value_of(node)
    if not isinstance(node, Name) or not isinstance(held, list | dict | Vector):
        return None
    whole = mask.variable(node)
    if isinstance(held, Vector):
        count = len(held.column.values)
    else:
        items = list(held.values()) if isinstance(held, dict) else held
        several = any(isinstance(item, Table | list | dict | Vector) for item in items)
        if several or all(item is None for item in items):
            return None
        if isinstance(held, list) and len({isinstance(item, str) for item in held}) > 1:
            raise Unreadable(
                f"a row in {node.id}, a list of mixed types without names, is not supported"
            )
        count = len(items)
    if isinstance(held, dict):
        return Items(tuple(fn.member(whole, Fixed(key)) for key in held))
    return Items(tuple(fn.pick(whole, Fixed(n + 1), one=True) for n in range(count)))


def new_row(node: Node, mask: Mask, by_name: bool = True) -> Outputs | None:
    """The values, if the code gives one row and not a table."""
    if mask.scope.table_of(node):
        return None
    if totals := _totals(node, mask):
        return (totals,)
    if (row := _row_in_variable(node, mask)) is not None:
        held = mask.scope.value_of(node)
        if by_name and isinstance(held, dict):
            return row_of(row, Named(tuple(map(str, held))), mask, coerced=False)
        return row_of(row, EVERYTHING, mask, coerced=False)
    if isinstance(node, Constant) or is_name(node, "NA"):
        return (across(EVERYTHING, mask.read(node)),)
    parts = [part.value for part in arguments_to(node, "list", "c") or () if part.value]
    has_table = any(mask.scope.table_of(p) or arguments_to(p, "data.frame") for p in parts)
    if not parts or has_table:
        return None
    is_list = called_name(node) == "list" or any(arguments_to(p, "list", "lapply") for p in parts)
    if len(parts) > 1 and (totals := _totals(parts[-1], mask)):
        labels = [a.value or part for part in parts[:-1] for a in items_of(part, "list")]
        values = [mask.read(label) for label in labels]
        if not is_list and any(mode_of(value, mask) == "text" for value in values):
            totals = replace(totals, functions=(("", fn.to_text(totals.functions[0][1])),))
        first = (across(AtPositions(Fixed(n)), value) for n, value in enumerate(values))
        return (*first, totals)
    cells = unlisted(mask.read(node))
    if not isinstance(cells, Items) or all(arguments_to(part, "list") for part in parts):
        return None
    named = by_name and is_list and cells.keys and all(cells.keys)
    columns = Named(tuple(as_name(key) for key in cells.keys if key)) if named else EVERYTHING
    return row_of(cells, columns, mask, coerced=not is_list)
