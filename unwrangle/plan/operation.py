"""What a step asks to be done to a table.

Where R and pandas differ, the difference is a field here or an option of an expression. That lets
inference ignore the language, and one emitter serve both the check and the port.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from unwrangle.core.event import Scalar
from unwrangle.plan.expression import Everything, Expression, Selection, Term

EVERYTHING = Everything()
ColumnName = str | Expression
Collation = Literal["bytes", "locale"]
ROW_LABELS = "row label"
"""A column that a plan may name although no table has it: `Table.row_numbers`, or the positions."""
ROW_NAMES = "row name"
"""The name of the index column that holds R's row names."""


class Operation(Term):
    pass


@dataclass(frozen=True)
class Plan(Term):
    """One step: its main table, and what is done to it in turn. Most steps have one operation."""

    table: Expression | None
    """None for a step that makes a table."""
    operations: tuple[Operation, ...]
    in_place: bool = False


@dataclass(frozen=True)
class Nested(Expression):
    """A table that is made inside a step and was not traced. Binding works it out."""

    plan: Plan
    code: str


@dataclass(frozen=True)
class Indexed(Selection):
    """Columns as R's `[` picks them: by names, positions from 1, negative positions or flags."""

    index: Expression


@dataclass(frozen=True)
class Grouping(Term):
    keys: Selection
    order: Literal["sorted", "appearance", "last_key_first"] = "sorted"
    collation: Collation = "bytes"
    missing: Literal["last", "first", "drop"] = "last"
    """What becomes of the rows whose key is missing."""
    keep_empty: bool = False
    """Levels of a category that no row has still make a group."""
    rowwise: bool = False
    empty_within: bool = False
    """With `keep_empty`, a key that is no category has only the values that occur beside the
    keys before it."""


@dataclass(frozen=True)
class Output(Term):
    """A column to compute. Without a value, the column is removed."""

    name: ColumnName
    value: Expression | None


@dataclass(frozen=True)
class Across(Term):
    """An output for each column and function. Binding expands it."""

    columns: Selection
    functions: tuple[tuple[str, Expression], ...]
    """Each has a name and an expression on `Current`."""
    names: str = "{column}"
    """The outputs' names, with `{column}` and `{function}` in it."""
    by_function: bool = False
    """All the outputs of one function come before those of the next."""
    new_names: Expression | None = None
    """For a single function, in place of `names`: a name for each column."""


Outputs = tuple[Output | Across, ...]


@dataclass(frozen=True)
class Load(Operation):
    format: str
    """`delimited`, `excel`, `rds`, `parquet`, `package` and so on."""
    path: Expression | None
    options: Mapping[str, Scalar | Expression] = field(default_factory=dict)


@dataclass(frozen=True)
class Save(Operation):
    format: str
    path: Expression | None
    options: Mapping[str, Scalar | Expression] = field(default_factory=dict)


@dataclass(frozen=True)
class Create(Operation):
    """A table of these columns. An output named "" is a list, vector or table of columns."""

    outputs: Outputs
    combine: Literal["first_slowest", "first_fastest"] | None = None
    """A row for each combination of the values, and which column varies how."""


@dataclass(frozen=True)
class Same(Operation):
    """A step that leaves every value where it is."""

    kind: Literal["alias", "copy", "convert", "group", "ungroup", "rowwise"]
    keys: Selection | None = None


@dataclass(frozen=True)
class SetIndex(Operation):
    """Make columns the index or the row names, which moves them to the front.

    Without `append`, the old index is dropped.
    """

    keys: Selection
    append: bool = False
    keep_columns: bool = False
    name: str | None = None
    """What a single key is called as the index. Its values then become text."""


@dataclass(frozen=True)
class ResetIndex(Operation):
    """Make the index ordinary columns, or drop it. Row numbers become the column `name`."""

    drop: bool = False
    name: ColumnName | None = None
    levels: Selection | None = None
    """Only these columns of the index. They go after the ones that remain."""


