"""Base R's `aggregate`, `stack` and `reshape`."""

from __future__ import annotations

import re
from dataclasses import replace

from unwrangle.core.event import Vector
from unwrangle.core.syntax import Node, Operator, bare
from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import (
    AtPositions,
    Combined,
    Current,
    Expression,
    Field,
    Fixed,
    Named,
    OfType,
    Selection,
    rewrite,
)
from unwrangle.plan.operation import EVERYTHING, Across, Grouping, Operation, Output, Outputs, Plan
from unwrangle.r_support.nodes import arguments_to, function_named
from unwrangle.r_support.pipes import is_name
from unwrangle.r_support.read.input_table import InputTable, without_row_names
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.shapes import length_of
from unwrangle.r_support.read.tidyselect import NOTHING, by_index, union, without
from unwrangle.r_support.read.verbs.base_combining import group_keys_in
from unwrangle.r_support.read.verbs.contingency_tables import formula_terms, table_used_in
from unwrangle.r_support.read.verbs.entry import VerbCall, VerbResult, verb
from unwrangle.r_support.read.verbs.outputs import across, columns_of, computing, named_values


def _applied(bodies: dict[str, Expression], to: Output | Across) -> Outputs:
    """Each function of the column. Its key is the ending of the result's name."""
    if isinstance(to, Across):
        names = "{column}" if "" in bodies else "{column}{function}"
        return (replace(to, functions=tuple(bodies.items()), names=names),)
    return tuple(
        Output(
            f"{to.name}{ending}" if ending else to.name,
            rewrite(body, lambda term: to.value if term == Current() else None),
        )
        for ending, body in bodies.items()
    )


def _summary(call: VerbCall, values: Outputs, keys: Outputs, mask: Mask) -> list[Operation]:
    body = mask.read_function(call.node_of("FUN"), call.passed_on)
    parts = named_values(body) or {}
    bodies = {f".{name}": part for name, part in parts.items()} if len(parts) > 1 else {"": body}
    if any(length_of(each, mask) != "one" for each in bodies.values()):
        raise call.refuse("with a function that gives several values without names")
    outputs = tuple(output for each in values for output in _applied(bodies, each))
    by = Grouping(columns_of(keys), "last_key_first", op.Sorting("locale"), drop_missing=True)
    return [*computing(keys), op.Summarise(outputs, by, in_turn=False)]


@verb("stats", "aggregate", "x, by, FUN, ..., data, formula, subset, na.action, simplify, !drop")
def aggregate(call: VerbCall) -> VerbResult:
    nodes = [
        bare(call.given[name]) for name in ("formula", "x", "by", "data") if name in call.given
    ]
    formula = next(
        (node for node in nodes if isinstance(node, Operator) and node.symbol == "~"), None
    )
    if formula is not None:
        if "FUN" not in call.given and len(nodes) == 3:
            call.given["FUN"] = call.given["by"]
            nodes.remove(bare(call.given["by"]))
        elif "FUN" not in call.given and "by" in call.given and "data" in call.given:
            call.given["FUN"] = call.given["by"]
        return _by_formula(call, formula, [node for node in nodes if node is not formula])
    source = table_used_in(nodes, call.env)
    mask = source.mask(masked=False)
    values = group_keys_in(call.node_of("x"), mask, "x")
    if len(values) == 1 and isinstance(values[0], Output) and values[0].name == "x1":
        values = (replace(values[0], name="x"),)
    keys = group_keys_in(call.node_of("by"), mask, "Group.")
    return source.plan(*_summary(call, values, keys, mask))


