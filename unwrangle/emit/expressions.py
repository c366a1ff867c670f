"""An expression as pandas source, with its type and shape."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from unwrangle.core.table import ColumnType, Table
from unwrangle.emit.context import DTYPES, Code, Context, NeedsEachGroup, common_type, literal, tidy
from unwrangle.emit.functions import FUNCTIONS
from unwrangle.emit.functions.entry import (
    Call,
    Function,
    arguments_of,
    as_series,
    as_type,
    nullable,
    parameters,
)
from unwrangle.emit.items import emit_items
from unwrangle.emit.vectorise import extent, for_all_groups, goes_value_by_value, is_one_per_group
from unwrangle.plan.expression import (
    Apply,
    Current,
    Expression,
    Field,
    Fixed,
    Given,
    Invoke,
    Items,
    Lambda,
    Named,
    Quoted,
    Selection,
    Term,
    Variable,
    rewrite,
)
from unwrangle.plan.scope import Unreadable

_UNITS = {"secs": "seconds", "mins": "minutes"}


def emit_expression(expression: Expression, context: Context, *, as_test: bool = False) -> Code:
    """The expression in its natural shape. Raises `Unreadable` if a part has no pandas form."""
    if context.rowwise:
        expression = rewrite(expression, lambda term: _opened_cell(term, context))
    try:
        code = emit_part(expression, context, as_test)
    except NeedsEachGroup:
        inner = emit_within_group(expression, context)
        by = f"{context.frame}.index" if context.rowwise else Call(context, emit_part).keys()
        text = f"transform_groups({context.frame}, {by}, lambda d: {inner})"
        return Code(tidy(text), inner.type, "column", frame=context.frame, unit=inner.unit)
    return code if as_test or not code.arrow else _tidied(nullable(code))


def _opened_cell(term: Term, context: Context) -> Term | None:
    """Row by row, a column of lists stands for the list in its cell."""
    match term:
        case Field(str(name), None) if context.columns.get(name) == "list":
            return Apply("flatten", (term,))
    return None


def _tidied(code: Code) -> Code:
    return replace(code, text=tidy(code.text))


def emit_within_group(expression: Expression, context: Context) -> Code:
    """The expression on one group's rows, which are called `d`."""
    current = context.current
    if current is not None and current.name:
        current = replace(current, text=f"d[{current.name}]", frame="d")
    alone = replace(context, frame="d", keys=(), rowwise=False, groupby=None, current=current)
    return emit_part(expression, alone)


def emit_column(expression: Expression, context: Context) -> Code:
    """A Series of a nullable type with the rows of the context's table."""
    return _tidied(nullable(_on_rows(emit_expression(expression, context), context)))


def emit_test(expression: Expression, context: Context) -> Code:
    """A mask for the table's rows, false or missing where the test is not true.

    Outside a table, the condition of an `if`.
    """
    code = emit_expression(expression, context, as_test=True)
    if code.type in ("integer", "number"):
        code = replace(code, text=f"{code} != 0", type="boolean", name=None)
    return _tidied(_on_rows(code, context) if context.frame else code)


def type_of(expression: Expression, context: Context) -> ColumnType:
    try:
        return emit_expression(expression, context).type
    except Unreadable:
        return "other"


def _on_rows(code: Code, context: Context) -> Code:
    if code.shape == "column" and code.frame == context.frame:
        return code
    type = "boolean" if code.value is None and code.type == "other" else code.type
    if code.shape == "scalar" and code.is_fixed and type in DTYPES and type != "datetime":
        text = f"pd.Series({code}, index={context.frame}.index, dtype={DTYPES[type]!r})"
    else:
        text = f"recycle({code}, {context.frame})"
    return Code(text, type, "column", frame=context.frame, unit=code.unit)


def emit_part(expression: Expression, context: Context, as_test: bool = False) -> Code:
    """As `emit_expression`, but leaves `NeedsEachGroup` to the caller."""
    match expression:
        case Fixed(value, type):
            return literal(value, type)
        case Field():
            return _field(expression, context)
        case Variable(name) if name in context.parameters:
            return context.parameters[name]
        case Variable() | Given():
            return context.variable(expression)
        case Items():
            return emit_items(expression, Call(context, emit_part))
        case Apply("if_else", (test, *sides), {"keep_types": False}) if _shortens(
            expression, context
        ):
            firsts = (Apply("first", (side,)) if extent(side) == 2 else side for side in sides)
            return emit_part(replace(expression, arguments=(test, *firsts)), context)
        case Apply():
            if context.keys or context.rowwise:
                better = for_all_groups(expression, context, lambda part: type_of(part, context))
                if better is not None:
                    return emit_part(better, context, as_test)
            return _tidied(_apply(expression, context, as_test))
        case Current(name):
            if (current := context.current_name if name else context.current) is None:
                raise Unreadable("there is no column at hand here")
            return current
        case Invoke():
            if context.invoke:
                if (
                    expression.function != "{{"
                    and extent(expression)
                    and not goes_value_by_value(expression)
                ):
                    _refuse_groups(context)
                return context.invoke(expression, context)
            return emit_part(expression.meaning, context, as_test)
        case Named(names, False) if all(isinstance(name, str) for name in names):
            return literal(list(names), "text")
        case Selection() if context.selection:
            return context.selection(expression, context)
        case Lambda(names):
            return Call(context, emit_part).function(expression, *(Code("") for _ in names))
        case Quoted(text, reason):
            raise Unreadable(reason or f"{text} is not understood")
    raise Unreadable(f"a {expression.__class__.__name__} has no value here")


