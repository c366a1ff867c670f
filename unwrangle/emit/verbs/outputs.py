"""Outputs as pairs of a name and a value, with `Across` written out or as a comprehension."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, Context
from unwrangle.emit.selections import EACH, at_column, emit_selection, loop_over
from unwrangle.emit.verbs.writer import Writer
from unwrangle.plan.expression import (
    Current,
    Expression,
    Field,
    Fixed,
    Named,
    Term,
    Where,
    rewrite,
    terms,
)
from unwrangle.plan.operation import Across, Output, Outputs

Emit = Callable[[Expression, Context], Code]
_FEW = 3


class Written(NamedTuple):
    name: Code | None
    """None where `value` is a dict of several columns."""
    value: Code
    types: dict[str, ColumnType] | None
    """The columns that it gave in the run, if known."""


def on_column(expression: Expression, name: str) -> Expression:
    """The expression with this column for `Current`."""

    def put(term: Term) -> Term | None:
        if isinstance(term, Current):
            return Fixed(name) if term.name else Field(name)
        # A selection's test has a `Current` of its own.
        return term if isinstance(term, Where) else None

    return rewrite(expression, put)


def fill_in(template: str, **parts: str) -> str:
    return re.sub(r"\{([^{}]*)\}", lambda found: parts.get(found[1], found[0]), template)


def expand(across: Across, columns: list[str], names: list[str] | None = None) -> list[Output]:
    """`names` are the values of `new_names`, where it has those."""
    if names is not None:
        body = across.functions[0][1]
        return [Output(n, on_column(body, c)) for n, c in zip(names, columns, strict=True)]
    pairs = [(column, function) for column in columns for function in across.functions]
    if across.by_function:
        pairs = [(column, function) for function in across.functions for column in columns]
    return [
        Output(fill_in(across.names, column=column, function=label), on_column(body, column))
        for column, (label, body) in pairs
    ]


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


def comprehension(across: Across, columns: Code, values: list[str], writer: Writer) -> str:
    """A dict of the outputs, given the code of each function's value."""
    loop = loop_over(columns.text)
    if across.new_names is not None:
        names = writer.names(Named((across.new_names,)))
        return f"dict(zip({names.text}, [{values[0]} {loop}], strict=True))"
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
    columns = emit_selection(across.columns, whole, writer.frame.hidden)
    picked = writer.picked(across.columns, context.columns)
    return columns, at_column(context, writer.shared_type(picked, context.columns))


def types_of(
    across: Across, writer: Writer, context: Context, codes: list[Code]
) -> dict[str, ColumnType] | None:
    picked = writer.picked(across.columns, context.columns)
    if across.new_names is not None:
        names = writer.picked(Named((across.new_names,)))
        return None if names is None else dict.fromkeys(names, codes[0].type)
    if picked is None:
        return None
    types = {label: code.type for (label, _), code in zip(across.functions, codes, strict=True)}
    labels = replace(across, functions=tuple((label, Fixed(label)) for label in types))
    return {str(o.name): types[o.value.value] for o in expand(labels, picked)}  # type: ignore[union-attr]


def write_output(output: Output | Across, writer: Writer, context: Context, emit: Emit) -> Written:
    if isinstance(output, Across):
        columns, inner = inside_across(output, writer, context)
        codes = [emit(body, inner) for _, body in output.functions]
        text = comprehension(output, columns, [code.text for code in codes], writer)
        return Written(None, Code(text, shape="dict"), types_of(output, writer, context, codes))
    assert output.value is not None
    value = emit(output.value, context)
    if output.name == "":
        return Written(
            None, Code(f"dict({value}.items())", shape="dict"), dict(value.columns) or None
        )
    name = writer.picked_name(output.name)
    return Written(writer.name(output.name), value, None if name is None else {name: value.type})
