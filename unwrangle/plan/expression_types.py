"""The type of an expression, from the table of functions. Nothing is run or emitted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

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
    Selection,
    TableFunction,
    Variable,
)
from unwrangle.plan.functions import FUNCTIONS, Function
from unwrangle.plan.functions.tables import cell_types
from unwrangle.plan.operation import ROW_LABELS
from unwrangle.plan.types import (
    Environment,
    Schema,
    Shape,
    ValueType,
    common_type,
    converted,
    type_of_constant,
    type_of_items,
    type_of_list,
    type_of_value,
    widest,
)

UNKNOWN_TYPE = ValueType()
_UNITS = {"secs": "seconds", "mins": "minutes"}
_USUAL_SHAPES: Mapping[str, Shape] = {"vector": "vector", "rows": "column"}
T = TypeVar("T")


def type_of(expression: Expression, environment: Environment) -> ValueType:
    """What is not known has the type `other`. Another table's column is a `vector`."""
    match expression:
        case Fixed(value, type):
            return type_of_constant(value, type)
        case Field(name, of):
            label = type_of(Fixed(name) if isinstance(name, str) else name, environment)
            if of is not None:
                return type_of_column(label, type_of(of, environment).schema, "vector")
            column = type_of_column(label, environment.schema, "column")
            is_opened = environment.rowwise and column.type == "list"
            return ValueType("other", "vector") if is_opened else column
        case Variable(name) if name in environment.parameters:
            return environment.parameters[name]
        case Variable():
            return environment.variable(expression) or UNKNOWN_TYPE
        case Given(_, held):
            return environment.variable(expression) or type_of_value(held)
        case Items(items, keys) | Apply("list_of", (Items(items, keys),)):
            labels = [type_of(key or Fixed(""), environment) for key in keys if any(keys)]
            combine = type_of_items if isinstance(expression, Items) else type_of_list
            return combine([type_of(item, environment) for item in items], labels)
        case Apply():
            return type_of_apply(expression, lambda part: type_of(part, environment), environment)
        case Current(name):
            return ValueType("text") if name else environment.current or ValueType(shape="column")
        case Invoke():
            return type_of(expression.meaning, environment)
        case Named(names, False) if all(isinstance(name, str) for name in names):
            return type_of_constant(names, "text")
        case Selection():
            return ValueType("text", "list")
    return UNKNOWN_TYPE


def type_of_column(name: ValueType, schema: Schema | None, shape: Shape) -> ValueType:
    if schema is None or not isinstance(name.known, str):
        return ValueType("other", shape)
    unit = schema.units.get(name.known, "")
    type = schema.columns.get(name.known, "integer" if name.known == ROW_LABELS else "other")
    return ValueType(type, shape, unit=_UNITS.get(unit, unit) or None)


def type_of_apply(
    apply: Apply, type_of_argument: Callable[[Expression], ValueType], environment: Environment
) -> ValueType:
    """One level of `type_of`, for a reader that already knows the types of the arguments."""
    function, given = FUNCTIONS[apply.function], apply.by_parameter()
    arguments: dict[str, Any] = {}
    lined_up: list[ValueType] = []
    for name, role, _, many in function.parameters:
        if role in ("callback", "each_column"):
            continue
        parts = given[name] if many else (given[name],)
        types = [converted(type_of_argument(part), role) for part in parts]
        if role == "table":
            types = [type_as_table(types[0], parts[0], environment.schema)]
        lined_up += types if role != "whole" else ()
        arguments[name] = tuple(types) if many else types[0]
    for name, role, _, _ in function.parameters:
        if role == "callback":
            arguments[name] = _type_of_body(given[name], passed(function, arguments), environment)
        elif role == "each_column":
            arguments[name] = _type_of_each(given[name], arguments["columns"], environment)
    result = result_type(function, arguments)
    shape = _shape(function, {each.shape for each in lined_up}, environment) or result.shape
    return result if shape == result.shape else replace(result, shape=shape)


def result_type(function: Function[...], arguments: Mapping[str, Any]) -> ValueType:
    """What the entry's rule gives for the converted arguments, by parameter."""
    first = function.parameters[0].name if function.parameters else ""
    if function.kind in ("window", "column", "aggregate"):
        table = arguments.get(first)
        if isinstance(table, ValueType) and table.shape == "table":
            arguments = {**arguments, first: ValueType(widest(table.columns.values()), "vector")}
    result = _by_name(function.result, arguments) if callable(function.result) else function.result
    if isinstance(result, ValueType):
        return result
    shape = _USUAL_SHAPES.get(function.kind, "scalar")
    if result == "same":
        return ValueType(arguments[first].type, shape, unit=arguments[first].unit)
    return ValueType(result, shape)


def passed(function: Function[...], arguments: Mapping[str, Any]) -> list[ValueType]:
    """What the entry's callback is called with."""
    assert function.passes
    return _by_name(function.passes, arguments)


def _by_name(rule: Callable[..., T], arguments: Mapping[str, Any]) -> T:
    return rule(*map(arguments.__getitem__, rule.__code__.co_varnames[: rule.__code__.co_argcount]))


def _shape(function: Function[...], given: set[Shape], environment: Environment) -> Shape | None:
    """The shape of the result, if the function's kind fixes it."""
    on_rows = "column" in given or not given
    match function.kind:
        case "elementwise" if "column" in given:
            return "column"
        case "elementwise":
            return "scalar" if given <= {"scalar", "table"} else "vector"
        case "window" | "column":
            return "column" if on_rows else "vector"
        case "aggregate":
            return "column" if on_rows and environment.grouped else "scalar"
    return None


def type_as_table(x: ValueType, expression: Expression, at_hand: Schema | None) -> ValueType:
    """An `AsTable` argument. That of a selection has the chosen names as its `value`."""
    if not isinstance(expression, Selection):
        return ValueType(shape="table", schema=Schema({"": x.type})) if x.is_series else x
    known = at_hand.columns if at_hand else {}
    chosen = {name: known.get(name, "other") for name in x.value} if x.is_fixed else known
    return ValueType("other", "table", x.value, schema=Schema(chosen, is_open=not x.is_fixed))


def column_at_hand(table: ValueType) -> ValueType:
    """What is known of all the columns of a table alike."""
    types = {"number" if type == "integer" else type for type in cell_types(table)}
    return ValueType(types.pop() if len(types) == 1 else "other", "column")


def depends_on_column(table: ValueType) -> bool:
    """Whether the chosen columns are known and differ in type, so that each needs its own code."""
    types = {"number" if type == "integer" else type for type in cell_types(table)}
    return table.is_fixed and len(types) > 1


def _type_of_each(each: Expression, table: ValueType, environment: Environment) -> ValueType:
    if each == Fixed(None):
        return type_of_constant(None)
    columns = [column_at_hand(table)]
    if depends_on_column(table):
        columns = [ValueType(type, "column") for type in set(table.columns.values())]
    values = [type_of(each, replace(environment, current=column)) for column in columns]
    return ValueType(common_type(*values), values[0].shape)


def _type_of_body(
    function: Expression, cells: list[ValueType], environment: Environment
) -> ValueType:
    if isinstance(function, TableFunction):
        cells = [ValueType(shape="table", schema=Schema(function.columns)), *cells[1:]]
    elif not isinstance(function, Lambda):
        return UNKNOWN_TYPE
    parameters = {**environment.parameters, **dict(zip(function.parameters, cells, strict=False))}
    return type_of(function.body, replace(environment, parameters=parameters))
