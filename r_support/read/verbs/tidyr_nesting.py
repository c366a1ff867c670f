"""tidyr's verbs that put tables in cells, and take tables and lists out of them."""

from __future__ import annotations

from unwrangle.plan import functions as fn
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Combined, Field, Lambda, Named, OfType, Selection, Variable
from unwrangle.plan.operation import EVERYTHING, Grouping, Operation, Output
from unwrangle.r_support.read.functions.nested_tables import holds_tables
from unwrangle.r_support.read.tidyselect import NOTHING, select_each, union, without
from unwrangle.r_support.read.verbs.entry import VerbCall, VerbResult, verb
from unwrangle.r_support.read.verbs.outputs import read_keys
from unwrangle.r_support.read.verbs.tidyr_text import one_column


def _in_table_order(call: VerbCall) -> Selection:
    keys = call.source.keys
    is_single = isinstance(keys, Named) and len(keys.names) == 1
    return keys if is_single else Combined("intersection", (EVERYTHING, keys))


@verb("tidyr", "nest", ".data, ..., .by, .key='data', !.names_sep")
def nest(call: VerbCall) -> VerbResult:
    key = call.name_in(".key")
    inside = {
        part.name or key: select_each([(part, mask)]) for part, mask in call.dots if part.name
    }
    if unnamed := [(part, mask) for part, mask in call.dots if not part.name]:
        inside[key] = select_each(unnamed)
    keys = call.selected(".by") or (
        without(EVERYTHING, *inside.values()) if inside else _in_table_order(call)
    )
    inside = inside or {key: without(EVERYTHING, keys)}
    cells = tuple(Output(name, fn.rows_as_cell(columns)) for name, columns in inside.items())
    return op.Summarise(cells, Grouping(keys, "appearance"), in_turn=False)


@verb("dplyr", "group_nest", ".tbl, ..., .key='data', keep=FALSE")
def group_nest(call: VerbCall) -> VerbResult:
    computed, keys = read_keys(call.dots)
    by = call.source.grouping or Grouping(keys)
    inside = EVERYTHING if call.flag("keep") else without(EVERYTHING, by.keys)
    cell = Output(call.name_in(".key"), fn.rows_as_cell(inside))
    return [*computed, op.Summarise((cell,), by)]


@verb(
    "tidyr", "unnest unchop", "data, cols, ..., keep_empty=FALSE, !ptype, names_sep, !names_repair"
)
def unnest(call: VerbCall) -> VerbResult:
    columns = union(call.selected("cols"), call.select_dots())
    table, keep_empty = call.source.table, call.flag("keep_empty")
    lists = [
        column for column in (table.columns if table else ()) if column.type in ("list", "other")
    ]
    if columns != NOTHING:
        lists = [column for column in lists if column.name in getattr(columns, "names", ())]
    if any(column.cells is None for column in lists):
        raise call.refuse("of cells that are not all alike")
    if not any(map(holds_tables, lists)):
        return op.Explode(
            OfType(("list",)) if columns == NOTHING else columns, keep_empty=keep_empty
        )
    if len(lists) > 1 or call.name == "unchop":
        raise call.refuse("of these columns of tables")
    return _rows_of(Named((lists[0].name,)), call, keep_empty)


@verb("tidyr", "unnest_longer", "data, col, values_to, indices_to, keep_empty=FALSE")
def unnest_longer(call: VerbCall) -> VerbResult:
    columns = longer = call.select("col")
    before: list[Operation] = []
    if call.has("indices_to"):
        name, each = call.name_in("indices_to"), Lambda((".x",), fn.places(Variable(".x")))
        places = fn.map(each, Field(one_column(columns)), type="list")
        before = [op.Compute((Output(name, places),)), op.Relocate(Named((name,)), before=columns)]
        longer = union(columns, Named((name,)))
    renamed = [op.Rename(((columns, call.value("values_to")),))] if call.has("values_to") else []
    return [*before, op.Explode(longer, keep_empty=call.flag("keep_empty")), *renamed]


@verb("tidyr", "unnest_wider", "data, col, names_sep")
def unnest_wider(call: VerbCall) -> VerbResult:
    if not call.has("names_sep"):
        raise call.refuse("of lists with names")
    name = one_column(call.select("col"))
    as_rows = op.Compute((Output(name, fn.items_as_row(Field(name))),))
    return [as_rows, _rows_of(Named((name,)), call, keep_empty=True)]


def _rows_of(column: Named, call: VerbCall, keep_empty: bool) -> op.Unnest:
    return op.Unnest(column, keep_empty, call.optional("names_sep"))
