"""A table as it stood at one moment of a run, in Arrow, whichever language made it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pyarrow as pa

ColumnType = Literal[
    "integer", "number", "text", "boolean", "category",
    "date", "datetime", "duration", "time", "list", "other",
]  # fmt: skip
"""Arrow holds these as int32 or int64, float64, large_string, bool, a dictionary of the levels,
date32, timestamp, duration and duration since midnight. A `list` or `other` column holds each
cell as text, such that equal cells and only those have equal text."""

TableForm = Literal["frame", "tibble", "data.table", "series", "matrix", "lazy"]


@dataclass(frozen=True, eq=False)
class Column:
    """A column that a step did not touch has the very same `values` object before and after."""

    name: str
    values: pa.Array
    """One array, not chunked. Every missing value, NaN included, is null."""
    type: ColumnType
    native: str = ""
    """What its own language calls the type: `POSIXct`, `Int64`."""
    nan: pa.Array | None = None
    """Which of the nulls are NaN, where the language tells NaN from missing."""
    label: Any = None
    """The label where it is not the name: a number, a tuple, or a name that stands twice."""
    cells: pa.Array | None = None
    """For a list column whose cells all hold plain values of one type: those, as an Arrow list.
    Cells that are all tables with the same columns are lists of structs."""
    unit: str = ""
    """What a duration counts when it is made a number: a difftime's `days` or `secs`."""

    @property
    def is_single_precision(self) -> bool:
        return self.type == "number" and "32" in self.native

    @property
    def is_period(self) -> bool:
        """Its text names months or quarters, as pandas' `Period` does."""
        return "period" in self.native.lower()


@dataclass(frozen=True)
class GroupBy:
    """The state of a pandas `groupby` or `resample`, whose key columns are `Table.groups`."""

    keys: tuple[str, ...]
    """The names that the keys have in a result."""
    computed: tuple[str, ...]
    """The key columns that the table itself lacks, such as `d.day.dt.year`."""
    selection: tuple[str, ...] | None
    """The columns that were picked after grouping."""
    is_series: bool
    as_index: bool
    sort: bool
    dropna: bool
    observed: bool
    group_keys: bool
    frequency: str | None = None
    is_resampler: bool = False
    is_of_columns: bool = False
    """`axis=1`."""


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    """Their names are distinct."""
    rows: int
    id: str = ""
    """The same for a table that several steps of a run see, and new after each change."""
    form: TableForm = "frame"
    index: int = 0
    """How many of the leading columns are an index or row names."""
    row_numbers: pa.Array | None = None
    """The labels of an unnamed whole-number index, unless they are just the positions."""
    groups: tuple[str, ...] = ()
    library: str = ""
    """Whose table it is, which decides how a step on it is read: `pandas`, `R`, `dask`..."""
    library_version: tuple[int, ...] = ()
    picked_from: str | None = None
    """For some columns picked inside an argument, as in `merge(d[["a", "b"]])`: the id of `d`."""
    unnamed: tuple[str, ...] = ()
    """The columns whose names the tracer made up: row names, an unnamed index or series."""
    column_levels: tuple[Hashable, ...] = ()
    """The name of each level of the column labels."""
    unsorted_levels: tuple[str, ...] = ()
    """The levels of a MultiIndex whose distinct values are not stored in order."""
    key: tuple[str, ...] = ()
    """The columns by which a data.table is marked as sorted."""
    rowwise: bool = False
    keeps_empty_groups: bool = False
    """`group_by(.drop = FALSE)`."""
    group_by: GroupBy | None = None

    @property
    def source_id(self) -> str:
        """The id under which the steps before know its rows."""
        return self.picked_from or self.id

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def size(self) -> int:
        """The number of cells, where a long text counts as one for each 8 bytes."""
        return sum(max(self.rows, column.values.nbytes // 8) for column in self.columns)

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __repr__(self) -> str:
        return f"Table({self.id!r}, {self.rows} rows, {list(self.names)})"


def is_series(value: object) -> bool:
    return isinstance(value, Table) and value.form == "series"
