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

_ALL: tuple[StepType[Any], ...] = (
    edits.ExtractInPlace(),
    edits.ChangeColumn(),
    edits.ReplaceValues(),
    edits.FillMissing(),
    extend.SeparateTables(),
    extend.StackTables(),
    extend.TablesBeside(),
    extend.SummaryRow(),
    extend.CreateRows(),
    joins.CrossJoin(),
    joins.LeftJoin(),
    joins.InnerJoin(),
    joins.RightJoin(),
    joins.FullJoin(),
    joins.SemiJoin(),
    joins.AntiJoin(),
    layout.SeparateColumns(),
    layout.RenameColumns(),
    layout.KeepColumns(),
    layout.RemoveColumns(),
    layout.MoveColumns(),
    new_columns.MergeColumns(),
    new_columns.ExtractColumn(),
    new_columns.DeriveColumn(),
    new_columns.CreateColumn(),
    reshape.TransposeTable(),
    reshape.FoldColumns(),
    reshape.UnfoldColumns(),
    reshape.SeparateIntoRows(),
    reshape.SummariseRows(),
    rows.DropMissingRows(),
    rows.Deduplicate(),
    rows.FilterRows(),
    rows.SliceRows(),
    rows.SortRows(),
    tables.CreateTable(),
    tables.LoadTable(),
    tables.SaveTable(),
    tables.Identical(),
)

TYPES: dict[str, StepType[Any]] = {kind.name: kind for kind in _ALL}
UNKNOWN = "unknown"
"""Stands for the type of a step that nothing fits."""
