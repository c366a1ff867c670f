"""The parts of a journey that both directions share."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from unwrangle.core.explanation import Step
from unwrangle.core.table import Table
from unwrangle.inference.display import SHOWN_ROWS, first_numbers, whole_rows
from unwrangle.inference.follow.journey import Fate, SomeRows
from unwrangle.tables.keys import Rows

REGROUPINGS: dict[str, Fate] = {
    "combine_rows_summarize": "summarised",
    "transform_tables_fold": "reshaped",
    "transform_tables_unfold": "reshaped",
}
"""The steps after which a row stands for something else."""


def is_join(step: Step) -> bool:
    return step.type.startswith("combine") and step.type.endswith("_join")


def numbered(table_id: str, rows: Rows) -> SomeRows:
    return SomeRows(table_id, None, len(rows), first_numbers(rows))


def with_values(table: Table, rows: Rows, first: Collection[str] = ()) -> SomeRows:
    return replace(numbered(table.id, rows), values=whole_rows(table, rows[:SHOWN_ROWS], first))


def these(rows: int) -> str:
    return "the row" if rows == 1 else f"the {rows:,} rows"
