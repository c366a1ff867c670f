"""Free-standing vectors: making them, picking from them and putting them in order.

`pick`, `which` and `order` count from 1, since their positions are values that a script keeps.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import VARIES, Code, common_type, literal
from unwrangle.emit.functions import numbers, operators
from unwrangle.emit.functions import text as texts
from unwrangle.emit.functions.entry import (
    Call,
    Function,
    Words,
    applied,
    as_series,
    as_type,
    by_helper,
    helper,
    is_test,
    keywords,
    nullable,
)
from unwrangle.plan.expression import (
    Apply,
    Expression,
    Field,
    Fixed,
    Given,
    Items,
    Lambda,
    Variable,
    rewrite,
    terms,
)
from unwrangle.plan.scope import Unreadable

_SEQUENCE = "start, stop, step=None, length=None"

_PLAIN = ("integer", "number", "boolean", "text")
_VALUE_BY_VALUE = {
    name
    for family in (numbers, operators, texts)
    for name, function in family.FUNCTIONS.items()
    if function.kind == "elementwise" and name not in ("is_in", "interval_number", "convert_type")
}


def _cell_type(cells: Code) -> ColumnType:
    """Text is cut into lists of text. What other lists hold is not known."""
    return (
        "text"
        if cells.text.startswith(("split_text(", "all_matches(", "missing_as_item("))
        else "other"
    )


def _is_whole(code: Code) -> bool:
    return code.type == "integer" or (isinstance(code.value, float) and code.value.is_integer())


def _sequence(call: Call, start: Code, stop: Code, step: Code, length: Code) -> Code:
    if (
        all(_is_whole(end) and end.is_fixed for end in (start, stop))
        and length.value is None
        and (step.value is None or (_is_whole(step) and step.is_fixed and step.value))
    ):
        first, last = int(start.value), int(stop.value)
        by = int(step.value or (1 if last >= first else -1))
        numbers = range(first, last + (1 if by > 0 else -1), by)
        type: ColumnType = "integer" if step.value is None else "number"
        if len(numbers) <= 6:
            return literal(list(numbers), type)
        value = list(numbers) if len(numbers) <= 10_000 else VARIES
        return Code(f"list({numbers!r})", type, "list", value)
    text = helper("sequence", _SEQUENCE)(call, start, stop, step=step, length=length)
    if start.type in ("date", "datetime"):
        return Code(text, start.type, "vector")
    is_whole = _is_whole(start) and step.value is None and length.value is None
    return Code(text, "integer" if is_whole else "number", "vector")


def _count_up(call: Call, n: Code) -> str:
    is_int = n.text.isdigit() or (n.type == "integer" and not n.nullable)
    return f"vector(range(1, {n if is_int else f'int({n})'} + 1), 'Int64')"


def _pick(call: Call, x: Expression, index: Expression, one: Expression) -> Code:
    context = call.context
    values, at = call.emit(x, context), call.emit(index, context)
    call.refuse_groups(values)
    if values.shape == "table":
        raise Unreadable("picking from a table is not a value")
    if values.type == "list" and call.emit(one, context).fixed:
        is_one_list = values.shape == "scalar"
        return Code(
            f"vector({values if is_one_list else f'pick({values}, {at})'})",
            _cell_type(values),
            "vector",
        )
    if at.type == "boolean":
        call.refuse_groups(at)
        return Code(f"pick({values}, {at})", values.type, "vector", unit=values.unit)
    if at.shape != "scalar":
        keeps_rows = at.shape in ("column", "groups")
        text = f"{'look_up' if keeps_rows else 'pick'}({values}, {at})"
        shape = at.shape if keeps_rows else "vector"
        return Code(text, values.type, shape, frame=at.frame, unit=values.unit)
    if isinstance(at.value, int | float) and values.shape == "list":
        place = int(at.value)
        if place == -1:
            return Code(f"{values}[1:]", values.type, "list")
        if values.is_fixed and 0 < place <= len(values.value):
            return literal(values.value[place - 1], values.type)
        if isinstance(values.seen, list) and 0 < place <= len(values.seen):
            return Code(f"{values}[{place - 1}]", values.type, seen=values.seen[place - 1])
    drops = at.text.startswith("-") or at.value == 0
    return Code(
        f"pick({values}, {at})", values.type, "vector" if drops else "scalar", unit=values.unit
    )


def _member(call: Call, x: Expression, name: Expression) -> Code:
    """`x$name` or `x[["name"]]` on a list of settings."""
    values, key = call.emit(x, call.context), call.emit(name, call.context)
    held = values.value if values.is_fixed else values.seen
    if (
        isinstance(held, dict)
        and key.is_fixed
        and key.value in held
        and isinstance(held[key.value], list | dict | str | int | float | None)
    ):
        like = literal(held[key.value])
        return Code(f"{values}[{key}]", like.type, like.shape, seen=like.value)
    return Code(f"{values}[{key}]", values.type)


def _map(
    call: Call, function: Expression, *values: Expression, type: Expression, named: Expression
) -> Code:
    """A function of single values, called for each."""
    codes = [as_series(call.emit(value, call.context)) for value in values]
    cells = [
        Code("", _cell_type(c), "vector") if c.type == "list" else Code("", c.type) for c in codes
    ]
    body, wanted = call.function(function, *cells), call.emit(type, call.context).fixed
    if body.shape == "column":
        call.refuse_groups(*codes)
    lists = ", keep_lists=True" if wanted == "list" else ""
    text = f"map_values({body}, {', '.join(map(str, codes))}{lists})"
    if not lists and body.shape == "scalar" and all(code.type in _PLAIN for code in (body, *codes)):
        whole = _on_whole_vectors(call, function, values)
        if whole and whole.shape == codes[0].shape and wanted in (None, whole.type):
            text = nullable(whole).text
    has_names = call.context.frame is None and codes[0].type == "text"
    if has_names and call.emit(named, call.context).fixed:
        return Code(f"with_names({text}, {codes[0]})", wanted or body.type, "vector")
    return Code(text, wanted or body.type, codes[0].shape, frame=codes[0].frame)


def _on_whole_vectors(
    call: Call, function: Expression, values: Sequence[Expression]
) -> Code | None:
    """Arithmetic and text functions give the same in one call as in one for each value."""
    assert isinstance(function, Lambda)
    for term in terms(function.body):
        is_known = isinstance(term, Apply) and term.function in _VALUE_BY_VALUE
        if not (is_known or isinstance(term, Fixed | Variable | Given)):
            return None
    given = dict(zip(function.parameters, values, strict=True))
    body = rewrite(function.body, lambda t: given.get(t.name) if isinstance(t, Variable) else None)
    try:
        return call.emit(body, call.context)
    except Unreadable:  # a value stands where only a single one can
        return None


def _by_keys(call: Call, name: str, x: Expression, function: Expression, *keys: Expression) -> Code:
    """A helper that calls a function with the values of each group of some keys."""
    values = as_series(call.emit(x, call.context))
    call.refuse_groups(values)
    body = call.function(function, Code("", values.type, "vector", unit=values.unit))
    by = [call.emit(key, call.context) for key in keys]
    if any(
        key.shape in ("list", "dict") and key.text[0] in "[{" and not key.is_fixed for key in by
    ):
        raise Unreadable(f"{name}() by a list of keys is not supported as a value")
    text = f"{name}({values}, {body}, {', '.join(map(str, by))})"
    if name == "ave":
        return Code(text, common_type(values, body), values.shape, frame=values.frame)
    return Code(text, body.type, "vector", unit=body.unit)


def _fold(call: Call, function: Expression, x: Expression, **options: Expression) -> Code:
    """A function of the result so far and the next value, called along a vector."""
    values = call.emit(x, call.context)
    call.refuse_groups(values)
    body = call.function(function, Code("", values.type), Code("", values.type))
    start, accumulate = (call.emit(options[name], call.context) for name in ("start", "accumulate"))
    text = f"accumulate({values}, {body}{keywords(start=(start, None))})"
    if accumulate.fixed:
        return Code(text, body.type, "vector")
    return Code(f"{text}.iloc[-1]", body.type)


def _is_null(call: Call, x: Expression) -> Code:
    if isinstance(x, Items):
        return literal(not x.items)
    code = call.emit(x, call.context)
    if code.is_fixed or code.shape == "column":
        return literal(False)
    return Code(f"{code} is None", "boolean", nullable=False)


def _first_rows(call: Call, x: Expression, n: Expression, end: Expression) -> Code:
    count, at_end = call.emit(n, call.context), call.emit(end, call.context).fixed
    if count.value == 1:
        return call.emit(applied("last" if at_end else "first", x), call.context)
    values = as_series(call.emit(x, call.context))
    call.refuse_groups(values)
    return Code(
        f"{'last_values' if at_end else 'first_values'}({values}, {count})", values.type, "vector"
    )


def _names(call: Call, x: Code) -> Code:
    if x.shape == "dict":
        return literal(list(x.value)) if x.is_fixed else Code(f"list({x})", "text", "list")
    return Code(f"names_of({x})", "text", "vector")


def _without_names(call: Call, x: Code) -> Code:
    if x.shape in ("scalar", "list", "column"):
        return x
    return Code(f"{as_series(x)}.reset_index(drop=True)", x.type, "vector", unit=x.unit)


def _list_of(call: Call, x: Expression) -> Code:
    """R's `list`, which unlike `c` keeps each of its items whole."""
    assert isinstance(x, Items)
    parts = [call.emit(item, call.context) for item in x.items]
    is_alike = len({part.type for part in parts}) <= 1 or any(x.keys)
    if is_alike and all(part.shape in ("scalar", "table") for part in parts):
        return call.emit(x, call.context)
    call.refuse_groups(*parts)
    if not any(x.keys):
        return Code(f"[{', '.join(map(str, parts))}]", "list", "list")
    keys = [call.emit(key, call.context) if key else literal("") for key in x.keys]
    pairs = ", ".join(f"{key}: {part}" for key, part in zip(keys, parts, strict=True))
    return Code(f"{{{pairs}}}", "list", "dict")


