"""What a piece of Python code stands for while it is read.

A literal stands for itself: a number, a text, a slice, or a list, tuple or dict of operands. A
variable is `Captured`, a formula is `Computed`, a table is a `View` and a function a `Callee`.
"""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from unwrangle.core.event import Vector
from unwrangle.core.table import ColumnType
from unwrangle.plan.expression import Apply, Expression, Fixed, Given, Items, Quoted
from unwrangle.plan.scope import Unreadable

Operand: TypeAlias = Any

SCALAR_TYPES: dict[type, ColumnType] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "text",
    datetime.datetime: "datetime",
    datetime.date: "date",
    datetime.timedelta: "duration",
}
SCALARS = bool | int | float | str | datetime.date | datetime.timedelta | None

_GIVING: dict[ColumnType, str] = {
    "boolean": "equal not_equal less less_equal greater greater_equal between and or xor not is_in "
    "is_missing to_boolean contains starts_with ends_with is_duplicate any all text_is is_finite "
    "labels_between near_the_end date_is time_between_hours",
    "text": "to_text format_date month_name day_name upper lower title trim substring replace_text "
    "extract piece pad join_text collapse format_value change_case zero_fill join_items "
    "character repeat_text",
    "integer": "to_integer date_part weekday text_length count_matches row_number count_rows "
    "count_values count_distinct find_text cell_length group_number category_codes duration_part",
    "number": "divide sqrt exp log to_number mean median std variance quantile rank rolling "
    "duration_in moving interpolate statistic correlation covariance",
    "datetime": "to_datetime parse_dates floor_date assemble_date in_zone round_time time_bin",
    "date": "to_date",
    "duration": "duration to_duration",
    "category": "to_category cut bins",
    "list": "split extract_all gather",
}
RESULT_TYPES = {name: type for type, names in _GIVING.items() for name in names.split()}


class Computed:
    """A computed value: one for the whole step, or one for each row."""

    all_missing = False
    """It is a column without any value, so its type means nothing."""

    def __init__(self, expression: Expression, type: ColumnType | None = None, native: str = ""):
        self.expression, self.type, self.native = expression, type, native

    @property
    def is_nullable(self) -> bool:
        """Whether its missing value is `pd.NA`, which a comparison passes on, and not NaN."""
        return self.native.startswith(("Int", "UInt", "Float", "boolean", "string")) or (
            "[pyarrow]" in self.native
        )

    def applies(self, *functions: str) -> Apply | None:
        outer = self.expression
        return outer if isinstance(outer, Apply) and outer.function in functions else None

    def __bool__(self) -> bool:
        raise not_constant(self)


class Captured:
    """What a variable held. It may choose between readings; the plan names the variable."""

    def __init__(self, expression: Expression, value: Any):
        self.expression, self.value = expression, value

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return bool(self.value == (other.value if isinstance(other, Captured) else other))

    def __hash__(self) -> int:
        return hash(tuple(self.value) if isinstance(self.value, list) else self.value)

    def part(self, value: Any) -> Operand:
        """A value that was taken from this one, and so is no more to be shown than it is."""
        return captured(getattr(self.expression, "name", "a value"), value)


class Callee(NamedTuple):
    """A function, a class or a module. Calling it reads the call."""

    name: str
    read: Callable[..., Operand]

    def __call__(self, *arguments: Operand, **options: Operand) -> Operand:
        return self.read(*arguments, **options)


def captured(name: str, value: Any) -> Operand:
    return (
        value if value is None or isinstance(value, bool) else Captured(Given(name, value), value)
    )


def is_unknown(operand: Operand) -> bool:
    return isinstance(operand, Computed) and isinstance(operand.expression, Quoted)


def not_constant(operand: Operand) -> Unreadable:
    if is_unknown(operand):
        return Unreadable(operand.expression.reason)
    return Unreadable("an argument is computed where only a constant is understood")


def is_container(operand: Operand) -> bool:
    return isinstance(operand, list | tuple | dict) and not isinstance(operand, Callee)


def is_constant(operand: Operand) -> bool:
    if isinstance(operand, dict):
        return all(map(is_constant, (*operand, *operand.values())))
    if isinstance(operand, slice):
        return is_constant((operand.start, operand.stop, operand.step))
    if is_container(operand):
        return all(map(is_constant, operand))
    return isinstance(operand, Captured | SCALARS)


def holds_variable(operand: Operand) -> bool:
    if isinstance(operand, dict):
        return holds_variable([*operand, *operand.values()])
    return (
        any(map(holds_variable, operand))
        if is_container(operand)
        else isinstance(operand, Captured)
    )


def constant(operand: Operand) -> Any:
    """The plain Python value."""
    if isinstance(operand, Captured):
        value = operand.value
        return value.column.values.to_pylist() if isinstance(value, Vector) else value
    if isinstance(operand, dict):
        return {constant(key): constant(item) for key, item in operand.items()}
    if isinstance(operand, slice):
        return slice(*constant((operand.start, operand.stop, operand.step)))
    if is_container(operand):
        return (tuple if isinstance(operand, tuple) else list)(map(constant, operand))
    if isinstance(operand, SCALARS):
        return operand
    raise not_constant(operand)


