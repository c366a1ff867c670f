"""What can be told of an expression's value without computing it."""

from __future__ import annotations

from typing import Literal

from unwrangle.core.event import Value, Vector
from unwrangle.core.table import Table
from unwrangle.plan.expression import (
    Apply,
    Current,
    Expression,
    Field,
    Fixed,
    Given,
    Invoke,
    Items,
    Variable,
)
from unwrangle.r_support.read.mask import Mask

Kind = Literal["boolean", "number", "text"]
Length = Literal["one", "rows", "any"]

_TESTS = """and or xor not equal not_equal less less_equal greater greater_equal between is_in
is_missing is_finite is_infinite contains starts_with ends_with is_duplicate is_repeated_row
is_complete to_boolean any all is_true has_type""".split()
_TEXTS = """join_text sprintf to_text column_names names upper lower trim replace_text substring
characters levels valid_names extract""".split()
_NUMBERS = """which order sequence range count_up negate add subtract multiply divide floor ceiling
round floor_divide count_rows table_rows length place_in place_of_extreme row_number
table_row_number to_integer to_number sum rank""".split()
_AGGREGATES = """sum mean median product std variance min max any all first last nth count_rows
length count_values count_distinct quantile trimmed_mean weighted_mean median_deviation correlation
covariance collapse place_of_extreme value_at_extreme gather list_of table_rows group_number
is_true is_identical is_null has_type""".split()
_VECTORS = """sequence range count_up repeat ends unique sort drop_missing which union intersection
set_difference steps extremes quantiles tally flatten levels names column_names
for_each_key""".split()
_ROWS = "row_number table_row_number row_aggregate is_complete is_repeated_row".split()
_KINDS: dict[str, Kind] = {
    "boolean": "boolean",
    "integer": "number",
    "number": "number",
    "category": "number",
    "text": "text",
}


def held_by(expression: Expression, mask: Mask) -> Value:
    """What a variable held in the run, or None."""
    if isinstance(expression, Given):
        return expression.value
    return mask.scope.values.get(expression.name) if isinstance(expression, Variable) else None


def kind_of(expression: Expression, mask: Mask) -> Kind | None:
    """How R's `[` would take it: as flags, positions or names."""
    match expression:
        case Fixed(value):
            return _kind_of_value(value)
        case Items(items):
            return next(filter(None, (kind_of(item, mask) for item in items)), None)
        case Field(str(name), None):
            return _KINDS.get((mask.columns or {}).get(name, ""))
        case Field(str(name), Expression() as of):
            table = held_by(of, mask)
            return (
                _KINDS.get(table[name].type) if isinstance(table, Table) and name in table else None
            )
        case Invoke():
            return kind_of(expression.meaning, mask)
        case Apply(function) if function in _TESTS:
            return "boolean"
        case Apply(function) if function in _TEXTS or function in _NUMBERS:
            return "text" if function in _TEXTS else "number"
        case Apply("if_else" | "for_each_column" | "each_cell", (_, value, *_)):
            return kind_of(value, mask)
        case Apply(_, (first, *_)):
            return kind_of(first, mask)
    return _kind_of_value(held_by(expression, mask))


def _kind_of_value(value: Value) -> Kind | None:
    if isinstance(value, Vector):
        return _KINDS.get(value.column.type)
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(_kind_of_value, items)), None)
    if isinstance(value, bool):
        return "boolean"
    return (
        "text" if isinstance(value, str) else "number" if isinstance(value, int | float) else None
    )


def length_of(expression: Expression, mask: Mask) -> Length:
    """Whether it is one value, one for each of the table's rows, or any number of them."""
    match expression:
        case Field(_, of):
            return "rows" if of is None else "any"
        case Current(name):
            return "one" if name else "rows"
        case Items(items):
            return length_of(items[0], mask) if len(items) == 1 else "any"
        case Invoke():
            return length_of(expression.meaning, mask)
        case Apply(function) if function in _AGGREGATES:
            return "one"
        case Apply("count_up", (Apply("count_rows"),)):
            return "rows"
        case Apply(function) if function in _VECTORS or function in _ROWS:
            return "any" if function in _VECTORS else "rows"
        case Apply("pick" | "member", (_, index)):
            return "any" if kind_of(index, mask) == "boolean" else length_of(index, mask)
        case Apply(
            "is_in" | "place_in" | "cut" | "recode" | "look_up" | "to_category", (first, *_)
        ):
            return length_of(first, mask)
        case Apply(_, arguments):
            lengths = {length_of(argument, mask) for argument in arguments}
            return "rows" if "rows" in lengths else "any" if "any" in lengths else "one"
    return "any" if isinstance(held_by(expression, mask), Vector | list | dict) else "one"