def _helper(
    name: str,
    signature: str,
    type: ColumnType | Literal["same", "common"],
    phrase: str | Callable[..., str],
) -> Function:
    return by_helper(name, signature, type, phrase, "vector", kind="vector")


def _picked(x: Words, index: Words, one: Words) -> str:
    at = index.expression
    function = at.function if isinstance(at, Apply) else None
    if function in ("count_rows", "length"):
        return f"last {x}"
    if isinstance(at, Fixed) and isinstance(at.value, int | float) and index.text.isdigit():
        return f"first {x}" if at.value == 1 else f"value {index} of {x}"
    if function == "which" or is_test(at):
        return f"{x} where {index.text.removeprefix('the places where ')}"
    if isinstance(at, Field) and not isinstance(x.expression, Field):
        return f"{index} looked up in {x}"
    return f"{x} at {index.text}"


def _counted(start: Words, stop: Words, step: Words, length: Words) -> str:
    if stop.value is None:
        return f"{length} values from {start}"
    return f"{start} to {stop}" + ("" if step.value is None else f" by {step}")


# fmt: off
FUNCTIONS = {
    "sequence": Function(_SEQUENCE, _sequence, "integer", _counted, "vector", "vector"),
    "range": Function(
        "start, stop, step=1", "vector(range({start}, {stop}, {step}), 'Int64')", "integer",
        "the numbers from {start} below {stop}", "vector", "vector"),
    "count_up": Function(
        "n", _count_up, "integer", "1 to {n}", "vector", "vector"),
    "repeat": _helper(
        "repeat", "x, times=1, each=1, length=None", "same", "{x} repeated"),
    "pick": Function(
        "x, index, one=False", _pick, "same",
        _picked, "vector", "special"),
    "member": Function(
        "x, name", _member, "same", lambda x, name: f"{name.unquoted} of {x}", "vector", "special"),
    "put": _helper("put", "x, index, value", "same", "{x} with {value} at {index}")._replace(
        pandas=lambda call, x, index, value: Code(
            f"put({x}, {index}, {value})", common_type(x, value),
            "column" if x.shape == "column" else "vector", frame=x.frame)),
    "ends": Function(
        "x, n, end=False", _first_rows, "same",
        lambda x, n, end: f"the {'last' if end.value else 'first'} {n} of {x}", "vector",
        "special"),
    "unique": _helper("unique", "x", "same", "distinct {x}"),
    "sort": _helper(
        "sort_values", "x, descending=False, collation='bytes', missing='drop'", "same",
        "{x} in order"),
    "order": _helper(
        "order", "*keys, descending=False, missing='last', collation='locale'", "integer",
        "the order of {keys}"),
    "reverse": _helper("reverse", "x", "same", "{x} reversed"),
    "drop_missing": _helper("drop_missing", "x", "same", "{x} without missing values"),
    "which": _helper("which", "x", "integer", lambda x: f"the places where {x.text}"),
    "union": _helper("union", "x, y", "common", "the values in {x} or {y}"),
    "intersection": _helper("intersect", "x, y", "same", "the values in both {x} and {y}"),
    "set_difference": _helper("setdiff", "x, y", "same", "the values in {x} but not {y}"),
    "steps": _helper("differences", "x, lag=1", "same", "the changes in {x}")._replace(
        pandas=lambda call, x, lag: Code(
            f"differences({x}, {lag})",
            "duration" if x.type in ("date", "datetime") else x.type, "vector",
            unit="auto" if x.type == "datetime" else None)),
    "extremes": _helper("extremes", "x, skip_missing=False", "same", "the range of {x}"),
    "quantiles": _helper(
        "quantiles", "x, shares, skip_missing=False, method='linear'", "number",
        "the {shares} quantiles of {x}"),
    "run_lengths": _helper("run_lengths", "x", "integer", "the lengths of the runs of {x}"),
    "run_values": _helper("run_values", "x", "same", "the values of the runs of {x}"),
    "count_up_to_each": _helper("count_up_to_each", "x", "integer", "1 up to each of {x}"),
    "fold": Function(
        "function, x, start=None, accumulate=False", _fold, "other", "{function} along {x}",
        "vector", "special"),
    "class_of": Function(
        "x", lambda call, x: Code(f"class_of({x}, {x.type!r})", "text", nullable=False), "text",
        "the type of {x}", "vector", "constant"),
    "tally": _helper("tally", "x, missing='no'", "integer", "the count of each {x}"),
    "for_each_key": Function(
        "x, keys, function",
        lambda call, x, keys, function: _by_keys(call, "tapply", x, function, keys),
        "other", "{function} by {keys}", "vector", "special"),
    "names": Function("x", _names, "text", "the names of {x}", "vector", "vector"),
    "with_names": _helper("with_names", "x, names", "same", "{x}"),
    "without_names": Function(
        "x", _without_names,
        "same", "{x}", "vector", "vector"),
    "plain_vector": Function(
        "x",
        lambda call, x: _without_names(call, as_type(x, "text") if x.type == "category" else x),
        "same", "{x}", "vector", "vector"),
    "list_of": Function("x", _list_of, "list", "{x}", "vector", "special"),
    "by_keys": Function(
        "x, function, *keys", lambda call, *arguments: _by_keys(call, "ave", *arguments),
        "other", "{function} by {keys}", "window", "special"),
    "flatten": Function(
        "x",
        lambda call, x: Code(f"flatten({x})", _cell_type(x), "vector") if x.type == "list" else x,
        "same", "{x}", "vector", "vector"),
    "cell_length": by_helper(
        "cell_lengths", "x", "integer", "the number of items in {x}", "vector"),
    "cell_item": by_helper(
        "cell_item", "x, index", "text", "one item of {x}", "cuts_text"),
    "map": Function(
        "function, *values, type=None, named=False", _map, "other",
        "{function} for each of {values}", "vector", "special"),
    "is_null": Function("x", _is_null, "boolean", "{x} is not set", "comparison", "special"),
    "is_identical": Function(
        "x, y", lambda call, x, y: Code(f"identical({x}, {y})", "boolean", nullable=False),
        "boolean", "{x} is the same as {y}", "comparison", "vector", binding=4),
    "is_true": Function(
        "x, wanted=True",
        lambda call, x, wanted: Code(f"identical({x}, {wanted})", "boolean", nullable=False),
        "boolean", "{x} is {wanted}", "comparison", "vector", binding=4),
    "file_exists": by_helper(
        "file_exists", "x", "boolean", "the file {x} exists", "comparison", scalar=True),
    "environment_variable": by_helper(
        "environment_variable", "name, unset", "text", "the environment variable {name}", "text",
        scalar=True),
    "script_arguments": Function(
        "", "script_arguments()", "text", "the script's arguments", "vector", "vector"),
    "list_files": _helper(
        "list_files", "folder, pattern=None, full_names=False, recursive=False", "text",
        "the files in {folder}"),
}
# fmt: on
