"""The types of values and tables, as they are known without running anything."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from unwrangle.core.event import Scalar, Value, Vector
from unwrangle.core.table import ColumnType, Table
from unwrangle.plan.expression import Given, Variable
from unwrangle.plan.operation import ROW_LABELS

Shape = Literal["scalar", "list", "dict", "vector", "column", "groups", "table"]
"""A `list` or `dict` is a plain container. A `vector` stands free and may have names, a `column`
has the rows of a table, and `groups` has one value for each group of a summary."""

Order = Literal["fixed", "up_to_ties", "open"]
"""How far the order of a table's rows is defined. An unstable sort leaves ties undefined."""

VARIES: Any = object()
"""Stands for the value of an expression that is not a constant."""


@dataclass(frozen=True)
class Schema:
    columns: Mapping[str, ColumnType] = field(default_factory=dict)
    """In the table's order."""
    index: tuple[str, ...] = ()
    """The leading columns that stand for an index or row names."""
    units: Mapping[str, str] = field(default_factory=dict)
    """What a column of durations counts when it is used as a number."""
    is_open: bool = False
    """There may be more columns, whose names come from the data, as after a pivot."""
    order: Order = "fixed"
    carried: tuple[str, ...] = ()
    """Extra columns that no selection picks and no operation drops, unless it merges rows."""
    parts: tuple[Schema, ...] | None = None
    """For a list of tables, those that it is known to hold. `columns` is then their union."""

    @classmethod
    def of(cls, table: Table) -> Schema:
        columns = {column.name: column.type for column in table.columns}
        units = {column.name: column.unit for column in table.columns if column.unit}
        return cls(columns, table.names[: table.index], units)

    @property
    def hidden(self) -> tuple[str, ...]:
        """The columns that only their name can pick."""
        labels = (ROW_LABELS,) if ROW_LABELS in self.columns else ()
        return tuple(dict.fromkeys((*self.index, *self.carried, *labels)))

    @property
    def visible(self) -> list[str]:
        hidden = self.hidden
        return [name for name in self.columns if name not in hidden]

    def has(self, names: Iterable[str]) -> bool:
        return all(name in self.columns for name in names)

    def types(self, names: Iterable[str]) -> dict[str, ColumnType]:
        return {name: self.columns.get(name, "other") for name in names}

    def with_columns(self, columns: Mapping[str, ColumnType]) -> Schema:
        index = tuple(name for name in self.index if name in columns)
        carried = tuple(n for n in self.carried if n in columns or n not in self.columns)
        return replace(self, columns=columns, index=index, carried=carried)

    def keeping(self, names: Iterable[str]) -> Schema:
        """Just these columns, in this order."""
        return self.with_columns(self.types(names))

    def without(self, names: Iterable[str]) -> Schema:
        gone = set(names)
        return self.keeping(name for name in self.columns if name not in gone)

    def adding(self, columns: Mapping[str, ColumnType]) -> Schema:
        """A new column goes last, and one that exists keeps its place."""
        return replace(self, columns={**self.columns, **columns})

    def renamed(self, names: Mapping[str, str]) -> Schema:
        return replace(
            self,
            columns={names.get(name, name): type for name, type in self.columns.items()},
            index=tuple(names.get(name, name) for name in self.index),
            units={names.get(name, name): unit for name, unit in self.units.items()},
        )

    def opened(self, if_so: bool = True) -> Schema:
        return replace(self, is_open=True) if if_so else self


@dataclass(frozen=True)
class ValueType:
    type: ColumnType = "other"
    """The type of each element. `other` where it is not known."""
    shape: Shape = "scalar"
    value: Any = VARIES
    """For a constant, its value: a scalar (None if missing), or a list or dict of scalars."""
    unit: str | None = None
    """For a duration, what it counts when it is used as a number: `days`, `hours`, or `auto`."""
    schema: Schema | None = None
    """For a table, its columns."""
    seen: Any = None
    """What a variable held in one run. It serves only to find types, as of a column it names."""
    item: ColumnType = "other"
    """For a column of lists, the type of their items."""
    negated: bool = False
    """It is written with a leading minus, so that as an index it drops values."""

    @property
    def is_fixed(self) -> bool:
        return self.value is not VARIES

    @property
    def is_series(self) -> bool:
        return self.shape in ("vector", "column", "groups")

    @property
    def known(self) -> Any:
        """Its constant value, or else what it held in the run."""
        return self.value if self.is_fixed else self.seen

    @property
    def columns(self) -> Mapping[str, ColumnType]:
        return self.schema.columns if self.schema else {}


@dataclass(frozen=True)
class Environment:
    """All that the type of an expression depends on."""

    schema: Schema | None = None
    """The step's table. None outside a table, as at a script's top level."""
    variable: Callable[[Variable | Given], ValueType | None] = lambda _: None
    """Where this gives None, a `Given` has the type of its value, and a `Variable` is unknown."""
    parameters: Mapping[str, ValueType] = field(default_factory=dict)
    """The parameters of the enclosing lambdas, which hide variables."""
    current: ValueType | None = None
    """The column that `Current` stands for."""
    grouped: bool = False
    """By keys or row by row: an aggregate then gives each row its group's value."""
    rowwise: bool = False
    """Row by row, a column of lists stands for the list in its cell."""


