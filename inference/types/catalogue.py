"""Every type, by its name."""

from __future__ import annotations

from typing import Any

from unwrangle.inference.types import (
    edits,
    extend,
    joins,
    layout,
    new_columns,
    reshape,
    rows,
    tables,
)
from unwrangle.inference.types.step_type import StepType

_MOST_SPECIFIC_FIRST: tuple[StepType[Any], ...] = (
    tables.CreateTable(),
    tables.LoadTable(),
    tables.SaveTable(),
    tables.Identical(),
    extend.SeparateTables(),
    extend.StackTables(),
    extend.TablesBeside(),
    joins.CrossJoin(),
    joins.LeftJoin(),
    joins.InnerJoin(),
    joins.RightJoin(),
    joins.FullJoin(),
    joins.SemiJoin(),
    joins.AntiJoin(),
    reshape.TransposeTable(),
    reshape.FoldColumns(),
    reshape.UnfoldColumns(),
    reshape.SeparateIntoRows(),
    extend.SummaryRow(),
    extend.CreateRows(),
    rows.DropMissingRows(),
    rows.Deduplicate(),
    rows.FilterRows(),
    rows.SliceRows(),
    rows.SortRows(),
    layout.SeparateColumns(),
    new_columns.MergeColumns(),
    new_columns.ExtractColumn(),
    new_columns.DeriveColumn(),
    new_columns.CreateColumn(),
    edits.ExtractInPlace(),
    edits.ChangeColumn(),
    edits.ReplaceValues(),
    edits.FillMissing(),
    layout.RenameColumns(),
    layout.KeepColumns(),
    layout.RemoveColumns(),
    layout.MoveColumns(),
    reshape.SummariseRows(),
)

TYPES: dict[str, StepType[Any]] = {kind.name: kind for kind in _MOST_SPECIFIC_FIRST}
UNKNOWN = "unknown"
"""Stands for the type of a step that nothing fits."""