def _by_formula(call: VerbCall, formula: Operator, tables: list[Node]) -> Plan:
    source = InputTable.of(tables[-1], call.env) if tables else table_used_in([formula], call.env)
    mask = source.mask(masked=bool(tables))
    values, keys = (formula_terms(side, mask) for side in formula.operands)
    if is_name(formula.operands[0], "."):
        values = (across(without(EVERYTHING, columns_of(keys)), Current()),)
    elif is_name(formula.operands[1], "."):
        keys = (across(without(EVERYTHING, columns_of(values)), Current()),)
    rows: list[Operation] = []
    if call.has("subset"):
        rows.append(op.Filter(mask.read(call.node_of("subset"))))
    action = call.given.get("na.action")
    if action is None or function_named(action) in ("na.omit", "na.exclude"):
        rows += [*computing(values), op.DropMissing(columns_of(values))]
        values = tuple(
            Output(v.name, Field(v.name)) if isinstance(v, Output) else v for v in values
        )
    return source.plan(*rows, *_summary(call, values, keys, mask.unmasked))


@verb("utils", "stack", "x, select")
def stack(call: VerbCall) -> VerbResult:
    node = call.node_of("x")
    if isinstance(call.scope.value_of(node), Vector) or arguments_to(node, "tapply", "table"):
        values = call.value("x")
        labels = fn.levels_as_seen(fn.names(values))
        return Plan(None, (op.Create((Output("values", values), Output("ind", labels))),))
    columns = call.selected("select") or without(EVERYTHING, OfType(("category",)))
    fold = op.Fold(columns, ("ind",), "values", NOTHING, "by_column", names_as_category=True)
    return [*without_row_names(call.source), fold, op.Relocate(Named(("values",)))]


@verb(
    "stats",
    "reshape",
    "data, varying, v.names, timevar='time', idvar='id', !ids, times, drop, direction, "
    "new.row.names, sep='.', !split",
)
def reshape(call: VerbCall) -> VerbResult:
    before = without_row_names(call.source)
    if dropped := call.indexed("drop"):
        before.append(op.Select(without(EVERYTHING, dropped), "removed"))
    return before + call.match_arg("direction", {"wide": _widen, "long": _lengthen})(call)


def _widen(call: VerbCall) -> list[Operation]:
    if call.has("varying"):
        raise call.refuse("to wide with varying")
    keys, time = (by_index(call.value(name), call.outside) for name in ("idvar", "timevar"))
    values = call.indexed("v.names") or without(EVERYTHING, keys, time)
    operations: list[Operation] = [op.Distinct(union(keys, time))]
    kept: Selection = Combined("intersection", (EVERYTHING, keys))
    if call.has("v.names"):
        kept = without(EVERYTHING, time, values)
        constant = across(without(EVERYTHING, keys, time, values), fn.first(Current()))
        operations.append(op.Compute((constant,), Grouping(keys)))
    names = f"{{value}}{call.text('sep')}{{name}}"
    return [
        *operations,
        op.Unfold(time, values, kept, names=op.WideNames(names), names_vary="slowest"),
    ]


def _lengthen(call: VerbCall) -> list[Operation]:
    node, time = call.node_of("varying"), call.name_in("timevar")
    lists = [call.outside.read(part.value or part) for part in arguments_to(node, "list") or ()]
    parts = [by_index(part, call.outside) for part in lists or [call.value("varying")]]
    ids = call.texts("idvar", ("id",))
    numbered = len(ids) == 1 and ids[0] not in (call.source.columns or ids)
    before: list[Operation] = [op.Compute((Output(ids[0], fn.row_number()),))] * numbered
    after: list[Operation] = [op.Relocate(Named(ids), after=AtPositions(Fixed(-1)))] * numbered
    names = call.texts("v.names")
    if len(names) == len(parts):
        sets = tuple(zip(names, parts, strict=True))
        labels = call.optional("times")
        fold = op.Fold(union(*parts), (time,), order="by_column", sets=sets, labels=labels)
        return [*before, fold, *after]
    if names or lists:
        raise call.refuse("with these v.names")
    separator = call.text("sep")
    pattern = Fixed(f"^(.*?){re.escape(separator)}(.*)$" if separator else r"^(.*?[^\W\d_])(\d.*)$")
    fold = op.Fold(parts[0], (".value", time), order="by_column", names_pattern=pattern)
    times = op.Compute((Output(time, fn.convert_type(Field(time))),))
    return [*before, fold, times, *after]