@dataclass(frozen=True)
class Reindex(Operation):
    """A row for each label, blank where the index lacks it."""

    labels: Expression
    fill: Expression | None = None
    method: Literal["down", "up"] | None = None


@dataclass(frozen=True)
class Compute(Operation):
    """Add, overwrite or remove columns."""

    outputs: Outputs
    by: Grouping | None = None
    where: Expression | None = None
    """Only the rows for which this is true get the new values."""
    where_first: bool = False
    """The values are computed from those rows alone, as in data.table."""
    in_turn: bool = True
    """Each output sees the ones before it."""


@dataclass(frozen=True)
class Summarise(Operation):
    outputs: Outputs
    by: Grouping | None = None
    in_turn: bool = True
    many_rows: bool = False
    """The outputs may give any number of rows for a group."""


@dataclass(frozen=True)
class SummaryRows(Operation):
    """A row for each label, of aggregates over the whole table. Other cells are missing."""

    labels_to: str
    rows: tuple[tuple[str, Outputs], ...]


@dataclass(frozen=True)
class Select(Operation):
    """Keep these columns, in this order. The index stays."""

    columns: Selection
    names: Literal["kept", "removed"] = "kept"
    """Whether the code names what stays or what goes."""


@dataclass(frozen=True)
class Relocate(Operation):
    """Move columns, by default to the front."""

    columns: Selection
    before: Selection | None = None
    after: Selection | None = None


@dataclass(frozen=True)
class Rename(Operation):
    """Binding leaves one `Named` column and one `Fixed` name in each pair."""

    pairs: tuple[tuple[Selection, Expression], ...]
    """Columns and their new names: one name, as many as columns, or an expression on `Current`."""


@dataclass(frozen=True)
class Filter(Operation):
    condition: Expression
    by: Grouping | None = None
    when_missing: Literal["drop", "blank_row"] = "drop"


@dataclass(frozen=True)
class DropMissing(Operation):
    columns: Selection = EVERYTHING
    how: Literal["any", "all"] = "any"
    at_least: Expression | None = None
    """Keep the rows that have this many values."""


@dataclass(frozen=True)
class Distinct(Operation):
    columns: Selection = EVERYTHING
    keep: Literal["first", "last", "none"] = "first"


@dataclass(frozen=True)
class TakeRows(Operation):
    """Rows by place.

    For `head` and `tail`, `rows` is how many, or when negative how many to leave out. Positions
    count from 0, and from the end when negative. Labels are those of the index. A `sample` cannot
    be replayed.
    """

    kind: Literal["head", "tail", "positions", "labels", "sample"]
    rows: Expression
    by: Grouping | None = None
    drop: bool = False
    """Remove these rows and keep the others."""
    share: bool = False
    """`rows` is a share of the rows, not a count."""
    group_order: bool = True
    """The result goes group by group, not in the order of the input."""
    from_one: bool = False
    """Positions are R's: from 1, and negative ones are left out. Binding converts constants."""
    beyond: Literal["skip", "blank_row"] = "skip"
    """What a position or label gives that no row has."""
    repeats: bool = False
    """A sample may draw a row several times."""
    weights: Expression | None = None
    rounds: bool = False
    """A sample's `share` of the rows is rounded to the nearest, not down."""


@dataclass(frozen=True)
class RepeatRows(Operation):
    """Each row as many times as `times` says."""

    times: Expression


@dataclass(frozen=True)
class SortKey(Term):
    value: Expression
    """A `Selection` stands for each of its columns. Binding expands it."""
    descending: bool = False
    missing: Literal["last", "first", "drop"] = "last"


@dataclass(frozen=True)
class Sort(Operation):
    keys: tuple[SortKey, ...]
    collation: Collation = "bytes"
    stable: bool = True
    """False where the language leaves the order of ties open."""


@dataclass(frozen=True)
class TopRows(Operation):
    """The rows that come first by some keys."""

    keys: tuple[SortKey, ...]
    rows: Expression
    by: Grouping | None = None
    ties: bool = True
    sort: bool = True
    share: bool = False


