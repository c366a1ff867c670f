"""Operations that compute columns."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import DTYPES, Code, Context, common_type, literal
from unwrangle.emit.expressions import emit_column, emit_expression, emit_test
from unwrangle.emit.frame import Frame
from unwrangle.emit.functions.entry import as_series, nullable
from unwrangle.emit.verbs.outputs import Written, spelt_out, write_output
from unwrangle.emit.verbs.writer import Writer, dictionary, keywords, one_or_list, options
from unwrangle.plan.expression import Apply, Expression, Field, Named, Selection, terms
from unwrangle.plan.operation import Across, Compute, Create, Output, Outputs


def emit_values(expression: Expression, context: Context) -> Code:
    """Values for `new_table`, with their type where it could not tell it."""
    code = emit_expression(expression, context)
    if (
        (code.shape, code.type) == ("scalar", "category")
        and isinstance(expression, Apply)
        and expression.function == "pick"
    ):
        # A single value would lose its levels.
        column, place = expression.arguments[:2]
        values, index = emit_expression(column, context), emit_expression(place, context)
        return Code(f"pick({values}, [{index}])", "category", "vector")
    if code.is_fixed and code.type != "number" and code.value not in (None, []):
        return code
    if code.shape == "scalar" and code.type in DTYPES and code.type not in ("category", "datetime"):
        return Code(f"vector({code}, {DTYPES[code.type]!r})", code.type, "vector")
    return nullable(as_series(code))


def write_values(
    outputs: Outputs, writer: Writer, context: Context
) -> tuple[str, dict[str, ColumnType], bool]:
    """A dict of the outputs' values, their types, and whether all their names are known."""
    written = [write_output(o, writer, context, emit_values) for o in spelt_out(outputs, writer)]
    types = {name: type for part in written for name, type in (part.types or {}).items()}
    known = all(part.types is not None for part in written)
    return dictionary((part.name, part.value.text) for part in written), types, known


def create(operation: Create, writer: Writer) -> Frame:
    values, types, known = write_values(
        operation.outputs, writer, replace(writer.context, frame=None)
    )
    if operation.combine is None:
        return Frame(f"new_table({values})", types, known=known)
    fastest = options(first_fastest=(operation.combine == "first_fastest", False))
    return Frame(f"combinations({', '.join([values, *fastest])})", types, known=known)


def compute(operation: Compute, writer: Writer) -> Frame:
    frame = writer.frame
    outputs = spelt_out(operation.outputs, writer)
    for removes, run in groupby(outputs, lambda o: isinstance(o, Output) and o.value is None):
        part = replace(operation, outputs=tuple(run))
        emitter = _remove if removes else _assign if operation.where is None else _assign_where
        frame = emitter(part, writer.on(frame))
    return frame


def _remove(operation: Compute, writer: Writer) -> Frame:
    gone = Named(tuple(output.name for output in operation.outputs if isinstance(output, Output)))
    picked = writer.picked(gone)
    lenient = "" if picked is not None and writer.frame.has(picked) else ", errors='ignore'"
    call = f".drop(columns={one_or_list(writer.names(gone)).text}{lenient})"
    columns = writer.frame.types(n for n in writer.frame.columns if n not in (picked or ()))
    return writer.frame.then(writer.method(call), columns, known=picked is not None)


def _assign(operation: Compute, writer: Writer) -> Frame:
    in_turn = operation.in_turn or not _reads_own(operation.outputs, writer)
    columns = dict(writer.frame.columns)
    units = dict(writer.frame.units)
    batches: list[list[Written]] = [[]]
    known = True
    for output in operation.outputs:
        context = writer.inside(operation.by, dict(columns) if in_turn else None)
        written = write_output(output, writer, replace(context, units=units), emit_column)
        if written.value.unit:
            units |= dict.fromkeys(written.types or (), written.value.unit)
        columns |= written.types or {}
        known &= written.types is not None
        if in_turn and batches[-1] and not _can_follow(written, batches[-1]):
            batches.append([])
        batches[-1].append(written)
    calls = (_assign_call(batch, writer, lazy=in_turn) for batch in batches)
    return writer.frame.then("".join(calls), columns, known=known)._replace(units=units)


def _reads_own(outputs: Outputs, writer: Writer) -> bool:
    """Whether an output may look at a column that an earlier one sets."""
    made: set[str | None] = set()
    for output in outputs:
        for term in terms(output) if made else ():
            if isinstance(term, Selection) or None in made:
                return True
            if isinstance(term, Field) and (term.name in made or not isinstance(term.name, str)):
                return True
        plain = isinstance(output, Output) and isinstance(output.name, str)
        made.add(output.name if plain else None)  # type: ignore[union-attr, arg-type]
    return False


def _can_follow(written: Written, batch: list[Written]) -> bool:
    names = [part.name.text if part.name else None for part in (*batch, written)]
    return None not in names and len(set(names)) == len(names)


def _assign_call(batch: list[Written], writer: Writer, lazy: bool) -> str:
    lazy = lazy and all(part.name is not None for part in batch)
    pairs = ((p.name, writer.function(p.value.text) if lazy else p.value.text) for p in batch)
    return writer.method(f".assign({keywords(pairs)})")


def _assign_where(operation: Compute, writer: Writer) -> Frame:
    assert operation.where is not None
    frame, context = writer.frame, writer.inside(operation.by)
    test = emit_test(operation.where, writer.context if operation.where_first else context)
    written = [write_output(o, writer, context, emit_column) for o in operation.outputs]
    columns = dict(frame.columns)
    for part in written:
        for name, type in (part.types or {}).items():
            old = columns.get(name, type)
            columns[name] = old if old == "category" else common_type(Code("", old), Code("", type))
    if simple := _mask(operation, written, test, writer):
        return frame.then(simple)
    values = dictionary((part.name, part.value.text) for part in written)
    alone = options(alone=(operation.where_first, False))
    call = writer.helper("set_rows", writer.function(test.text), writer.function(values), *alone)
    return frame.then(call, columns, known=all(part.types is not None for part in written))


def _mask(operation: Compute, written: list[Written], test: Code, writer: Writer) -> str | None:
    """The plain idiom, for one constant that the column's type can hold."""
    output = operation.outputs[0]
    if len(written) > 1 or isinstance(output, Across) or not isinstance(output.name, str):
        return None
    assert output.value is not None
    value, type = writer.value(output.value), writer.frame.columns.get(output.name)
    fits = value.value is None or value.type == type or (value.type, type) == ("integer", "number")
    if not (value.is_fixed and value.shape == "scalar" and fits) or type in (None, "other"):
        return None
    # A column that held whole numbers in one run may be read as such in the next.
    if isinstance(value.value, float) and not value.value.is_integer():
        return None
    code = f"{writer.d}[{output.name!r}].mask({test}.fillna(False), {value.text})"
    return f".assign({keywords([(literal(output.name), writer.function(code))])})"


EMITTERS = {Create: create, Compute: compute}
