"""The parts of a journey that both directions share."""

from __future__ import annotations

from collections.abc import Collection

from unwrangle.core.table import Table
from unwrangle.inference.findings.watch import LISTED_ROWS, SHOWN_ROWS, whole_rows
from unwrangle.inference.follow.journey import Fate, SomeRows
from unwrangle.tables.keys import Rows

_FATES: dict[str, Fate] = {
    "combine_rows_summarize": "summarised",
    "transform_tables_fold": "reshaped",
    "transform_tables_unfold": "reshaped",
}


def fate_by_type(step_type: str) -> Fate | None:
    """For the steps after which a row stands for something else."""
    return _FATES.get(step_type)


def numbered(table_id: str, rows: Rows) -> SomeRows:
    return SomeRows(table_id, None, len(rows), tuple((rows[:LISTED_ROWS] + 1).tolist()))


def with_values(table: Table, rows: Rows, first: Collection[str] = ()) -> SomeRows:
    listed = numbered(table.id, rows).rows
    return SomeRows(table.id, None, len(rows), listed, whole_rows(table, rows[:SHOWN_ROWS], first))


def these(rows: int) -> str:
    return "the row" if rows == 1 else f"the {rows:,} rows"
