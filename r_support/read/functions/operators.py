"""R's operators, and magrittr's names for them."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Apply, Expression, Fixed, Items
from unwrangle.plan.inspection import calls
from unwrangle.r_support.read.functions.dates import per_unit, period_of
from unwrangle.r_support.read.functions.entry import Entry, FunctionCall, same_as


def _negative(x: Expression) -> Expression:
    if isinstance(x, Fixed) and isinstance(x.value, int | float):
        return Fixed(-x.value)
    if isinstance(x, Items) and x.items and all(isinstance(item, Fixed) for item in x.items):
        return Items(tuple(map(_negative, x.items)), x.keys)
    return fn.negate(x)


def _is_span(x: Expression) -> bool:
    return bool(calls(x, fn.duration)) or any(map(_is_span, calls(x, fn.negate)))


def _sum(
    function: fn.Function[...], overflow: str = "missing"
) -> Callable[[FunctionCall], Expression]:
    def read(call: FunctionCall) -> Expression:
        x = call.value("x")
        if "y" not in call.given:
            return x if function is fn.add else _negative(x)
        y = call.value("y")
        if function is fn.add and period_of(x) and not period_of(y):
            x, y = y, x
        if function is fn.add and (period := calls(y, fn.add_months)) and _is_span(period[0]):
            # A period of months and days, which was read as days with months added to them.
            days, count = period
            return fn.add(fn.add_months(x, count, overflow=overflow), days)
        if function is fn.subtract and (own := period_of(x)):
            return fn.add_months(fn.negate(y), own)
        if months := period_of(y):
            months = months if function is fn.add else _negative(months)
            return fn.add_months(x, months, overflow=overflow)
        return function(x, y)

    return read


def _quotient(function: fn.Function[...]) -> Callable[[FunctionCall], Expression]:
    def read(call: FunctionCall) -> Expression:
        x, y = call.value("x"), call.value("y")
        if isinstance(x, Apply) and x.options.get("interval") and (months := period_of(y)):
            exact = per_unit(x, months)
            return exact if function is fn.divide else fn.truncate(exact)
        return function(x, y)

    return read


def _colon(call: FunctionCall) -> Expression:
    start, stop = call.value("from"), call.value("to")
    if start == Fixed(1) and stop == fn.count_rows():
        return fn.row_number()
    return fn.sequence(start, stop)


def _binary(function: fn.Function[...]) -> Entry:
    return Entry("x, y", lambda call: function(call.value("x"), call.value("y")))


def _ordering(function: fn.Function[...]) -> Entry:
    def read(call: FunctionCall) -> Expression:
        sides = call.value("x"), call.value("y")
        if any(isinstance(side, Fixed) and not isinstance(side.value, str) for side in sides):
            return function(*sides)
        return function(*sides, collation="locale")

    return Entry("x, y", read)


_BASE = {
    "+": Entry("x, y", _sum(fn.add)),
    "-": Entry("x, y", _sum(fn.subtract)),
    "*": _binary(fn.multiply),
    "/": Entry("x, y", _quotient(fn.divide)),
    "%/%": Entry("x, y", _quotient(fn.floor_divide)),
    "%%": _binary(fn.modulo),
    "^": _binary(fn.power),
    "==": _binary(fn.equal),
    "!=": _binary(fn.not_equal),
    "<": _ordering(fn.less),
    "<=": _ordering(fn.less_equal),
    ">": _ordering(fn.greater),
    ">=": _ordering(fn.greater_equal),
    "&": _binary(fn.and_),
    "&&": _binary(fn.and_),
    "|": _binary(fn.or_),
    "||": _binary(fn.or_),
    "xor": _binary(fn.xor),
    "!": Entry("x", "not x"),
    "%in%": Entry("x, table", "is_in(x, table)"),
    # What scripts call `Negate(`%in%`)`, whose definition a trace cannot see into.
    **same_as("not is_in(x, table)", "x, table", "%notin% %nin% %!in% %ni% %not_in%"),
    "is.element": Entry("el, table", "is_in(el, table)"),
    ":": Entry("from, to", _colon),
    "%||%": Entry("x, y", "branch(is_null(x), y, x)"),
}

PACKAGES = {
    "base": _BASE,
    "lubridate": {
        "add_with_rollback": Entry("x, y", _sum(fn.add, "clip")),
        "%m+%": Entry("x, y", _sum(fn.add, "clip")),
        "%m-%": Entry("x, y", _sum(fn.subtract, "clip")),
    },
    "magrittr": {
        "add": _BASE["+"],
        "subtract": _BASE["-"],
        "multiply_by": _BASE["*"],
        "divide_by": _BASE["/"],
        "equals": _BASE["=="],
        "is_in": _BASE["%in%"],
        "not": _BASE["!"],
    },
}
