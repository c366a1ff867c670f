"""The types of values and tables, as they are known without running anything."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from unwrangle.core.event import Value
from unwrangle.core.table import Column, ColumnType, Table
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
        units = {column.name: unit for column in table.columns if (unit := unit_of(column))}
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


def unit_of(column: Column) -> str | None:
    """The unit of an R difftime, which is traced as `difftime (mins)`."""
    return column.native[10:-1] if column.native.startswith("difftime (") else None


@dataclass(frozen=True)
class ValueType:
    type: ColumnType = "other"
    """The type of each element. `other` where it is not known."""
    shape: Shape = "scalar"
    unit: str | None = None
    """For a duration, what it counts when it is used as a number: `days`, `hours`, or `auto`."""
    schema: Schema | None = None
    """For a table, its columns."""
    value: Any = VARIES
    """For a constant, its value: a scalar (None if missing), or a list or dict of scalars."""
    seen: Value = None
    """What a variable held in one run. It serves only to find types, as of a column it names."""

    @property
    def is_fixed(self) -> bool:
        return self.value is not VARIES

    @property
    def is_series(self) -> bool:
        return self.shape in ("vector", "column", "groups")


@dataclass(frozen=True)
class Environment:
    """All that the type of an expression depends on."""

    schema: Schema | None = None
    """The step's table. None outside a table, as at a script's top level."""
    variables: Mapping[str, ValueType] = field(default_factory=dict)
    """By `Variable.name`. A `Given` that is not listed has the type of its value."""
    parameters: Mapping[str, ValueType] = field(default_factory=dict)
    """The parameters of the enclosing lambdas, which hide variables."""
    current: ValueType | None = None
    """The column that `Current` stands for."""
    grouped: bool = False
    """By keys or row by row: an aggregate then gives each row its group's value."""
    summarising: bool = False
    """In a grouped summary, an aggregate gives one value for each group."""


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
