"""Base R's contingency tables, where they are turned into data frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from unwrangle.core.expression import (
    Apply,
    Current,
    Expression,
    Field,
    Fixed,
    Named,
    OfType,
    Selection,
)
from unwrangle.core.operation import (
    ROW_NAMES,
    Across,
    Compute,
    Grouping,
    Operation,
    Output,
    Outputs,
    Plan,
    SetIndex,
    Sort,
    SortKey,
    Summarise,
    Unfold,
)
from unwrangle.core.scope import Scope, Unreadable
from unwrangle.core.syntax import (
    Argument,
    Attribute,
    Constant,
    Index,
    Node,
    walk,
)
from unwrangle.r_support.pipes import is_name
from unwrangle.r_support.read.expressions import read_expression
from unwrangle.r_support.read.functions.entry import apply
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.signature import match_arguments
from unwrangle.r_support.read.source import Source
from unwrangle.r_support.read.tidyselect import (
    by_index,
    constants,
    own_columns,
    without,
)
from unwrangle.r_support.read.verbs.entry import (
    Verb,
    listed,
    operands,
    own_name,
)
from unwrangle.r_support.read.verbs.outputs import (
    columns_of,
    deparsed,
    is_plain,
)

_COUNT = Apply("count_rows")


def owner_in(nodes: Sequence[Node], scope: Scope) -> Source:
    """The table from which some code first picks columns."""
    picks = [part for node in nodes for part in walk(node) if isinstance(part, Attribute | Index)]
    owners = [part.owner for part in picks if scope.table_of(part.owner)]
    owners = (
        owners or [node for node in nodes if scope.table_of(node)] or [part.owner for part in picks]
    )
    if not owners:
        raise Unreadable(f"{nodes[0].span.text} is not taken from a table")
    return Source.of(owners[0], scope)


def formula_terms(side: Node, mask: Mask) -> Outputs:
    """The terms on one side of a formula, without `.` and the intercept."""
    nodes = [part for term in operands(side, "+") for part in operands(term, "*")]
    nodes = [
        p.value or node
        for node in nodes
        for p in listed(node, "cbind") or [Argument(node.span, node)]
    ]
    names = {id(p.value): p.name for p in listed(side, "cbind") or ()}
    return tuple(
        Output(names.get(id(node)) or deparsed(node), read_expression(node, mask))
        for node in nodes
        if not (is_name(node, ".") or is_name(node, "...") or isinstance(node, Constant))
    )


class _Counts(NamedTuple):
    source: Source
    keys: Outputs
    value: Expression
    keep_missing: bool = False


def _counts(node: Node, scope: Scope, stem: str, inside: Source | None = None) -> _Counts | None:
    if (arguments := listed(node, "with")) and len(arguments) == 2:
        data, code = (part.value or node for part in arguments)
        return _counts(code, scope, stem, Source.of(data, scope))
    if (arguments := listed(node, "xtabs")) is not None:
        given, _, _ = match_arguments("xtabs", "formula, data", arguments)
        source, sides = inside or Source.of(given["data"], scope), list(given["formula"].children())
        weights = read_expression(sides[0], source.mask()) if len(sides) == 2 else None
        total = apply("sum", weights, skip_missing=True) if weights else _COUNT
        return _Counts(source, formula_terms(sides[-1], source.mask()), total)
    if (arguments := listed(node, "table")) is None:
        return None
    given, dots, _ = match_arguments("table", "..., useNA, dnn", arguments)
    nodes = [part.value for part in dots if part.value]
    source = inside or owner_in(nodes, scope)
    mask = source.mask(masked=inside is not None)
    labels = constants(read_expression(given["dnn"], mask)) if "dnn" in given else None
    keys: list[Output | Across] = []
    for place, (part, code) in enumerate(zip(dots, nodes, strict=True)):
        value = own_columns(code, mask)
        name = str(labels[place]) if labels else part.name or own_name(code, f"{stem}{place + 1}")
        keys.append(
            Across(value, (("", Current()),))
            if isinstance(value, Selection)
            else Output(name, value)
        )
    missing = getattr(given.get("useNA"), "value", "no")
    if missing not in ("no", "ifany"):
        raise Unreadable(f"useNA = {missing!r} of table() is not supported")
    return _Counts(source, tuple(keys), _COUNT, missing == "ifany")


def _by_count(arguments: Sequence[Argument], call: Verb, count: str) -> Plan | None:
    """`sort(table(x))`, whose levels stand in the new order."""
    given, _, _ = match_arguments("sort", "x, decreasing", arguments)
    if (plan := counted_table(given["x"], call, count)) is None:
        return None
    way = (
        read_expression(given["decreasing"], Mask(call.scope))
        if "decreasing" in given
        else Fixed(False)
    )
    if not isinstance(way, Fixed):
        raise Unreadable("the argument decreasing of sort() must be written as a constant")
    order = Sort((SortKey(Field(count or "Freq"), bool(way.value)),))
    levels = Across(OfType(("category",)), (("", apply("levels_as_seen", Current())),))
    return replace(plan, operations=(*plan.operations, order, Compute((levels,))))


def counted_table(node: Node, call: Verb, count: str) -> Plan | None:
    """`table(...)`, `xtabs(...)` or the shares of one, as the rows of a data frame."""
    if (arguments := listed(node, "sort")) is not None:
        return _by_count(arguments, call, count)
    shares = listed(node, "prop.table", "proportions")
    counts = _counts(
        shares[0].value or node if shares else node, call.scope, "V" if count == "N" else "Var"
    )
    if counts is None:
        return None
    keys = columns_of(counts.keys)
    by = Grouping(
        keys, "last_key_first", missing="last" if counts.keep_missing else "drop", keep_empty=True
    )
    levels = Across(without(keys, OfType(("category",))), (("", apply("to_category", Current())),))
    operations: list[Operation] = [
        Compute((*(key for key in counts.keys if not is_plain(key)), levels)),
        Summarise((Output(count or "Freq", counts.value),), by),
    ]
    total = Field(count or "Freq")
    if shares:
        margin = (
            read_expression(shares[1].value, Mask(call.scope))
            if shares[1:] and shares[1].value
            else None
        )
        share = Output(total.name, apply("divide", total, apply("sum", total)))
        operations.append(
            Compute((share,), Grouping(by_index(margin, Mask(call.scope))) if margin else None)
        )
    if call.name == "as.data.frame.matrix":
        names = getattr(keys, "names", ())
        if len(names) != 2:
            raise call.refuse("of anything but a table of two named keys")
        first, second = (Named((name,)) for name in names)
        operations += [Unfold(second, Named((total.name,))), SetIndex(first, name=ROW_NAMES)]
    elif (count != "Freq" and "responseName" not in call.given) or call.constant(
        "stringsAsFactors"
    ) is False:
        operations.append(Compute((Across(keys, (("", apply("to_text", Current())),)),)))
    return counts.source.plan(*operations)
