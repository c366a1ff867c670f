"""Arithmetic, comparisons, logic and membership."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, common_type, literal
from unwrangle.emit.functions.entry import (
    Call,
    Family,
    Function,
    Words,
    as_type,
    by_helper,
    nullable,
)
from unwrangle.plan.expression import Apply, Expression, Fixed, Items

_BYTES = literal("bytes")
_MOMENTS = ("date", "datetime")
_NUMBERS = ("integer", "number", "boolean")
_SPANS = ("duration", "time")
_PANDAS_UNITS = {"seconds": "s", "minutes": "min", "hours": "h", "days": "D", "weeks": "W"}


def _as_float(constant: Code, other: Code) -> Code:
    """A large double makes whole numbers doubles, which do not overflow and print as 1e+05."""
    is_large = isinstance(constant.value, float) and 1000 <= abs(constant.value) < 1e15
    if is_large and other.type == "integer" and other.is_series:
        return replace(constant, text=repr(constant.value))
    return constant


def _numbers(x: Code, symbol: str, y: Code) -> Code:
    x, y = as_type(x, "number"), as_type(y, "number")
    if not (x.nullable and x.is_series) and not (y.nullable and y.is_series):
        can_go_missing = symbol in ("/", "**") or x.nullable or y.nullable
        x, y = (nullable(x), nullable(y)) if can_go_missing else (x, y)
    if symbol not in ("/", "**"):
        x, y = _as_float(x, y), _as_float(y, x)
    type: ColumnType = "number" if symbol in ("/", "**") else common_type(x, y)
    holds_missing = x.nullable or y.nullable
    return Code(f"{x} {symbol} {y}", type, nullable=holds_missing)


def duration_of(count: Code, unit: str) -> Code:
    if (
        count.shape == "scalar"
        and count.is_fixed
        and count.value is not None
        and unit in _PANDAS_UNITS
    ):
        return Code(f"pd.Timedelta({unit}={count})", "duration", unit=unit)
    text = f"duration({count}, {unit!r})"
    return Code(text, "duration", count.shape, frame=count.frame, unit=unit)


def _beside(moment: Code, other: Code) -> Code:
    """The other side of an operator on a date or a duration, in a form that pandas accepts."""
    if moment.type in (*_MOMENTS, *_SPANS) and other.type in _NUMBERS:
        own = moment.unit if moment.unit in _PANDAS_UNITS else "days"
        seconds = moment.type in ("datetime", "time")
        return duration_of(other, "seconds" if seconds else own or "days")
    if other.type in _MOMENTS and moment.type == "datetime":
        return replace(other, text=f"in_zone_of({other}, {moment})", name=None)
    return other


def _in_time(x: Code, symbol: str, y: Code) -> Code:
    if x.type in _NUMBERS or (x.type, y.type) == ("date", "datetime"):
        x = _beside(y, x)
    else:
        y = _beside(x, y)
    text = f"{x} {symbol} {y}"
    if x.type in _MOMENTS and y.type in _MOMENTS:
        return Code(text, "duration", unit="days" if x.type == y.type == "date" else "auto")
    moment, span = (x, y) if x.type in _MOMENTS else (y, x)
    if moment.type not in _MOMENTS:
        return Code(text, common_type(x, y), unit=x.unit or y.unit)
    within_day = span.unit not in ("days", "weeks", None) or span.type == "time"
    return Code(text, "datetime" if within_day else moment.type)


def _add_or_subtract(symbol: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, y: Code) -> Code:
        if {x.type, y.type} & {*_MOMENTS, *_SPANS}:
            return _in_time(x, symbol, y)
        if {x.type, y.type} & {"text", "list"}:
            return Code(f"{x} {symbol} {y}", common_type(x, y))
        return _numbers(x, symbol, y)

    return write


def _multiply(call: Call, x: Code, y: Code) -> Code:
    span, count = (x, y) if x.type in _SPANS else (y, x)
    if span.type in _SPANS:
        return _scaled(span, "*", count)
    return _numbers(x, "*", y)


def _scaled(span: Code, symbol: str, count: Code) -> Code:
    count = Code(f"as_floats({count})") if count.is_series else count
    return Code(f"{span} {symbol} {count}", "duration", unit=span.unit)


def _divide(call: Call, x: Code, y: Code) -> Code:
    if x.type in _SPANS or (x.type == "other" and y.type in _SPANS):
        if y.type in _SPANS:
            return Code(f"{x} / {y}", "number", nullable=False)
        return _scaled(x, "/", y)
    if not x.is_series and not y.is_series and not (y.is_fixed and y.value):
        # Python's own numbers raise an error where R gives infinity.
        return Code(f"np.divide({x}, {y})", "number")
    return _numbers(x, "/", y)


def _negate(call: Call, x: Code) -> Code:
    x = x if x.type in _SPANS else as_type(x, "number")
    return Code(f"-{x}", x.type, nullable=x.nullable, unit=x.unit)


def _power(call: Call, x: Code, y: Code) -> Code:
    # Whole numbers overflow, and refuse a negative power.
    if x.type in ("integer", "boolean", "other") and x.is_series:
        x = replace(x, text=f"{x}.astype('Float64')", type="number", nullable=True)
    elif isinstance(x.value, int | float) and y.is_series:
        x = Code(repr(float(x.value)), "number", nullable=False)
    return _numbers(x, "**", y)


def _whole_division(symbol: str, helper: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, y: Code) -> Code:
        if x.type in _SPANS and y.type in _SPANS:
            if symbol == "%":
                return Code(f"{x} % {y}", "duration", unit=x.unit)
            return Code(f"np.floor({x} / {y})", "number", nullable=False)
        if y.is_fixed and y.value:
            return _numbers(x, symbol, y)
        x, y = as_type(x, "number"), as_type(y, "number")
        whole = ", whole=True" if common_type(x, y) == "integer" else ""
        return Code(f"{helper}({x}, {y}{whole})", common_type(x, y))

    return write


def _comparable(x: Code, y: Code, symbol: str) -> tuple[Code, Code]:
    """Both sides in one type."""
    types = {x.type, y.type}
    if "category" in types and symbol not in ("==", "!="):
        return x, y
    if "category" in types or ("text" in types and types & set(_NUMBERS)):
        return as_type(x, "text"), as_type(y, "text")
    if types & set(_SPANS) and types & set(_NUMBERS):
        return _as_count(x), _as_count(y)
    if x.type in _MOMENTS and y.type == "text":
        return x, y if x.is_series and y.is_fixed else _beside(x, as_type(y, "date"))
    if y.type in _MOMENTS and x.type == "text":
        return _comparable(y, x, symbol)[::-1]
    if types <= set(_MOMENTS):
        return (x, _beside(x, y)) if x.type == "datetime" else (_beside(y, x), y)
    return x, y


def _as_count(code: Code) -> Code:
    if code.type == "time":
        code = replace(code, type="duration", unit="seconds")
    return as_type(code, "number")


def _is_date_like(*sides: Code) -> bool:
    """Digits sort alike in every locale."""
    return any(re.fullmatch(r"\d[-\d: ]*", str(side.value)) for side in sides)


def _unless_known(missing: Code, symbol: str) -> str:
    return f".fillna({symbol == '!='})" if missing.fixed == "false" else ""


def _comparison(symbol: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, y: Code, missing: Code, collation: Code = _BYTES) -> Code:
        x, y = _comparable(x, y, symbol)
        if collation.fixed == "locale" and x.type == y.type == "text" and not _is_date_like(x, y):
            return Code(f"compare_text({x}, {y}) {symbol} 0", "boolean")
        text = f"{x} {symbol} {y}"
        sides = [code for code in (x, y) if code.is_series]
        if not sides:
            return Code(text, "boolean", nullable=x.nullable or y.nullable)
        # Dates and categories compare as numpy does: a missing value gives false, or true for !=.
        like_numpy = any(code.type in (*_MOMENTS, *_SPANS, "category") for code in sides)
        types = {code.type for code in (x, y)}
        is_unknown = "other" in types and not types & set(_NUMBERS)
        if is_unknown and missing.fixed == "false":
            return Code(f"({text}).astype('boolean'){_unless_known(missing, symbol)}", "boolean")
        if is_unknown:
            call, like_numpy = call._replace(as_test=False), True
        arrow = "text" in types and not like_numpy
        if missing.fixed == "false":
            if like_numpy or (call.as_test and symbol != "!="):
                return Code(text, "boolean", nullable=not like_numpy, arrow=arrow)
            filled = f"({text}){_unless_known(missing, symbol)}"
            return Code(filled, "boolean", nullable=False, arrow=arrow)
        if call.as_test and not (like_numpy and symbol == "!="):
            return Code(text, "boolean", nullable=False, arrow=arrow)
        if like_numpy:
            unknown = ", ".join(str(code) for code in (x, y) if code.is_series or code.nullable)
            return Code(f"unless_missing({text}, {unknown})", "boolean")
        if not any(code.nullable for code in sides):
            x, y = nullable(x), nullable(y)
        return Code(f"{x} {symbol} {y}", "boolean", arrow=arrow)

    return write


def _between(call: Call, x: Code, low: Code, high: Code, inclusive: Code, missing: Code) -> Code:
    above = ">=" if inclusive.fixed in ("both", "left") else ">"
    below = "<=" if inclusive.fixed in ("both", "right") else "<"
    if x.is_series and {x.type, low.type, high.type} <= {"integer", "number"}:
        ends = "" if inclusive.fixed == "both" else f", inclusive={inclusive}"
        filled = ".fillna(False)" if missing.fixed == "false" and not call.as_test else ""
        return Code(f"{nullable(x)}.between({low}, {high}{ends}){filled}", "boolean")
    first = _comparison(above)(call, x, low, missing)
    second = _comparison(below)(call, x, high, missing)
    return Code(
        f"{first} & {second}",
        "boolean",
        nullable=first.nullable or second.nullable,
        arrow=first.arrow,
    )


def as_logical(code: Code) -> Code:
    if code.type in ("integer", "number"):
        return replace(code, text=f"{code} != 0", type="boolean", name=None)
    return code


def _connective(symbol: str, word: str = "") -> Callable[..., Code]:
    def write(call: Call, x: Code, y: Code) -> Code:
        x, y = as_logical(x), as_logical(y)
        if not x.is_series and not y.is_series:
            is_known = not x.nullable or (call.as_test and call.context.frame is None)
            spelt = word if word and is_known else symbol
            return Code(f"{x} {spelt} {y}", "boolean", nullable=x.nullable or y.nullable)
        if any(code.nullable and not code.is_series for code in (x, y)):
            x, y = nullable(x), nullable(y)
        if y.arrow and not x.arrow:
            # pandas combines the two types of test only with Arrow's on the left.
            x, y = y, x
        text = f"{x} {symbol} {y}"
        return Code(text, "boolean", nullable=x.nullable or y.nullable, arrow=x.arrow)

    return write


def _not(call: Call, x: Code) -> Code:
    x = as_logical(x)
    if x.text.endswith(".isna()") and x.name is None and _is_one_call(x.text):
        text = x.text.removesuffix(".isna()") + ".notna()"
    elif x.is_series:
        text = f"~{x}"
    elif not x.nullable or (call.as_test and call.context.frame is None):
        text = f"not {x}"
    else:
        text = f"np.logical_not({x})"
    return Code(text, "boolean", nullable=x.nullable, arrow=x.arrow)


def _is_one_call(text: str) -> bool:
    return isinstance(ast.parse(text, mode="eval").body, ast.Call)


def _is_in(call: Call, x: Code, values: Code) -> Code:
    if values.shape == "scalar":
        values = (
            literal([values.value]) if values.is_fixed else Code(f"[{values}]", values.type, "list")
        )
    alike = x.type == values.type or {x.type, values.type} in (
        {"integer", "number"},
        {"category", "text"},
    )
    plain = values.shape == "list" and values.is_fixed and None not in values.value
    if alike and plain and x.is_series:
        is_masked = x.nullable and x.type in _NUMBERS
        return Code(f"{x}.isin({values})", "boolean", nullable=is_masked)
    if alike and plain and not x.nullable:
        return Code(f"{x} in {values}", "boolean", nullable=False)
    return Code(f"is_in({x}, {values})", "boolean", nullable=x.is_series)


def _membership(negation: str) -> Callable[..., str]:
    def phrase(x: Words, values: Words) -> str:
        listed = values.expression
        is_one = isinstance(listed, Fixed) or (isinstance(listed, Items) and len(listed.items) == 1)
        return f"{x} is {negation}{'' if is_one else 'one of '}{values}"

    return phrase


_OPPOSITES: Mapping[str, str | Callable[..., str]] = {
    "is_missing": "{x} is not missing",
    "is_in": _membership("not "),
    "between": "{x} is not between {low} and {high}",
    "contains": "{x} does not contain {pattern}",
    "starts_with": "{x} does not start with {text}",
    "ends_with": "{x} does not end with {text}",
    "is_complete": "any of {columns} is missing",
    "is_duplicate": "{x} is not a duplicate",
    "is_repeated_row": "the row is not a duplicate in {columns}",
}


def negated(expression: Expression) -> tuple[Apply, str | Callable[..., str]] | None:
    """A test and the phrase for its opposite, where that reads better than `not`."""
    if isinstance(expression, Apply) and expression.function in _OPPOSITES:
        return expression, _OPPOSITES[expression.function]
    return None


def _operator(form: Callable[..., Code], sign: str, binding: int) -> Function:
    phrase = f"{{x}} {sign} {{y}}"
    return Function("x, y", form, "number", phrase, "arithmetic", scalar=True, binding=binding)


def _test(
    signature: str, form: Callable[..., Code], phrase: str | Callable[..., str], family: Family
) -> Function:
    return Function(signature, form, "boolean", phrase, family, scalar=True, binding=4)


def _compares(symbol: str, sign: str) -> Function:
    phrase = f"{{x}} {sign} {{y}}"
    return _test(
        "x, y, missing='propagate', collation='bytes'", _comparison(symbol), phrase, "comparison"
    )


def _logic(signature: str, form: Callable[..., Code], phrase: str, binding: int) -> Function:
    return _test(signature, form, phrase, "logic")._replace(binding=binding)


# fmt: off
FUNCTIONS = {
    "add": _operator(_add_or_subtract("+"), "+", 5),
    "subtract": _operator(_add_or_subtract("-"), "-", 5),
    "multiply": _operator(_multiply, "×", 6),
    "divide": _operator(_divide, "/", 6),
    "power": _operator(_power, "^", 8),
    "floor_divide": _operator(_whole_division("//", "floor_divide"), "div", 6),
    "modulo": _operator(_whole_division("%", "modulo"), "mod", 6),
    "negate": Function("x", _negate, "same", "-{x}", "arithmetic", scalar=True),
    "equal": _compares("==", "="),
    "not_equal": _compares("!=", "≠"),
    "less": _compares("<", "<"),
    "less_equal": _compares("<=", "≤"),
    "greater": _compares(">", ">"),
    "greater_equal": _compares(">=", "≥"),
    "between": _test(
        "x, low, high, inclusive='both', missing='propagate'", _between,
        "{x} is between {low} and {high}", "comparison"),
    "and": _logic("x, y", _connective("&", "and"), "{x} and {y}", 2),
    "or": _logic("x, y", _connective("|", "or"), "{x} or {y}", 1),
    "xor": _logic("x, y", _connective("^"), "either {x} or {y} but not both", 1),
    "not": _logic("x", _not, "not {x}", 5),
    "is_in": _test("x, values:whole", _is_in, _membership(""), "membership"),
    "is_missing": Function(
        "x", "{x}.isna()", "boolean", "{x} is missing", "tests_missing",
        scalar="pd.isna({x})", nullable=False, binding=4),
    "is_finite": by_helper(
        "is_finite", "x", "boolean", "{x} is finite", "comparison", scalar=True, binding=4),
    "is_infinite": by_helper(
        "is_infinite", "x", "boolean", "{x} is infinite", "comparison", scalar=True, binding=4),
}
# fmt: on
