"""Base R's functions that give a matrix of a table's columns."""

from __future__ import annotations

from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Current, Expression, Items, Named
from unwrangle.plan.operation import EVERYTHING, ROW_NAMES, Across, Grouping, Output
from unwrangle.r_support.read.tidyselect import without
from unwrangle.r_support.read.verbs.bind_columns import gives_table
from unwrangle.r_support.read.verbs.contingency_tables import counted_table, is_cross_summary
from unwrangle.r_support.read.verbs.entry import VerbCall, VerbResult, verb
from unwrangle.r_support.read.verbs.outputs import across

_LABELS = Named((ROW_NAMES,))


def _each(body: Expression) -> tuple[Across]:
    return (across(without(EVERYTHING, _LABELS), body),)


def _require_table(call: VerbCall) -> None:
    if not gives_table(call.node_of(call.first), call.env):
        raise call.refuse("of anything but a table, as a step,")


@verb("base", "tapply", "X, INDEX, FUN, ...")
def tapply(call: VerbCall) -> VerbResult:
    if not is_cross_summary(call.node) or not (plan := counted_table(call.node, call, "Freq")):
        raise call.refuse("by one key, as a step,")
    return plan


@verb("base", "scale", "x, ...")
def scale(call: VerbCall) -> VerbResult:
    _require_table(call)
    return op.Compute(_each(call.outside.read_function(call.node.function, call.passed_on)))


@verb("base", "sweep", "x, MARGIN, STATS, FUN")
def sweep(call: VerbCall) -> VerbResult:
    values = call.value("STATS")
    if call.choice("MARGIN", {1: False, 2: True}):
        place = fn.place_in(Current(name=True), fn.column_names(EVERYTHING))
        values = fn.pick(values, place)
    body: Expression = fn.subtract(Current(), values)
    if call.has("FUN"):
        body = call.outside.call(call.node_of("FUN"), [Current(), values])
    return op.Compute(_each(body))


@verb("base", "rowsum", "x, group, na.rm=FALSE")
def rowsum(call: VerbCall) -> VerbResult:
    _require_table(call)
    sums = _each(fn.sum(Current(), skip_missing=call.value("na.rm")))
    return [
        op.Compute((Output(ROW_NAMES, call.value("group")),)),
        op.Summarise(sums, Grouping(_LABELS, sorting=op.Sorting("locale")), in_turn=False),
        op.SetIndex(_LABELS, name=ROW_NAMES),
    ]


@verb("base", "sapply", "X, FUN, ...")
def named_summaries(call: VerbCall) -> VerbResult:
    """A function of each column that gives `c(mean = ..., sd = ...)`: a row for each name."""
    _require_table(call)
    body = call.function("FUN", call.passed_on)
    if not (isinstance(body, Items) and body.keys and all(body.keys)):
        raise call.refuse("with this function, as a step,")
    labels = Output(ROW_NAMES, Items(tuple(filter(None, body.keys))))
    return [
        op.Summarise((*_each(Items(body.items)), labels), in_turn=False, many_rows=True),
        op.SetIndex(_LABELS, name=ROW_NAMES),
    ]
