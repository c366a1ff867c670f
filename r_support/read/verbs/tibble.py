"""tibble's ways to make tables and to move row names."""

from __future__ import annotations

from collections.abc import Sequence

from unwrangle.core.event import Vector
from unwrangle.core.syntax import Argument, Node, Operator, bare
from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Expression, Field, Fixed, Items, Named
from unwrangle.plan.operation import ROW_NAMES, ColumnName, Operation, Output, Outputs, Plan
from unwrangle.r_support.nodes import is_null
from unwrangle.r_support.read.expressions import expand_dots
from unwrangle.r_support.read.input_table import InputTable, without_row_names
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.shapes import traced_value
from unwrangle.r_support.read.verbs.bind_columns import gives_table, side_by_side
from unwrangle.r_support.read.verbs.entry import VerbCall, VerbResult, verb, written_name
from unwrangle.r_support.read.verbs.outputs import columns_of, deparsed, name_and_value


def new_columns(arguments: Sequence[Argument], mask: Mask) -> Outputs:
    """The columns of `tibble(...)`, of which each may name the ones before it."""
    outputs: list[Output] = []
    for argument, own in expand_dots(arguments, mask):
        earlier = {o.name: o.value for o in outputs if isinstance(o.name, str) and o.value}
        name, node = name_and_value(argument, own)
        if not is_null(node):
            value = own.with_names(earlier).read(node)
            outputs.append(Output(name or deparsed(node), value))
    return tuple(outputs)


def _splices_a_table(call: VerbCall) -> bool:
    unnamed = (part.value for part in call.passed_on if part.value and not part.name)
    return any(gives_table(node, call.env) for node in unnamed)


@verb("tibble", "tibble data_frame", "..., !.rows, !.name_repair")
def tibble(call: VerbCall) -> VerbResult:
    if _splices_a_table(call):
        return side_by_side(call, lambda part, _: part.name or deparsed(part.value or part))
    return Plan(None, (op.Create(new_columns(call.passed_on, call.env)),))


@verb("tibble", "tribble", "...")
def tribble(call: VerbCall) -> VerbResult:
    nodes = [bare(part.value) for part in call.passed_on if part.value]
    heads = [
        node.operands[0] for node in nodes if isinstance(node, Operator) and node.symbol == "~"
    ]
    names = [written_name(head, call.env) for head in heads]
    return _row_by_row(names, nodes[len(names) :], call)


@verb("data.table", "rowwiseDT", "...")
def rowwise_table(call: VerbCall) -> VerbResult:
    names = [part.name for part in call.node.arguments if part.name]
    return _row_by_row(names, [part.value for part in call.node.arguments if part.value], call)


def _row_by_row(names: Sequence[ColumnName], nodes: Sequence[Node], call: VerbCall) -> Plan:
    cells = [call.env.read(node) for node in nodes]
    columns = (Items(tuple(cells[place :: len(names)])) for place in range(len(names)))
    return Plan(None, (op.Create(tuple(map(Output, names, columns))),))


@verb("tibble", "enframe", "x, name='name', value='value'")
def enframe(call: VerbCall) -> VerbResult:
    values = call.value("x")
    held = traced_value(values, call.outside)
    unnamed = isinstance(held, list) or (isinstance(held, Vector) and not held.names)
    unnamed |= isinstance(values, Items) and not any(values.keys)
    labels = fn.count_up(fn.length(values)) if unnamed else fn.names(values)
    names = () if is_null(call.given.get("name")) else (Output(call.name_in("name"), labels),)
    return Plan(None, (op.Create((*names, Output(call.name_in("value"), values))),))


def _first_column(name: ColumnName, value: Expression) -> list[Operation]:
    return [op.Compute((Output(name, value),)), op.Relocate(Named((name,)))]


def row_names_to(name: ColumnName, source: InputTable) -> list[Operation]:
    if source.has_row_names:
        return [op.ResetIndex(name=name)]
    has_numbers = source.table is not None and source.table.row_numbers is not None
    numbers = fn.add(Field(op.ROW_LABELS), 1) if has_numbers else fn.row_number()
    return _first_column(name, fn.to_text(numbers))


@verb("tibble", "rownames_to_column", ".data, var='rowname'")
def rownames_to_column(call: VerbCall) -> VerbResult:
    return row_names_to(call.name_in("var"), call.source)


@verb("tibble", "rowid_to_column", ".data, var='rowid'")
def rowid_to_column(call: VerbCall) -> VerbResult:
    return [*without_row_names(call.source), *_first_column(call.name_in("var"), fn.row_number())]


@verb("tibble", "column_to_rownames", ".data, var='rowname'")
def column_to_rownames(call: VerbCall) -> VerbResult:
    return op.SetIndex(Named((call.name_in("var"),)), name=ROW_NAMES)


@verb("tibble", "remove_rownames", ".data")
def remove_rownames(call: VerbCall) -> VerbResult:
    return op.ResetIndex(drop=True)


@verb("tibble", "add_row add_case", ".data, ..., .before, .after")
def add_row(call: VerbCall) -> VerbResult:
    before = call.optional(".after")
    if call.has(".before"):
        before = fn.subtract(call.value(".before"), 1)
    return op.AddRows(new_columns(call.passed_on, call.outside), before)


@verb("tibble", "add_column", ".data, ..., .before, .after")
def add_column(call: VerbCall) -> VerbResult:
    if _splices_a_table(call):
        tables = (
            InputTable.of(part.value, call.env).expression for part in call.passed_on if part.value
        )
        if call.has(".before") or call.has(".after") or any(part.name for part in call.passed_on):
            raise call.refuse("with a table beside other arguments")
        return op.Beside(tuple(tables))
    added = op.Compute(new_columns(call.passed_on, call.outside))
    if not (call.has(".before") or call.has(".after")):
        return added
    new = columns_of(added.outputs)
    if call.optional(".after") == Fixed(0):
        return [added, op.Relocate(new)]
    return [added, op.Relocate(new, call.indexed(".before"), call.indexed(".after"))]
