"""Base R's contingency tables, where they are turned into data frames."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from unwrangle.core.syntax import (
    Argument,
    Attribute,
    Constant,
    Index,
    Name,
    Node,
    Operator,
    bare,
    called_name,
    walk,
)
from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import (
    Current,
    Expression,
    Field,
    Fixed,
    Items,
    Named,
    OfType,
    Selection,
)
from unwrangle.plan.operation import ROW_NAMES, Across, Grouping, Operation, Output, Outputs, Plan
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.nodes import arguments_to, items_of, made_call, operands
from unwrangle.r_support.pipes import is_name
from unwrangle.r_support.read.input_table import InputTable
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.signature import match_arguments
from unwrangle.r_support.read.tidyselect import by_index, constants, own_columns, without
from unwrangle.r_support.read.verbs.entry import VerbCall, variable_name
from unwrangle.r_support.read.verbs.outputs import across, columns_of, deparsed, only_computed

_Change = Callable[[Selection], list[Operation]]
"""What is done to a contingency table in long form, given its keys."""


def table_used_in(nodes: Sequence[Node], env: Mask) -> InputTable:
    """The table `df` of the first `df$column` or `df[...]` in this code."""
    picks = [part for node in nodes for part in walk(node) if isinstance(part, Attribute | Index)]
    owners = [part.owner for part in picks if env.scope.table_of(part.owner)]
    owners = owners or [node for node in nodes if env.scope.table_of(node)]
    owners = owners or [part.owner for part in picks]
    if not owners:
        raise Unreadable(f"{nodes[0].span.text} is not taken from a table")
    return InputTable.of(owners[0], env)


def formula_terms(side: Node, mask: Mask) -> Outputs:
    """The terms on one side of a formula, without `.` and the intercept."""
    nodes = [part for term in operands(side, "+") for part in operands(term, "*")]
    nodes = [p.value or node for node in nodes for p in items_of(node, "cbind")]
    names = {id(p.value): p.name for p in arguments_to(side, "cbind") or ()}
    return tuple(
        Output(names.get(id(node)) or deparsed(node), mask.read(node))
        for node in nodes
        if not (is_name(node, ".") or is_name(node, "...") or isinstance(node, Constant))
    )


class _Counts(NamedTuple):
    source: InputTable
    keys: Outputs
    value: Expression
    keep_missing: bool = False
    is_matrix: bool = False
    """A plain matrix stays wide as a data frame, whereas a `table` becomes long."""


def _counts(node: Node, env: Mask, stem: str, inside: InputTable | None = None) -> _Counts | None:
    if (arguments := arguments_to(node, "with")) and len(arguments) == 2:
        data, code = (part.value or node for part in arguments)
        return _counts(code, env, stem, InputTable.of(data, env))
    if (arguments := arguments_to(node, "xtabs")) is not None:
        given, _, _ = match_arguments("xtabs", "formula, data", arguments)
        source = inside or InputTable.of(given["data"], env)
        sides = list(given["formula"].children())
        weights = source.mask().read(sides[0]) if len(sides) == 2 else None
        total = fn.sum(weights) if weights else fn.count_rows()
        return _Counts(source, formula_terms(sides[-1], source.mask()), total)
    if is_cross_summary(node):
        return _cross_summary(arguments_to(node, "tapply") or (), env, stem, inside)
    if (arguments := arguments_to(node, "table")) is None:
        return None
    given, dots, _ = match_arguments("table", "..., useNA, dnn", arguments)
    nodes = [part.value for part in dots if part.value]
    source = inside or table_used_in(nodes, env)
    mask = source.mask(masked=inside is not None)
    labels = constants(mask.read(given["dnn"])) if "dnn" in given else None
    keys: list[Output | Across] = []
    for place, (part, code) in enumerate(zip(dots, nodes, strict=True)):
        value = own_columns(code, mask)
        name = part.name or variable_name(code, f"{stem}{place + 1}")
        if isinstance(value, Selection):
            keys.append(across(value, Current()))
        else:
            keys.append(Output(str(labels[place]) if labels else name, value))
    missing = getattr(given.get("useNA"), "value", "no")
    if missing not in ("no", "ifany"):
        raise Unreadable(f"useNA = {missing!r} of table() is not supported")
    return _Counts(source, tuple(keys), fn.count_rows(), missing == "ifany")


def is_cross_summary(node: Node) -> bool:
    """Whether it is `tapply` by two keys, which gives a matrix."""
    return any(
        len(arguments_to(a.value, "list") or ()) == 2 for a in arguments_to(node, "tapply") or ()
    )


def _cross_summary(
    arguments: Sequence[Argument], env: Mask, stem: str, inside: InputTable | None
) -> _Counts:
    given, extra, _ = match_arguments("tapply", "X, INDEX, FUN, ..., !default", arguments)
    source = inside or table_used_in([given["X"]], env)
    mask = source.mask(masked=inside is not None)
    keys = tuple(
        Output(part.name or f"{stem}{place}", mask.read(part.value or part))
        for place, part in enumerate(arguments_to(given["INDEX"], "list") or (), 1)
    )
    value = mask.call(given["FUN"], [mask.read(given["X"])], extra)
    filled = fn.if_else(fn.greater(fn.count_rows(), 0), value, None)
    return _Counts(source, keys, filled, is_matrix=True)


def _by_count(arguments: Sequence[Argument], call: VerbCall, count: str) -> Plan | None:
    """`sort(table(x))`, whose levels stand in the new order."""
    given, _, _ = match_arguments("sort", "x, decreasing", arguments)
    if (plan := counted_table(given["x"], call, count)) is None:
        return None
    way = call.env.read(given["decreasing"]) if "decreasing" in given else Fixed(False)
    if not isinstance(way, Fixed):
        raise Unreadable("the argument decreasing of sort() must be written as a constant")
    order = op.Sort((op.SortKey(Field(count or "Freq"), bool(way.value)),))
    levels = across(OfType(("category",)), fn.levels_as_seen(Current()))
    return plan.then(order, op.Compute((levels,)))


def _unwrapped(node: Node, env: Mask, total: Field) -> tuple[Node, list[_Change]]:
    """The table inside `round(100 * prop.table(table, 1))`, and what is done to it in turn."""
    name, node = called_name(bare(node)), bare(node)
    parts = [part.value or part for part in getattr(node, "arguments", ())]
    change: _Change
    if name in ("prop.table", "proportions") and parts:
        share = Output(total.name, fn.divide(total, fn.sum(total)))
        by = Grouping(by_index(env.read(parts[1]), env)) if parts[1:] else None
        inner, change = parts[0], lambda _: [op.Compute((share,), by)]
    elif name in ("as.table", "ftable") and len(parts) == 1:
        inner, change = parts[0], lambda _: []
    elif name == "addmargins" and len(parts) == 1:
        inner, change = parts[0], lambda keys: _with_margins(keys, total)
    elif (name in ("round", "signif") and parts) or getattr(node, "symbol", "") in ("*", "/"):
        parts = parts or list(node.children())
        inner = next((part for part in parts if not isinstance(part, Constant)), parts[0])
        cell = Name(inner.span, "..cell")
        if isinstance(node, Operator):
            code: Node = replace(node, operands=tuple(cell if p is inner else p for p in parts))
        else:
            code = made_call(str(name), cell, cell, *parts[1:])
        value = env.with_names({cell.id: total}).read(code)
        change = lambda _: [op.Compute((Output(total.name, value),))]  # noqa: E731
    else:
        return node, []
    core, before = _unwrapped(inner, env, total)
    return core, [*before, change]


def _with_margins(keys: Selection, total: Field) -> list[Operation]:
    """Each key gains the level `Sum`, for which each row is counted once more."""
    operations: list[Operation] = []
    for name in getattr(keys, "names", ()):
        levels = Items((fn.levels(Field(name)), Fixed("Sum")))
        is_copy = fn.equal(fn.modulo(fn.row_number(), 2), 0)
        text = fn.if_else(is_copy, "Sum", fn.to_text(Field(name)))
        level = Output(name, fn.to_category(text, levels=levels))
        operations += [op.RepeatRows(Fixed(2)), op.Compute((level,))]
    summed = Output(total.name, fn.sum(total))
    return [*operations, op.Summarise((summed,), Grouping(keys, "last_key_first"))]


def _with_missing_level(node: Node, call: VerbCall, count: str) -> Plan | None:
    """`table(x, useNA = "always")`, which has a row for the missing value in any case."""
    match arguments_to(node, "table"):
        case (Argument(_, Node() as code, name), Argument(_, Constant(_, "always"), "useNA")):
            counts = call.env.read(node)
            return counted_vector(counts, name or variable_name(code, "Var1"), call, count)
    return None


def counted_vector(counts: Expression, name: str, call: VerbCall, count: str) -> Plan:
    """The rows of a one-way table."""
    labels = fn.names(counts)
    if count not in ("n", "N") and call.constant("stringsAsFactors") is not False:
        labels = fn.levels_as_seen(labels)
    return Plan(None, (op.Create((Output(name, labels), Output(count, counts))),))


def counted_table(node: Node, call: VerbCall, count: str) -> Plan | None:
    """`table(...)`, `xtabs(...)` or the shares of one, as the rows of a data frame."""
    if (arguments := arguments_to(node, "sort")) is not None:
        return _by_count(arguments, call, count)
    if plan := _with_missing_level(node, call, count):
        return plan
    if (inner := arguments_to(node, "as.table")) and not is_cross_summary(inner[0].value or node):
        values = call.env.read(inner[0].value or node)
        return counted_vector(values, "Var1", call, count)
    is_long = call.name == "as.data.frame.table" or bool(inner)
    node, changes = _unwrapped(node, call.env, Field(count or "Freq"))
    counts = _counts(node, call.env, "V" if count == "N" else "Var")
    if counts is None:
        return None
    keys = columns_of(counts.keys)
    by = Grouping(
        keys, "last_key_first", drop_missing=not counts.keep_missing, empty_groups="crossed"
    )
    levels = across(without(keys, OfType(("category",))), fn.to_category(Current()))
    operations: list[Operation] = [
        op.Compute((*only_computed(counts.keys), levels)),
        op.Summarise((Output(count or "Freq", counts.value),), by),
    ]
    total = Field(count or "Freq")
    for change in changes:
        operations += change(keys)
    if call.name in ("as.data.frame.matrix", "tapply") or (counts.is_matrix and not is_long):
        names = getattr(keys, "names", ())
        if len(names) != 2:
            raise call.refuse("of anything but a table of two named keys")
        first, second = (Named((name,)) for name in names)
        operations += [op.Unfold(second, Named((total.name,))), op.SetIndex(first, name=ROW_NAMES)]
    elif (count != "Freq" and "responseName" not in call.given) or (
        call.name != "data.frame" and call.constant("stringsAsFactors") is False
    ):
        operations.append(op.Compute((across(keys, fn.to_text(Current())),)))
    return counts.source.plan(*operations)
