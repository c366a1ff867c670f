"""Functions of numbers, rounding, and casts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, common_type, literal
from unwrangle.emit.functions.entry import (
    Call,
    Function,
    Words,
    as_type,
    by_helper,
    keywords,
    nullable,
)
from unwrangle.emit.functions.operators import duration_of


def _keeping_units(form: Callable[..., Code]) -> Callable[..., Code]:
    """Rounds a duration as the number that it counts."""

    def write(call: Call, x: Code, **options: Code) -> Code:
        code = form(call, as_type(x, "number"), **options)
        if x.type != "duration":
            return code
        if x.unit == "auto":
            return Code(f"duration({code}, auto_unit({x}))", "duration", unit="auto")
        return duration_of(replace(code, shape="vector"), x.unit or "days")

    return write


def _round(call: Call, x: Code, digits: Code, method: Code) -> Code:
    if x.type in ("date", "datetime"):
        return Code(
            f"round_date({x}, {literal('seconds') if digits.value == 0 else digits})", x.type
        )
    type: ColumnType = "integer" if x.type == "integer" else "number"
    places = "" if digits.value == 0 else f", {digits}"
    if method.fixed == "half_up":
        return Code(f"round_half_up({x}{places})", "number")
    if method.fixed == "python" and places:
        return Code(f"round_exactly({x}{places})", type)
    if x.is_series and (not places or (method.fixed == "scaled" and not digits.is_series)):
        return Code(f"{x}.round({places[2:]})", type, nullable=x.nullable)
    if method.fixed == "scaled":
        return Code(f"np.round({x}{places})", type)
    return Code(f"round_decimal({x}{places})", type)


def _rounded(x: Words, digits: Words, method: Words) -> str:
    if digits.value == 0:
        return f"{x} rounded"
    return f"{x} rounded to {digits} decimal{'' if digits.value == 1 else 's'}"


def _to_whole(name: str, phrase: str) -> Function:
    def write(call: Call, x: Code) -> Code:
        return x if x.type == "integer" else Code(f"np.{name}({nullable(x)})", "number")

    return Function("x", _keeping_units(write), "number", phrase, "rounding", scalar=True)


def _ufunc(name: str, phrase: str) -> Function:
    def write(call: Call, x: Code) -> str:
        return f"np.{name}({nullable(x)})"

    return Function("x:number", write, "number", phrase, "arithmetic", scalar=True)


def _log(call: Call, x: Code, base: Code) -> str:
    x = nullable(x)
    if base.value in (None, 2, 10):
        return f"np.log{int(base.value) if base.value else ''}({x})"
    return f"np.log({x}) / np.log({base})"


def _clip(call: Call, x: Code, low: Code, high: Code) -> Code:
    bounds = [bound for bound in (low, high) if bound.value is not None]
    wider = x.type == "integer" and any(
        not isinstance(bound.value, int | float) or bound.value % 1 for bound in bounds
    )
    series = f"{x}.astype('Float64')" if wider else str(x)
    ends = keywords(lower=(low, None), upper=(high, None))[2:]
    return Code(f"{series}.clip({ends})", "number" if wider else x.type, nullable=x.nullable)


def _clipped(x: Words, low: Words, high: Words) -> str:
    if low.value is None:
        return f"the least of {x} and {high}"
    return (
        f"the greatest of {x} and {low}"
        if high.value is None
        else f"{x} kept within {low} and {high}"
    )


def _extreme(name: str) -> Function:
    def write(call: Call, *values: Code, skip_missing: Code) -> Code:
        text = (
            f"{name}({', '.join(map(str, values))}{keywords(skip_missing=(skip_missing, False))})"
        )
        type = common_type(*values)
        return Code(text, "integer" if type == "boolean" else type, unit=values[0].unit)

    phrase = f"the {name} of {{values}}"
    return Function(
        "*values, skip_missing=False", write, "common", phrase, "arithmetic", scalar=True
    )


def _to_number(call: Call, x: Code) -> Code:
    if x.unit == "auto" and call.is_grouped and (call.owns(x) or x.shape == "groups"):
        by = call.keys() if call.owns(x) else f"[np.arange({call.groups()}.ngroups)]"
        return Code(f"in_auto_units({x}, {by})", "number")
    if x.type == "duration":
        return as_type(x, "number")
    if x.type == "number":
        return x
    if x.type == "time":
        return Code(f"duration_in({x}, 'seconds')", "number")
    if x.type == "date":
        return Code(f"duration_in({x} - pd.Timestamp('1970'), 'days')", "number")
    if x.type in ("integer", "boolean") and x.is_series:
        return Code(f"{x}.astype('Float64')", "number")
    return Code(f"as_number({x})", "number")


def _to_integer(call: Call, x: Code) -> Code:
    if x.type == "integer":
        return x
    if x.type == "boolean" and x.is_series:
        return as_type(x, "number")
    return Code(
        f"as_integer({_to_number(call, x) if x.type in ('date', 'duration') else x})", "integer"
    )


def _to_text(call: Call, x: Code, style: Code) -> Code:
    if style.fixed == "r":
        return replace(as_type(x, "text"), type="text")
    return Code(f"{x}.astype('string')" if x.is_series else f"str({x})", "text")


def _to_boolean(call: Call, x: Code) -> Code:
    if x.type in ("integer", "number"):
        return Code(f"{nullable(x)} != 0", "boolean")
    return x if x.type == "boolean" else Code(f"as_logical({x})", "boolean")


# fmt: off
FUNCTIONS = {
    "abs": Function(
        "x", "{x}.abs()", "same", "the absolute value of {x}", "arithmetic", scalar="abs({x})"),
    "sign": _ufunc("sign", "the sign of {x}"),
    "sqrt": _ufunc("sqrt", "the square root of {x}"),
    "exp": _ufunc("exp", "exp of {x}"),
    "expm1": _ufunc("expm1", "exp of {x}, less 1"),
    "log1p": _ufunc("log1p", "log of (1 + {x})"),
    **{name: _ufunc(name, f"{name} of {{x}}") for name in (
        "sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh")},
    "arctan2": Function(
        "y:number, x:number", "np.arctan2({y}, {x})", "number", "the angle of {y} and {x}",
        "arithmetic", scalar=True),
    "log": Function(
        "x:number, base=None", _log, "number",
        lambda x, base: f"log{'' if base.value is None else base} of {x}", "arithmetic",
        scalar=True),
    "factorial": by_helper(
        "factorial", "x", "number", "the factorial of {x}", "arithmetic", scalar=True),
    "choose": by_helper("choose", "n, k", "number", "{n} choose {k}", "arithmetic", scalar=True),
    "floor": _to_whole("floor", "{x} rounded down"),
    "ceiling": _to_whole("ceil", "{x} rounded up"),
    "truncate": _to_whole("trunc", "{x} without its fraction"),
    "round": Function(
        "x, digits=0, method='decimal'", _keeping_units(_round), "number", _rounded, "rounding",
        scalar=True),
    "significant": by_helper(
        "signif", "x:number, digits=6", "number", "{x} rounded to {digits} significant digits",
        "rounding", scalar=True),
    "clip": Function("x, low=None, high=None", _clip, "same", _clipped, "arithmetic"),
    "least": _extreme("least"),
    "greatest": _extreme("greatest"),
    "to_number": Function("x", _to_number, "number", "{x} as a number", "cast", scalar=True),
    "to_integer": Function(
        "x", _to_integer, "integer", "{x} as a whole number", "cast", scalar=True),
    "to_boolean": Function(
        "x", _to_boolean, "boolean", "{x} as true or false", "cast", scalar=True),
    "to_text": Function("x, style='r'", _to_text, "text", "{x} as text", "cast", scalar=True),
    "parse_number": by_helper(
        "parse_number", "x:text, decimal='.', grouping=','", "number", "the number in {x}", "cast",
        scalar=True),
    "parse_integer": by_helper(
        "parse_integer", "x:text, base=10", "integer", "{x} as a whole number", "cast",
        scalar=True),
    "parse_boolean": by_helper(
        "parse_logical", "x:text", "boolean", "{x} as true or false", "cast", scalar=True),
    "interval_number": by_helper(
        "find_interval", "x, breaks:whole, left_open=False, rightmost_closed=False", "integer",
        "the interval of {x} among {breaks}", "categories", scalar=True),
    "pi": Function("", "np.pi", "number", "π", "arithmetic", "constant", nullable=False, binding=9),
}
# fmt: on