def _shortens(ifelse: Apply, context: Context) -> bool:
    """Base R's `ifelse` gives as many values as its test has, which may be just one."""
    test, *sides = ifelse.arguments
    if context.rowwise or extent(test) == 2 or max(map(extent, sides), default=0) < 2:
        return False
    return extent(test) == 1 or emit_part(test, context).shape == "scalar"


def _field(field: Field, context: Context) -> Code:
    name = literal(field.name) if isinstance(field.name, str) else emit_part(field.name, context)
    known = name.value if name.is_fixed else name.seen
    known = known if isinstance(known, str) else ""
    if field.of is None:
        if context.frame is None:
            raise Unreadable(f"the column {name.text} stands outside any table")
        frame, columns, unit = context.frame, context.columns, context.units.get(known, "")
    else:
        table = emit_part(field.of, context)
        frame, columns = tidy(table.text), table.columns
        seen = table.seen
        unit = seen[known].unit if isinstance(seen, Table) and known in seen else ""
    text, type = tidy(f"({frame})[{name}]"), columns.get(known, "other")
    if field.of and frame == context.frame and (context.keys or context.rowwise):
        return Code(text, type, "vector")
    return Code(
        text, type, "column", frame=frame, name=name.text, unit=_UNITS.get(unit, unit) or None
    )


def _refuse_groups(context: Context) -> None:
    if context.keys or context.rowwise:
        raise NeedsEachGroup


def _apply(apply: Apply, context: Context, as_test: bool) -> Code:
    if (function := FUNCTIONS.get(apply.function)) is None:
        raise Unreadable(f"a {apply.function.replace('_', ' ')} is not supported in this place")
    if apply.function == "group_number" and not context.keys and not context.rowwise:
        return emit_part(arguments_of(apply, function)["first"], context)
    call = Call(context, emit_part, as_test)
    given = arguments_of(apply, function)
    if function.kind == "special":
        code = _write(function, function.pandas, call, given)
        assert isinstance(code, Code)
        return code

    # Under `and` and `or`, a missing test and a false one have the same effect.
    inner_test = as_test and apply.function in ("and", "or")
    codes: dict[str, Any] = {}
    matched: list[Code] = []
    for name, wants, _, many in parameters(function.signature):
        parts = []
        for place, part in enumerate(given[name] if many else (given[name],)):
            is_test = inner_test or wants == "test" or (wants == "cases" and place % 2 == 0)
            code = emit_part(part, context, is_test)
            if code.arrow and not is_test and name != "test" and function.family != "logic":
                code = nullable(code)
            parts.append(as_type(code, wants))
        if wants != "whole":
            matched += parts
        else:
            call.refuse_groups(*parts)
        codes[name] = tuple(parts) if many else parts[0]

    if function.kind == "elementwise":
        return _elementwise(function, call, codes, matched)
    own = any(map(call.owns, matched)) or (not matched and function.kind != "constant")
    if function.kind == "vector":
        call.refuse_groups(*matched)
        return _result(function, function.pandas, call, codes, matched, Code("", shape="vector"))
    if function.kind == "constant":
        return _result(function, function.pandas, call, codes, matched, Code(""))
    rows = Code("", shape="column", frame=context.frame)
    if function.kind == "rows":
        return _result(function, function.pandas, call, codes, matched, rows)
    if own and function.kind == "column":
        _refuse_groups(context)
    if (own and context.rowwise) or (context.keys and _reduces_one_value(apply)):
        raise NeedsEachGroup
    if not own:
        call = call._replace(context=replace(context, keys=(), groupby=None))
    elif context.frame is None:
        raise Unreadable(f"{apply.function} stands outside any table")
    if matched:
        first = next(iter(codes))
        if isinstance(codes[first], Code):
            if codes[first].shape == "table":
                cells = common_type(*(Code("", type) for type in codes[first].columns.values()))
                codes[first] = matched[0] = Code(f"table_values({codes[first]})", cells, "vector")
            if apply.function != "length" or codes[first].shape == "scalar":
                codes[first] = as_series(codes[first])
            rows = rows if own else codes[first]
    if function.kind == "aggregate" and not call.is_grouped:
        code = _result(function, function.pandas, call, codes, matched, Code(""))
        # A single value cannot say what its levels are, or that it is one cell.
        if code.type == "category":
            return Code(f"vector({code}, {matched[0]}.dtype)", code.type, "vector")
        return Code(f"vector([{code}])", "list", "vector") if code.type == "list" else code
    if function.kind == "aggregate" and context.groupby:
        rows = Code("", shape="groups")
    code = _result(function, function.pandas, call, codes, matched, rows)
    if context.drop_missing_keys and code.shape == "column" and f"by={call.keys()}" in code.text:
        return replace(code, text=f"unless_missing({code}, *{call.keys()})", nullable=True)
    return code


