"""Tables as the cells of a column."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.emit.context import Code, Context, NeedsEachGroup
from unwrangle.emit.functions.entry import Call, Function, as_series, unused_name
from unwrangle.plan.expression import Expression, Given, TableFunction, Variable
from unwrangle.plan.operation import Nested


def _rows_as_cell(call: Call, columns: Expression) -> Code:
    if call.is_grouped or call.context.rowwise:
        raise NeedsEachGroup
    names = call.emit(columns, call.context)
    return Code(f"vector([{call.context.frame}[{names}]])", "list", "vector")


def _map_tables(call: Call, function: Expression, *values: Expression, type: Expression) -> Code:
    # The emitters of operations stand on the table of functions.
    from unwrangle.emit.verbs import emit_plan

    assert isinstance(function, TableFunction)
    codes = [as_series(call.emit(value, call.context)) for value in values]
    first, *others = function.parameters
    cells = {
        first: Code(unused_name("rows", function.body), "other", "table", columns=function.columns)
    }
    for name, code in zip(others, codes[1:], strict=True):
        cells[name] = Code(unused_name(name.strip("."), function.body), code.type)

    def variable(term: Variable | Given) -> Code:
        return cells.get(term.name) or call.context.variable(term)

    inner = Context(variable=variable, invoke=call.context.invoke)
    if isinstance(function.body, Nested):
        body = Code(emit_plan(function.body.plan, inner).code)
    else:
        body = call.emit(function.body, replace(inner, frame=None))
    wanted = call.emit(type, call.context).fixed
    arguments = [
        f"lambda {', '.join(cell.text for cell in cells.values())}: {body}",
        *map(str, codes),
        *["keep_lists=True"] * (wanted == "list"),
    ]
    text = f"map_tables({', '.join(arguments)})"
    return Code(text, wanted or body.type, codes[0].shape, frame=codes[0].frame)


# fmt: off
FUNCTIONS = {
    "rows_as_cell": Function(
        "columns", _rows_as_cell, "list", "a table of {columns}", "aggregate", "special"),
    "items_as_row": Function(
        "x", "items_as_row({x})", "list", "a row of the items of {x}", "vector"),
    "map_tables": Function(
        "function, *values, type=None", _map_tables, "other", "{function} for each of {values}",
        "vector", "special"),
}
# fmt: on
