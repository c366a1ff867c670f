"""Operations that pivot a table, and that split or unite its columns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from unwrangle.plan.expression import Expression, Selection
from unwrangle.plan.operation.base import (
    Collation,
    ColumnName,
    Operation,
)


@dataclass(frozen=True)
class Fold(Operation):
    """Wide to long. A name `.value` in `names_to` makes that part of the names columns."""

    columns: Selection
    names_to: tuple[ColumnName, ...] = ("name",)
    values_to: ColumnName = "value"
    keep: Selection | None = None
    """By default, all the other columns."""
    order: Literal["by_row", "by_column"] = "by_row"
    drop_missing: bool = False
    names_prefix: Expression | None = None
    names_separator: Expression | None = None
    names_pattern: Expression | None = None
    names_as_category: bool = False
    sets: tuple[tuple[ColumnName, Selection], ...] = ()
    """In place of `values_to`: several value columns, each made of some of `columns`, in step.
    The names column then holds `labels`, or the numbers from 1."""
    labels: Expression | None = None


@dataclass(frozen=True)
class Unfold(Operation):
    """Long to wide."""

    names_from: Selection
    values_from: Selection
    keys: Selection | None = None
    """By default, all the other columns."""
    aggregate: Expression | None = None
    """What to make of the values that share a cell, as an expression on `Current`."""
    fill: Expression | None = None
    fill_missing: bool = False
    """`fill` also replaces missing values that were there before."""
    sort_rows: bool = False
    sort_columns: bool = False
    drop_missing: bool = False
    """Leave out rows whose key is missing, and rows and columns without any value."""
    names: str | None = None
    """The new columns' names, with `{value}` and the names of `names_from` in braces, or `{name}`
    for all those joined by `separator`. By default `{name}`, after the value's if need be."""
    separator: str = "_"
    names_as: Literal["r", "python"] = "r"
    """Whose way of writing numbers, flags and missing values gives the names."""
    collation: Collation = "bytes"
    missing: Literal["last", "first"] = "last"
    count_repeats: bool = False
    """If any rows share a cell, each cell holds its number of rows. Binding decides."""
    missing_name: str = "NA"
    by_name: bool = False
    """With several values, the columns for one name stand together."""
    all_names: bool = False
    all_keys: bool = False
    """Every combination of the names, or of the keys, with the unused levels of categories."""


@dataclass(frozen=True)
class Transpose(Operation):
    """The index gives the new names, and the old names become the first column `names_to`."""

    names_to: ColumnName | None = None
    names_from: Selection | None = None
    """Columns to use in place of the index."""
    numbered: str | None = None
    """Without an index, the names are this and the row's number from 1. Else `ROW_LABELS`."""


@dataclass(frozen=True)
class SeparateColumn(Operation):
    column: ColumnName
    into: tuple[ColumnName | None, ...]
    """None leaves a piece out. Before binding, a single expression may give all the names."""
    by: Literal["regex", "text", "positions", "groups"]
    separator: Expression
    keep_source: bool = False
    extra: Literal["drop", "merge"] = "drop"
    fill: Literal["right", "left"] = "right"
    convert: bool = False
    at_end: bool = False
    """The new columns go last, not where the source stood."""
    source_last: bool = False
    """A source that is kept goes after the new columns."""
    empty_end: bool = True
    """A separator at the end of a text leaves an empty piece."""


@dataclass(frozen=True)
class SeparateRows(Operation):
    """A row for each piece of a text, or without a separator for each item of a list."""

    columns: Selection
    separator: Expression | None = None
    regex: bool = True
    convert: bool = False
    keep_empty: bool = True
    of_tables: bool = False
    """The cells of the one column are tables, whose columns take its place."""
    names_separator: Expression | None = None
    """With one, the names of those columns start with the column's own."""


@dataclass(frozen=True)
class Unite(Operation):
    name: ColumnName
    columns: Selection
    separator: Expression
    keep_sources: bool = False
    skip_missing: bool = False
