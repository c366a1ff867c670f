"""Outputs as pairs of a name and a value, with `Across` written out or as a comprehension."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from unwrangle.emit.context import Code, Context
from unwrangle.emit.selections import EACH, at_column, emit_selection, loop_over
from unwrangle.emit.verbs.writer import Writer
from unwrangle.plan.across import expand, fill_in
from unwrangle.plan.expression import (
    Expression,
    Field,
    Named,
    terms,
)
from unwrangle.plan.operation import Across, Output, Outputs

Emit = Callable[[Expression, Context], Code]
_FEW = 3


class OutputCode(NamedTuple):
    name: Code | None
    """None where `value` is a dict of several columns."""
    value: Code


def spelt_out(outputs: Outputs, writer: Writer) -> Iterator[Output | Across]:
    """The outputs, with each `Across` of a few written names expanded."""
    for output in outputs:
        if isinstance(output, Across) and (names := writer.names(output.columns)).is_fixed:
            mixed = writer.shared_type(names.value) == "other"
            if (
                (mixed or len(names.value) <= _FEW)
                and not _reads_others(output)
                and not output.new_names
            ):
                yield from expand(output, names.value)
                continue
        yield output


def _reads_others(across: Across) -> bool:
    """Written one by one, an output could see what the one before it has overwritten."""
    return any(isinstance(term, Field) for term in terms(across.functions))


def name_of(across: Across, label: str) -> str:
    """The code of an output's name inside the comprehension."""
    before, found, after = fill_in(across.names, function=label).partition("{column}")
    if found and not before and not after:
        return EACH
    text = fill_in(across.names, function=label).replace("{", "{{").replace("}", "}}")
    return "f" + repr(text.replace("{{column}}", f"{{{EACH}}}"))


def comprehension(across: Across, columns: Code, values: list[Code], writer: Writer) -> str:
    """A dict of the outputs, given the code of each function's value."""
    loop = loop_over(columns)
    if across.new_names is not None:
        names = writer.names(Named((across.new_names,)))
        return f"dict(zip({names}, [{values[0]} {loop}], strict=True))"
    pairs = [
        (name_of(across, f[0]), value) for f, value in zip(across.functions, values, strict=True)
    ]
    if len(pairs) == 1 or across.by_function:
        return " | ".join(f"{{{name}: {value} {loop}}}" for name, value in pairs).join("()")
    each = ", ".join(f"({name}, {value})" for name, value in pairs)
    return f"{{name: values {loop} for name, values in [{each}]}}"


def inside_across(across: Across, writer: Writer, context: Context) -> tuple[Code, Context]:
    """The code of the columns, and the context for the functions."""
    whole = replace(context, keys=(), rowwise=False)
    columns = emit_selection(across.columns, whole, writer.schema.hidden)
    return columns, at_column(context, writer.shared_type(writer.picked(across.columns)))


def write_output(
    output: Output | Across, writer: Writer, context: Context, emit: Emit
) -> OutputCode:
    if isinstance(output, Across):
        columns, inner = inside_across(output, writer, context)
        codes = [emit(body, inner) for _, body in output.functions]
        text = comprehension(output, columns, codes, writer)
        return OutputCode(None, Code(text, shape="dict"))
    assert output.value is not None
    value = emit(output.value, context)
    if output.name == "":
        return OutputCode(None, Code(f"dict({value}.items())", shape="dict"))
    return OutputCode(writer.name(output.name), value)
