"""Forms that serve all groups at once, for expressions that are written for one group."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.core.expression import Apply, Current, Expression, Field, Fixed, Invoke, Items
from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Context
from unwrangle.emit.functions import FUNCTIONS
from unwrangle.emit.functions.entry import applied, arguments_of
from unwrangle.emit.functions.rows import ROW_AGGREGATES

_SKIPPING = ("sum", "mean", "median", "min", "max", "std", "variance", "any", "all")
_ACROSS = ("row_aggregate", "values_across", "is_complete", "is_repeated_row", "row_keys")
_MISSING = Fixed(None)


def extent(expression: object) -> int:
    """0 if it is the same for all groups, 1 with a value for each group, 2 for each row."""
    match expression:
        case Field(_, None) | Current(False):
            return 2
        case Invoke():
            return extent(expression.meaning)
        case Items(items):
            return 2 if any(map(extent, items)) else 0
        case Apply(name, arguments, options) if name in FUNCTIONS:
            kind = FUNCTIONS[name].kind
            inner = max(map(extent, (*arguments, *options.values())), default=0)
            if kind == "aggregate":
                return 1 if inner or not arguments else 0
            if kind == "rows" or name in _ACROSS or (kind == "window" and not arguments):
                return 2
            return inner if kind == "elementwise" or not inner else 2
    return 0


def is_one_per_group(expression: Expression) -> bool:
    return extent(expression) == 1


def for_all_groups(
    apply: Apply, context: Context, type_of: Callable[[Expression], ColumnType]
) -> Expression | None:
    """An equal expression that needs no Python call for each group, if one is known."""
    if apply.function not in FUNCTIONS:
        return None
    given = arguments_of(apply, FUNCTIONS[apply.function])
    x = given.get("x")
    if context.rowwise:
        return _across_the_row(apply, x)
    skips = given.get("skip_missing") == Fixed(True)
    match apply.function, x:
        case "pick", _ if extent(x) == 2:
            return _picked(given["x"], given["index"])
        case "length", Apply("unique", (inner,)):
            return applied("count_distinct", inner)
        case "length", Apply("drop_missing", (inner,)):
            return applied("count_values", inner)
        case "length", Apply("which", (test,)):
            return applied("sum", test, skip_missing=True)
        case "length", Apply("pick", (_, test)) if type_of(test) == "boolean":
            return applied("sum", applied("coalesce", test, Fixed(True)))
        case name, Apply("pick", (inner, test)) if extent(test) == 2 == extent(inner):
            if type_of(test) != "boolean":
                return None
            if skips and name in (*_SKIPPING, "count_distinct"):
                return _with_first(apply, applied("if_else", test, inner, _MISSING))
            if name == "sum":
                return _with_first(apply, applied("if_else", test, inner, Fixed(0)))
        case name, Apply("drop_missing", (inner,)) if (
            "skip_missing" in given and name != "cumulative"
        ):
            return _with_first(apply, inner, skip_missing=True)
        case "collapse", Apply("unique", (inner,)):
            return _with_first(apply, inner, distinct=True)
        case "collapse", Apply("sort", (inner,), options) if options == {"collation": "locale"}:
            return _with_first(apply, inner, sort=True, skip_missing=True)
        case name, _ if name in _SKIPPING[:5] and not skips and is_one_per_group(given["x"]):
            return x
    return None


def _with_first(apply: Apply, first: Expression, **options: bool) -> Apply:
    return Apply(apply.function, (first, *apply.arguments[1:]), {**apply.options, **options})


def _picked(x: Expression, index: Expression) -> Expression | None:
    match index:
        case Fixed(int() | float() as place) if place >= 1 and place is not True:
            return applied("nth", x, Fixed(int(place) - 1))
        case Apply("count_rows" | "length"):
            return applied("last", x)
        case Apply("place_of_extreme", (key,), options):
            return Apply("value_at_extreme", (x, key), options)
    return None


def _across_the_row(apply: Apply, x: Expression | None) -> Expression | None:
    if apply.function == "count_rows":
        return Fixed(1)
    options = {key: value for key, value in apply.options.items() if value != Fixed(1)}
    if apply.function not in ROW_AGGREGATES or x is None or len(apply.arguments) > 1:
        return None
    if set(options) - {"skip_missing", "empty"}:
        return None
    match x:
        case Apply("values_across", (columns,)):
            return Apply("row_aggregate", (columns, Fixed(apply.function)), options)
        case Items(items) if extent(x):
            return Apply("aggregate_each_row", items, {"how": apply.function, **options})
    return None
