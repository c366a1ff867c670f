"""One value for all the rows of a group."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, literal
from unwrangle.emit.functions.entry import (
    Call,
    Function,
    Words,
    as_type,
    by_helper,
    helper,
    is_test,
    nullable,
)
from unwrangle.emit.functions.operators import as_logical

Result = ColumnType | Literal["same"]


def reduced(call: Call, x: Code, method: str, options: str = "") -> str:
    """A method that both a Series and a grouped one have."""
    if call.is_grouped and not call.context.groupby:
        return f"{call.over(x)}.transform({method!r}{', ' if options else ''}{options})"
    return f"{call.over(x)}.{method}({options})"


def _skipping(skip_missing: Code, x: Code) -> str:
    if not skip_missing.is_fixed:
        return f"skipna={skip_missing}"
    return "" if skip_missing.value or not x.nullable else "skipna=False"


def _statistic(method: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, skip_missing: Code, ddof: Code | None = None) -> Code:
        options = [_skipping(skip_missing, x), f"ddof={ddof}" if ddof and ddof.value != 1 else ""]
        if method == "mean" and x.type in ("text", "category"):
            return literal(None, "number")
        if x.type in ("boolean", "duration") and method in ("std", "var", "prod"):
            x = as_type(x, "number")
        if x.type == "date" and method in ("std", "var") and not call.is_grouped:
            x = Code(f"duration_in({x} - pd.Timestamp('1970'), 'days')", "number", x.shape)
        if x.type == "integer" and method == "prod":
            x = replace(x, text=f"{x}.astype('Float64')", name=None)
        text = reduced(call, x, method, ", ".join(filter(None, options)))
        if x.type in ("date", "datetime", "duration", "time"):
            return Code(text, x.type, unit=x.unit)
        is_whole = method == "sum" and x.type in ("integer", "boolean")
        return Code(
            text,
            "integer" if is_whole else "number",
            nullable=x.nullable or (not is_whole and not call.is_grouped),
        )

    return write


def _extreme(method: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, skip_missing: Code, empty: Code) -> Code:
        if x.type in ("text", "boolean") and empty.value is not None:
            text = helper("extreme", "", by=True)(call, x, literal(method), skip_missing)
            return Code(text, "text" if x.type == "text" else "integer")
        text = reduced(call, x, method, _skipping(skip_missing, x))
        if (
            empty.value
            and x.text.startswith(("pick(", "which("))
            and not skip_missing.value
            and x.type in ("integer", "number")
        ):
            return Code(f"{text} if len({x}) else {'-' if method == 'max' else ''}np.inf", x.type)
        can_be_empty = x.nullable or not call.is_grouped
        if empty.value and skip_missing.fixed and can_be_empty and x.type in ("integer", "number"):
            limit = "-np.inf" if method == "max" else "np.inf"
            if call.is_grouped and x.type == "number":
                return Code(f"{text}.astype('Float64').fillna({limit})", x.type)
            return Code(f"coalesce({text}, {limit})", x.type)
        return Code(text, x.type, nullable=x.nullable or not call.is_grouped, unit=x.unit)

    return write


def _logical(method: str) -> Callable[..., Code]:
    def write(call: Call, x: Code, skip_missing: Code) -> Code:
        text = reduced(call, as_logical(x), method, _skipping(skip_missing, x))
        is_known = not x.nullable or (skip_missing.value is True and not call.is_grouped)
        return Code(text, "boolean", nullable=not is_known)

    return write


def _nth(call: Call, x: Code, position: Code, **options: Code) -> Code:
    plain = options["order"].value is None and options["default"].value is None
    if call.is_grouped and plain and position.value in (0, -1):
        method = "last" if position.value else "first"
        text = reduced(call, x, method, _skipping(options["skip_missing"], x))
        return Code(text, x.type, nullable=x.nullable, unit=x.unit)
    if call.context.groupby and options["order"].name:
        options["order"] = Code(call.over(options["order"]))
    return Code(helper("nth", _NTH, by=True)(call, x, position, **options), x.type, unit=x.unit)


_PLACE = "skip_missing=False, order=None, default=None"
_NTH = f"x, position, {_PLACE}"


def _end(position: int, word: str) -> Function:
    def write(call: Call, x: Code, **options: Code) -> Code:
        return _nth(call, x, literal(position), **options)

    return _entry(f"x, {_PLACE}", write, "same", f"{word} {{x}}")


def _count_rows(call: Call) -> str:
    if not call.is_grouped:
        return f"len({call.context.frame})"
    return call.groups() + (".size()" if call.context.groupby else ".transform('size')")


def _length(call: Call, x: Code) -> str:
    return _count_rows(call) if call.is_grouped else f"len({x})"


def _count_distinct(call: Call, x: Code, skip_missing: Code) -> str:
    return reduced(call, x, "nunique", "" if skip_missing.fixed else "dropna=False")


def _counting(word: str, of_rows: str) -> Callable[..., str]:
    def phrase(x: Words, skip_missing: Words) -> str:
        return f"{of_rows} of rows where {x.text}" if is_test(x.expression) else f"{word} of {x}"

    return phrase


def _entry(
    signature: str, form: Callable[..., str | Code], type: Result, phrase: str | Callable[..., str]
) -> Function:
    return Function(signature, form, type, phrase, "aggregate", "aggregate")


def _count(signature: str, form: Callable[..., str], phrase: str) -> Function:
    return _entry(signature, form, "integer", phrase)._replace(nullable=False)


def _helper(name: str, signature: str, type: Result, phrase: str | Callable[..., str]) -> Function:
    return by_helper(name, signature, type, phrase, "aggregate", kind="aggregate")


def _quantile(call: Call, x: Code, share: Code, skip_missing: Code, method: Code) -> Code:
    text = helper("quantile", _QUANTILE, by=True)(
        call, nullable(x), share, skip_missing=skip_missing, method=method
    )
    return Code(text, x.type if x.type in ("duration", "datetime") else "number", unit=x.unit)


_X = "x, skip_missing=False"
_QUANTILE = "x, share, skip_missing=False, method='linear'"

# fmt: off
FUNCTIONS = {
    "sum": _entry(_X, _statistic("sum"), "number", _counting("sum", "number")),
    "mean": _entry(_X, _statistic("mean"), "number", _counting("mean", "share")),
    "median": _entry(_X, _statistic("median"), "number", "median of {x}"),
    "product": _entry(_X, _statistic("prod"), "number", "product of {x}"),
    "std": _entry(f"{_X}, ddof=1", _statistic("std"), "number", "standard deviation of {x}"),
    "variance": _entry(f"{_X}, ddof=1", _statistic("var"), "number", "variance of {x}"),
    "min": _entry(f"{_X}, empty=None", _extreme("min"), "same", "minimum of {x}"),
    "max": _entry(f"{_X}, empty=None", _extreme("max"), "same", "maximum of {x}"),
    "any": _entry(_X, _logical("any"), "boolean", lambda x, **_: f"{x.text} in any row"),
    "all": _entry(_X, _logical("all"), "boolean", lambda x, **_: f"{x.text} in every row"),
    "first": _end(0, "first"),
    "last": _end(-1, "last"),
    "nth": _entry(
        _NTH, _nth, "same",
        lambda x, position, **_: f"value {position.value + 1} of {x}"
        if position.text.isdigit() else f"one value of {x}"),
    "count_rows": _count("", _count_rows, "number of rows"),
    "length": _count("x", _length, "number of {x}"),
    "count_values": _count(
        "x", lambda call, x: reduced(call, x, "count"), "number of {x} not missing"),
    "count_distinct": _count(_X, _count_distinct, "number of distinct {x}"),
    "quantile": _entry(_QUANTILE, _quantile, "number", "{share} quantile of {x}"),
    "trimmed_mean": _helper(
        "trimmed_mean", "x:number, trim, skip_missing=False", "number", "trimmed mean of {x}"),
    "weighted_mean": _helper(
        "weighted_mean", "x, weights, skip_missing=False", "number",
        "mean of {x} weighted by {weights}"),
    "median_deviation": _helper(
        "mad", "x, constant=1.4826, skip_missing=False", "number",
        "median absolute deviation of {x}"),
    "correlation": _helper(
        "correlation", "x, y, skip_missing=False, method='pearson'", "number",
        "correlation of {x} and {y}"),
    "covariance": _helper(
        "covariance", "x, y, skip_missing=False", "number", "covariance of {x} and {y}"),
    "slope": _helper("slope", "y:number, x:number", "number", "slope of {y} on {x}"),
    "intercept": _helper("intercept", "y:number, x:number", "number", "intercept of {y} on {x}"),
    "collapse": _helper(
        "collapse",
        "x, separator, missing='NA', skip_missing=False, distinct=False, sort=False, last=None",
        "text", lambda x, separator, distinct, **_:
        f"{'distinct ' if distinct.value else ''}{x} joined with {separator}"),
    "place_of_extreme": _helper(
        "place_of_extreme", "x, largest=True", "integer",
        lambda x, largest: f"place of the {'largest' if largest.value else 'smallest'} {x}"),
    "value_at_extreme": _helper(
        "value_at_extreme", "x, key, largest=True", "same",
        lambda x, key, largest: f"{x} at the {'largest' if largest.value else 'smallest'} {key}"),
    "gather": _helper("as_list", "x", "list", "list of {x}"),
}
# fmt: on