NUMBERS = ("integer", "number")
MOMENTS = ("date", "datetime")
SPANS = ("duration", "time")
_WIDENING: tuple[ColumnType, ...] = (
    "boolean", "integer", "number", "time", "duration", "date", "datetime", "category", "text",
    "list", "other",
)  # fmt: skip


def widest(types: Iterable[ColumnType]) -> ColumnType:
    """The type that can hold all these. With none it is boolean, like R's `NA`."""
    return max(types, key=_WIDENING.index, default="boolean")


def common_type(*values: ValueType) -> ColumnType:
    """The type that can hold all these values. A missing value without a type fits any."""
    return widest(v.type for v in values if v.value is not None or v.type != "other")


_CONSTANTS: tuple[tuple[type, ColumnType], ...] = (
    (bool, "boolean"),
    (int, "integer"),
    (float, "number"),
    (str, "text"),
    (datetime.datetime, "datetime"),
    (datetime.date, "date"),
    (datetime.timedelta, "duration"),
)


def type_of_constant(value: Any, type: ColumnType | None = None) -> ValueType:
    """A scalar, or a list or dict of scalars. `type` overrides that of the values."""
    if isinstance(value, dict):
        return ValueType(type_of_constant(list(value.values()), type).type, "dict", value)
    if isinstance(value, list | tuple):
        return ValueType(type or common_type(*map(type_of_constant, value)), "list", list(value))
    own = next((name for python_type, name in _CONSTANTS if isinstance(value, python_type)), None)
    return ValueType(type or own or "other", "scalar", value)


def type_of_value(value: Value) -> ValueType:
    """What a variable held in a run. Only a scalar counts as a constant."""
    if isinstance(value, Table):
        return ValueType("other", "table", schema=Schema.of(value), seen=value)
    if isinstance(value, Vector):
        return ValueType(value.column.type, "vector", seen=value)
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        one_of_each = {item.__class__: item for item in items}.values()
        is_nested = any(isinstance(item, list | dict) for item in one_of_each)
        type = "other" if is_nested else common_type(*map(type_of_constant, one_of_each))
        return ValueType(type, "dict" if isinstance(value, dict) else "list", seen=value)
    return type_of_constant(value) if isinstance(value, Scalar) else ValueType()


def type_of_items(parts: Sequence[ValueType], keys: Sequence[ValueType] = ()) -> ValueType:
    """Values side by side stay a list or dict, unless they must be flattened or converted."""
    type = common_type(*parts)
    types = {"number" if p.type == "integer" else p.type for p in parts if p.value is not None}
    is_mixed = len(types) > 1 and types <= {"number", "boolean", "text"} and not keys
    shapes = {part.shape for part in parts}
    if all(each.is_fixed for each in (*parts, *keys)) and not is_mixed:
        if not keys and shapes <= {"scalar", "list"}:
            lists = (part.value if part.shape == "list" else [part.value] for part in parts)
            return ValueType(type, "list", [value for values in lists for value in values])
        if shapes == {"scalar"}:
            pairs = {key.value: part.value for key, part in zip(keys, parts, strict=True)}
            # Only a vector can have a name twice.
            is_dict = len(pairs) == len(keys)
            return ValueType(type, "dict", pairs) if is_dict else ValueType(type, "vector")
    if is_mixed or shapes not in ({"scalar"}, {"table"}):
        return ValueType(type, "vector")
    return ValueType(type, "dict" if keys else "list")


def type_of_list(parts: Sequence[ValueType], keys: Sequence[ValueType] = ()) -> ValueType:
    """R's `list`, which unlike `c` keeps each of its items whole."""
    is_alike = len({part.type for part in parts}) <= 1 or keys
    if is_alike and all(part.shape in ("scalar", "table") for part in parts):
        return type_of_items(parts, keys)
    return ValueType("list", "dict" if keys else "list")


def converted(x: ValueType, wanted: str) -> ValueType:
    """An argument as `text`, a `number`, a `date` or a `category`. It is `x` if nothing changes."""
    type: ColumnType
    if x.value is None or x.shape == "table":
        return x
    if wanted == "text" and x.shape == "scalar" and _is_small_whole(x.value):
        return type_of_constant(str(int(x.value)))
    if wanted == "text" and x.type != "text":
        type = "text"
    elif wanted == "number" and x.type in ("boolean", "duration"):
        type = "integer" if x.type == "boolean" else "number"
    elif wanted == "date" and x.type in ("text", "category"):
        type = "datetime"
    elif wanted == "category" and x.type != "category":
        type = "category"
    else:
        return x
    return ValueType(type, "vector" if x.shape in ("list", "dict") else x.shape)


def _is_small_whole(value: Any) -> bool:
    """R writes 100000 as 1e+05."""
    return type(value) in (int, float) and abs(value) < 1e5 and value == int(value)
