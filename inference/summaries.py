"""What is kept of each table once its rows are released."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.event import StepRan
from unwrangle.core.explanation import ColumnSummary, TableSummary
from unwrangle.core.table import Column, Table
from unwrangle.emit.phrases import constant_phrase
from unwrangle.inference.case import is_variable
from unwrangle.inference.cells import as_text
from unwrangle.inference.change import letters
from unwrangle.inference.examine import Reading
from unwrangle.inference.wording import HIDDEN_NAME, shortened

TINY_ROWS, TINY_COLUMNS, TINY_CELLS = 8, 6, 24
_NAMES_FROM_VALUES = ("transform_tables_unfold", "transform_tables_transpose", "unknown")


class Summaries:
    def __init__(self, data: bool) -> None:
        self.data = data
        self.names: dict[str, str] = {}
        """By a table's id, the first variable that was seen to hold it."""
        self.from_data: set[str] = set()
        """The column names that were values in the data."""
        self._tables: dict[str, TableSummary] = {}

    def name_inputs(self, ran: StepRan) -> None:
        for code, value in ran.values.items():
            if isinstance(value, Table) and is_variable(code):
                self.names.setdefault(value.id, code)

    def note_new_names(self, ran: StepRan, reading: Reading) -> bool:
        """Note the new columns that are named after values. True if there are any."""
        known = {name for table in ran.inputs for name in table.names}
        new = {name for table in ran.outputs for name in table.names} - known - self.from_data
        if not ran.inputs or not new:
            return False
        if reading.type not in _NAMES_FROM_VALUES:
            inherited = known & self.from_data
            spelt = ran.site.span.source.text
            # Names that a step made up in a way that we cannot follow may be values too.
            obscure = reading.basis == "tables" or reading.type == "transform_columns_rename"
            own = {letters(name) for name in known - inherited}
            new = {
                name
                for name in new
                if any(old in name for old in inherited)
                or (obscure and name not in spelt and letters(name) not in own)
            }
        self.from_data |= new
        return bool(new)

    def add(self, ran: StepRan) -> None:
        for table in (*ran.inputs, *ran.outputs):
            if table.id not in self._tables:
                self._tables[table.id] = self.summary(table)
        target = ran.site.target
        if target and len(ran.outputs) == 1 and is_variable(target):
            self.names.setdefault(ran.outputs[0].id, target)

    def summary(self, table: Table) -> TableSummary:
        columns = tuple(
            ColumnSummary(
                self._shown(column.name, place),
                column.type,
                column.values.null_count,
                column.name in self.from_data,
            )
            for place, column in enumerate(table.columns, 1)
        )
        groups = tuple(columns[table.names.index(key)].name for key in table.groups if key in table)
        tiny = (
            0 < table.rows <= TINY_ROWS
            and 0 < len(columns) <= TINY_COLUMNS
            and table.rows * len(columns) <= TINY_CELLS
        )
        values = (
            tuple(zip(*map(shown_cells, table.columns), strict=True))
            if tiny and self.data
            else None
        )
        return TableSummary(
            None, table.rows, columns, table.form, groups, values, table.traits.get("picked_from")
        )

    def _shown(self, name: str, place: int) -> str:
        hidden = not self.data and name in self.from_data
        return f"{HIDDEN_NAME[:-1]} {place}>" if hidden else name

    def tables(self) -> dict[str, TableSummary]:
        return {
            key: replace(summary, name=self.names.get(key)) for key, summary in self._tables.items()
        }


def shown_cells(column: Column, width: int = 60) -> list[str | None]:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.7g}" if abs(value) < 1e7 else constant_phrase(value)
        return shortened(value if isinstance(value, str) else constant_phrase(value), width)

    try:
        values = column.values.to_pylist()
    except (OverflowError, ValueError):  # a date that Python cannot hold
        values = as_text(column).to_pylist()
    return [None if value is None else cell(value) for value in values]
