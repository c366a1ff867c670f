"""plyr's common verbs."""

from __future__ import annotations

from typing import Any

from unwrangle.core.syntax import Operator
from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Field, Items, Named, Selection
from unwrangle.plan.operation import EVERYTHING, Grouping, Operation, Output
from unwrangle.r_support.nodes import arguments_to, function_named
from unwrangle.r_support.read.expressions import expand_dots
from unwrangle.r_support.read.tidyselect import by_index
from unwrangle.r_support.read.verbs.contingency_tables import formula_terms
from unwrangle.r_support.read.verbs.dplyr_groups import gives_many
from unwrangle.r_support.read.verbs.dplyr_joins import keys_to_front
from unwrangle.r_support.read.verbs.dplyr_rows import conditions, sort_keys
from unwrangle.r_support.read.verbs.entry import VerbCall, VerbResult, as_name, unlisted, verb
from unwrangle.r_support.read.verbs.outputs import columns_of, computing, read_outputs


def _keys(call: VerbCall, parameter: str) -> tuple[list[Operation], Selection]:
    node = call.node_of(parameter)
    if (arguments := arguments_to(node, ".")) is not None:
        keys = read_outputs(expand_dots(arguments, call.mask))
    elif isinstance(node, Operator) and node.symbol == "~":
        keys = formula_terms(node.operands[-1], call.mask)
    else:
        return [], by_index(call.value(parameter), call.outside)
    return computing(keys), columns_of(keys)


@verb("plyr", "ddply", ".data, .variables, .fun, ...")
def ddply(call: VerbCall) -> VerbResult:
    computed, keys = _keys(call, ".variables")
    by, function = Grouping(keys, sorting=op.Sorting("locale")), call.node_of(".fun")
    name = function_named(function)
    in_order = op.Sort((op.SortKey(keys),), "locale")
    if name in ("summarise", "summarize"):
        outputs = read_outputs(call.dots)
        return [*computed, op.Summarise(outputs, by, many_rows=gives_many(outputs, call.mask))]
    if name == "nrow":
        return [*computed, op.Summarise((Output("V1", fn.count_rows()),), by)]
    if name in ("mutate", "transform"):
        in_turn = name == "mutate"
        outputs = read_outputs(call.dots, in_turn=in_turn)
        return [*computed, op.Compute(outputs, by, in_turn=in_turn), in_order]
    if name == "subset":
        return [*computed, op.Filter(conditions(call.dots), by), in_order]
    raise call.refuse(f"with {function.span.text[:30]}")


@verb("plyr", "summarise summarize", ".data, ...")
def summarise(call: VerbCall) -> VerbResult:
    outputs = read_outputs(call.dots)
    return op.Summarise(outputs, many_rows=gives_many(outputs, call.mask))


@verb("plyr", "mutate", ".data, ...")
def mutate(call: VerbCall) -> VerbResult:
    return op.Compute(read_outputs(call.dots))


@verb("plyr", "arrange", "df, ...")
def arrange(call: VerbCall) -> VerbResult:
    return op.Sort(sort_keys(read_outputs(call.dots, in_turn=False)), "locale")


@verb("plyr", "count", "df, vars, wt_var")
def count(call: VerbCall) -> VerbResult:
    computed, keys = _keys(call, "vars") if call.has("vars") else ([], EVERYTHING)
    total = fn.sum(Field(call.name_in("wt_var"))) if call.has("wt_var") else fn.count_rows()
    by = Grouping(keys, sorting=op.Sorting("locale"))
    return [*computed, op.Summarise((Output("freq", total),), by)]


@verb("plyr", "rename", "x, replace, warn_missing, warn_duplicated")
def rename(call: VerbCall) -> VerbResult:
    new = unlisted(call.value("replace"))
    if not isinstance(new, Items):
        return op.Rename(((Named((fn.names(new),)), new),))
    pairs = zip(new.keys, new.items, strict=True)
    return op.Rename(
        tuple((Named((as_name(old),), optional=True), name) for old, name in pairs if old)
    )


@verb("plyr", "join", "x, y, by, type='left', match='all'")
def join(call: VerbCall) -> VerbResult:
    names = call.names_in("by") if call.has("by") else None
    keys = None if names is None else tuple(op.JoinKey(name, name) for name in names if name)
    how: Any = call.choice("type", {name: name for name in ("left", "inner", "right", "full")})
    multiple: Any = call.choice("match", {"all": "all", "first": "first"})
    order: Any = "right" if how == "right" else "left"
    other = call.table("y").expression
    joining = op.Join(other, how, keys, ("", ".1"), order=order, multiple=multiple)
    return [joining, *keys_to_front(call, keys)] if how == "right" else joining