def as_container(operand: Operand) -> Operand:
    """A variable's list or dict as a container of operands. Anything else is left as it is."""
    if isinstance(operand, Captured) and isinstance(value := constant(operand), list | dict):
        if isinstance(value, dict):
            return {operand.part(key): operand.part(item) for key, item in value.items()}
        return [operand.part(item) for item in value]
    return operand


def is_dict(operand: Operand) -> bool:
    return isinstance(operand.value if isinstance(operand, Captured) else operand, dict)


def is_list(operand: Operand) -> bool:
    value = operand.value if isinstance(operand, Captured) else operand
    return isinstance(value, list | tuple | Vector) and not isinstance(value, Callee)


def is_missing(operand: Operand) -> bool:
    value = operand.value if isinstance(operand, Captured) else operand
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_list(operand: Operand) -> list[Operand]:
    """An argument that may be one thing or a list of them. A tuple is one label."""
    operand = as_container(operand)
    return list(operand) if isinstance(operand, list) else [operand]


def expression(operand: Operand) -> Expression:
    if is_missing(operand):
        return Fixed(None)
    if isinstance(operand, Computed | Captured):
        return operand.expression
    if isinstance(operand, Expression):
        return operand
    if isinstance(operand, dict):
        return Items(expressions(operand.values()), expressions(operand))
    if is_container(operand):
        return Items(expressions(operand))
    if isinstance(operand, SCALARS):
        return Fixed(operand)
    raise Unreadable("a table or a function stands where a value is expected")


def expressions(operands: Iterable[Operand]) -> tuple[Expression, ...]:
    return tuple(map(expression, operands))


def column_type(operand: Operand) -> ColumnType | None:
    """The type of a value or of a container's items, as far as it is known."""
    if isinstance(operand, Computed):
        return operand.type
    value = operand.value if isinstance(operand, Captured) else operand
    if isinstance(value, Vector):
        return value.column.type
    if is_container(value):
        return first_type(*(value.values() if isinstance(value, dict) else value))
    if is_missing(value):
        return None
    return next((name for kind, name in SCALAR_TYPES.items() if isinstance(value, kind)), None)


def first_type(*operands: Operand) -> ColumnType | None:
    return next(filter(None, map(column_type, operands)), None)


def as_computed(operand: Operand) -> Computed:
    return (
        operand
        if isinstance(operand, Computed)
        else Computed(expression(operand), column_type(operand))
    )


def typed(value: Computed, type: ColumnType | None) -> Computed:
    return Computed(value.expression, type, value.native)


def computed(function: str, /, *arguments: Operand, **options: Operand) -> Computed:
    """One of the neutral functions, applied. An option that is None is left at its default."""
    given = {
        name: option if isinstance(option, str | int) else expression(option)
        for name, option in options.items()
        if option is not None
    }
    cells = [argument for argument in arguments if isinstance(argument, Computed)]
    native = next(
        (one.native for one in cells if one.is_nullable), cells[0].native if cells else ""
    )
    type = RESULT_TYPES.get(function) or first_type(*arguments)
    return Computed(Apply(function, expressions(arguments), given), type, native)


def type_group(type: str | None) -> str | None:
    """Values of one family can share a typed column."""
    return {"integer": "number", "category": "text", "date": "datetime"}.get(type or "", type)


def is_mixed(operand: Operand) -> bool:
    """Whether it is a column of objects of several types, which is traced as each one's `repr`."""
    return isinstance(operand, Computed) and operand.type == "other" and operand.native == "object"


def as_mixed(operand: Operand) -> Operand:
    if is_mixed(operand) or is_missing(operand):
        return operand
    if is_list(operand):
        return [as_mixed(item) for item in as_container(operand)]
    return Computed(computed("as_object", operand).expression, "other", "object")


def in_common_type(*values: Operand) -> list[Operand]:
    """Values that go into one column, as objects if no one type can hold them all."""
    families = {type_group(column_type(value)) for value in values} - {None}
    if len(families) > 1 and any(getattr(value, "all_missing", False) for value in values):
        return in_common_type(
            *(None if getattr(value, "all_missing", False) else value for value in values)
        )
    apart = len(families) > 1 and families not in ({"datetime", "text"}, {"other", "text"})
    return [as_mixed(v) for v in values] if apart or any(map(is_mixed, values)) else list(values)


def unmixed(x: Computed) -> Computed:
    """Each object as `str` writes it."""
    return Computed(computed("object_text", x).expression, "text") if is_mixed(x) else x


def only_text(x: Computed) -> Computed:
    """Those of the objects that are texts. The others are missing."""
    return Computed(computed("object_text", x, only=True).expression, "text") if is_mixed(x) else x


def but_missing(x: Computed, test: Computed) -> Computed:
    """Missing where the test holds, which is a detail of `x` that its phrase leaves out."""
    return computed("but_missing", x, test)