@dataclass(frozen=True)
class JoinKey(Term):
    """Before binding, an expression on each side may give several names."""

    left: ColumnName
    right: ColumnName
    test: Literal["==", "<", "<=", ">", ">=", "nearest"] = "=="
    closest: bool = False
    """Of the partners that pass the test, only those with the closest key."""
    rolls: bool = False
    """Of the closest partners, only the nearest row, unless their key is equal."""


@dataclass(frozen=True)
class Join(Operation):
    other: Expression
    how: Literal["inner", "left", "right", "full", "cross", "semi", "anti"]
    keys: tuple[JoinKey, ...] | None = None
    """None joins on the columns that both have. Binding names them."""
    suffixes: tuple[str, str] = (".x", ".y")
    prefixes: tuple[str, str] = ("", "")
    missing_keys_match: bool = True
    order: Literal["left", "right", "keys", "open"] = "left"
    """`left`: the main table's rows in their order, then the other's unmatched ones.

    With `right` it is the other table's rows that look for partners, also for `multiple`.
    """
    collation: Collation = "bytes"
    missing: Literal["last", "first"] = "last"
    """Where missing keys go in the order `keys`."""
    as_base_r: bool = False
    """The rows stand, and are sorted, as base R's `merge` has them."""
    keys_first: bool = False
    right_keys: Literal["merged", "kept", "kept_if_renamed"] = "merged"
    multiple: Literal["all", "first", "last"] = "all"
    indicator: str | None = None
    other_index: Literal["kept", "dropped"] = "kept"
    along_list: bool = False
    """The plan's table and `other` are one list, whose tables are joined in turn. Binding writes
    those joins out."""


@dataclass(frozen=True)
class UpdateJoin(Operation):
    """Set columns in the rows that match another table, whose columns are `Field(of=other)`."""

    other: Expression
    keys: tuple[JoinKey, ...]
    outputs: Outputs
    """Without any, each other column of the other table is copied. Binding names them."""
    only_missing: bool = False
    clears: bool = False
    """In the rows without a partner, the outputs become missing."""
    insert: bool = False
    """The other table's rows without a partner are added below."""


@dataclass(frozen=True)
class Stack(Operation):
    """Put other tables' rows below. An expression gives one table or a list of them.

    Where the plan's own table is a list, its tables come first.
    """

    others: tuple[Expression, ...]
    by_name: bool = True
    source_column: ColumnName | None = None
    """A first column that says which table a row came from: its label, name or number from 1."""
    shared_only: bool = False
    labels: Expression | None = None
    drop_index: bool = False
    numbers_as_text: bool = True
    keep_levels: bool = False
    """A category of the first table stays one, and gains the text below it as levels."""


@dataclass(frozen=True)
class Beside(Operation):
    """Put other tables' columns to the right."""

    others: tuple[Expression, ...]
    align: Literal["position", "index"] = "position"
    how: Literal["full", "inner"] = "full"
    """Which labels stay when the tables are aligned by index."""
    repeated_names: Literal["kept", "numbered", "by_position"] = "kept"
    """What a second `a` is called: `a`, `a.1`, or `a...5` with the first `a...2`."""


@dataclass(frozen=True)
class AddRows(Operation):
    """Add rows of given values, or of aggregates over the table. Other columns are missing."""

    outputs: Outputs
    before: Expression | None = None
    """The position of the row above which they go; by default they go last."""


@dataclass(frozen=True)
class Complete(Operation):
    """Add a row for each combination of keys that the table lacks."""

    keys: Outputs
    fill: Outputs = ()
    by: Grouping | None = None
    nested: tuple[tuple[str, ...], ...] = ()
    """Keys that are taken only in the combinations that the table has."""
    fill_missing: bool = True
    """`fill` also replaces missing values that were there before."""
    keys_only: bool = False
    """The result is just the combinations."""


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


@dataclass(frozen=True)
class SplitTable(Operation):
    """A table for each group."""

    by: Grouping
    keep_keys: bool = True