def _reduces_one_value(apply: Apply) -> bool:
    return bool(apply.arguments) and is_one_per_group(apply.arguments[0])


def _elementwise(function: Function, call: Call, codes: dict[str, Any], given: list[Code]) -> Code:
    """Brings the arguments to one length, as R's recycling does, and writes the function."""
    several = [code for code in given if code.shape not in ("scalar", "table")]
    if not several:
        if function.plain and not given[0].nullable:
            return replace(
                _result(function, function.plain, call, codes, given, Code("")), nullable=False
            )
        if function.scalar:
            form = function.pandas if function.scalar is True else function.scalar
            return _result(function, form, call, codes, given, Code(""))
        first = as_series(given[0])
        codes = _changed(codes, {id(given[0]): first})
        code = _result(function, function.pandas, call._replace(as_test=False), codes, given, first)
        return (
            code if code.type == "category" else Code(f"{code}.iloc[0]", code.type, unit=code.unit)
        )

    def precedence(code: Code) -> tuple[object, ...]:
        length = len(code.value) if code.is_fixed else 0
        return (
            code.shape == "groups",
            call.owns(code),
            code.shape == "column",
            code.is_series,
            length,
        )

    longest = max(several, key=precedence)
    target = as_series(longest)
    if (
        len({code.text for code in several}) > 1
        and target.shape == "vector"
        and "(" in longest.text
    ):
        # `recycle` would repeat the code of the longest, and with it any random draw.
        names = {
            id(code): Code(f"v{n}", code.type, "vector", unit=code.unit)
            for n, code in enumerate(several, 1)
        }
        if given[0] in several or function.scalar is True:
            body = _result(
                function, function.pandas, call, _changed(codes, names), given, names[id(longest)]
            )
            parameters = ", ".join(code.text for code in names.values())
            values = ", ".join(str(as_series(code)) for code in several)
            return replace(body, text=f"in_step(lambda {parameters}: {body}, {values})")
    changes = {id(longest): target}
    for code in given:
        together = code.shape == target.shape != "vector" and code.frame == target.frame
        if code is longest or together or code.text == longest.text:
            changes[id(code)] = as_series(code)
        elif code.shape != "scalar" or (code is given[0] and function.scalar is not True):
            if (
                code.shape != "scalar"
                and (call.owns(target) or target.shape == "groups")
                and code.shape != "column"
            ):
                _refuse_groups(call.context)
            text = f"recycle({code}, {target.frame or target})"
            changes[id(code)] = Code(text, code.type, target.shape, frame=target.frame)
    return _result(function, function.pandas, call, _changed(codes, changes), given, target)


def _changed(codes: Mapping[str, Any], changes: Mapping[int, Code]) -> dict[str, Any]:
    return {
        name: tuple(changes.get(id(part), part) for part in code)
        if isinstance(code, tuple)
        else changes.get(id(code), code)
        for name, code in codes.items()
    }


def _result(
    function: Function, form: Any, call: Call, codes: dict[str, Any], given: list[Code], like: Code
) -> Code:
    """What the form writes, in the shape of `like`. A `vector` form may say that it is smaller."""
    written = _write(function, form, call, codes)
    if isinstance(written, Code):
        if function.kind == "vector":
            return written
        same = written.shape == like.shape and written.frame == like.frame
        return written if same else replace(written, shape=like.shape, frame=like.frame, name=None)
    if function.type == "same":
        type, unit = given[0].type, given[0].unit
    elif function.type == "common":
        values = [code for code in given if code.value is not None or code is given[0]]
        type, unit = common_type(*values), given[0].unit
    else:
        type, unit = function.type, None
    return Code(written, type, like.shape, frame=like.frame, nullable=function.nullable, unit=unit)


def _write(function: Function, form: Any, call: Call, arguments: dict[str, Any]) -> str | Code:
    if isinstance(form, str):
        texts = {
            name: ", ".join(map(str, part)) if isinstance(part, tuple) else part
            for name, part in arguments.items()
        }
        if "{over}" in form:
            texts["over"] = call.over(nullable(next(iter(arguments.values()))))
        return form.format(**texts, frame=call.context.frame)
    leading: list[Any] = []
    options = {}
    for name, _, default, many in parameters(function.signature):
        if default is not None:
            options[name] = arguments[name]
        else:
            leading += arguments[name] if many else [arguments[name]]
    written: str | Code = form(call, *leading, **options)
    return written
