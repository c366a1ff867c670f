"""A table as the emitter knows it: its code and its columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from unwrangle.core.table import ColumnType, Table
from unwrangle.emit.context import Code
from unwrangle.plan.operation import ROW_LABELS

Columns = Mapping[str, ColumnType]
_NONE: Mapping[str, Any] = MappingProxyType({})


def column_types(table: Table) -> dict[str, ColumnType]:
    return {column.name: column.type for column in table.columns}


class Frame(NamedTuple):
    code: str
    """An expression to which a method can be appended."""
    columns: Columns = _NONE
    index: tuple[str, ...] = ()  # type: ignore[assignment]
    """The leading columns that stand for an index or row names."""
    carried: tuple[str, ...] = ()
    """Extra columns that no selection picks and no operation drops, unless it merges rows."""
    known: bool = True
    """False where `columns` may lack some, because their names depend on the data."""
    parts: tuple[Frame, ...] | None = None
    """For a list of tables, those that it held in the run."""
    units: Mapping[str, str] = _NONE
    """What the durations in some columns are counted in, where a number is made of them."""

    @classmethod
    def of(cls, table: Table, code: str, carried: tuple[str, ...] = ()) -> Frame:
        units = {column.name: column.unit for column in table.columns if column.unit}
        return cls(code, column_types(table), table.names[: table.index], carried, units=units)

    @classmethod
    def from_code(cls, code: Code, value: object = None) -> Frame:
        """The table, or list of tables, in a variable that held `value` or `code.seen`."""
        value = code.seen if value is None else value
        text = code.text if code.text.isidentifier() else str(code)
        if isinstance(value, Table):
            frame = cls.of(value, text)
            return frame._replace(columns=code.columns or frame.columns)
        if isinstance(value, list | dict) or code.shape in ("list", "dict"):
            items = value.values() if isinstance(value, dict) else value
            tables = [item for item in items or () if isinstance(item, Table)]  # type: ignore[union-attr]
            parts = tuple(cls.of(table, "") for table in tables)
            columns = {name: type for part in parts for name, type in part.columns.items()}
            return cls(text, columns, parts[0].index if parts else (), (), bool(parts), parts)
        return cls(text, code.columns, known=bool(code.columns))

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

    def then(self, call: str, columns: Columns | None = None, *, known: bool = True) -> Frame:
        """The table after a method call that leaves these columns, by default the same."""
        after = self._replace(code=self.code + call, known=self.known and known)
        if columns is None:
            return after
        return after._replace(
            columns=columns,
            index=tuple(name for name in self.index if name in columns),
            carried=tuple(n for n in self.carried if n in columns or n not in self.columns),
        )
