"""Operations that match rows with another table's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from unwrangle.plan.expression import Expression, Term
from unwrangle.plan.operation.base import DEFAULT_SORTING, ColumnName, Operation, Outputs, Sorting


@dataclass(frozen=True)
class JoinKey(Term):
    """Before binding, an expression on each side may give several names."""

    left: ColumnName
    right: ColumnName
    test: Literal["==", "<", "<=", ">", ">=", "nearest"] = "=="
    match: Literal["all", "closest", "rolling"] = "all"
    """Which of the rows that pass the test match. `closest` is an as-of join, as dplyr's
    `closest()`. `rolling` is data.table's `roll=`: of tied keys one row matches, unless the key
    is equal."""


@dataclass(frozen=True)
class Join(Operation):
    """Of the other table's index, only the levels that are keys take part."""

    other: Expression
    how: Literal["inner", "left", "right", "full", "cross", "semi", "anti"]
    keys: tuple[JoinKey, ...] | None = None
    """None is a natural join. Binding names its keys."""
    suffixes: tuple[str, str] = (".x", ".y")
    prefixes: tuple[str, str] = ("", "")
    missing_keys_match: bool = True
    order: Literal["left", "right", "keys", "open"] = "left"
    """`left`: the left table's rows in their order, then the unmatched ones of the right.

    With `right` the tables change roles, also for `multiple`. `open` promises no order, as SQL.
    """
    sorting: Sorting = DEFAULT_SORTING
    """For the order `keys`."""
    method: Literal["hash", "sort_merge"] = "hash"
    """A sort-merge join, as base R's `merge`, puts the keys first, and unmatched rows after the
    matched. Rows with equal keys stand as its unstable sort leaves them."""
    right_keys: Literal["merged", "kept", "kept_if_renamed"] = "merged"
    multiple: Literal["all", "first", "last"] = "all"
    """Which matches a row keeps when it has several."""
    indicator: str | None = None
    """A column that says whether a row is from the left table, the right or both."""


@dataclass(frozen=True)
class JoinAll(Operation):
    """Reduce the plan's list of tables by one join, whose `other` is each next table in turn.

    Binding writes the joins out.
    """

    join: Join


@dataclass(frozen=True)
class UpdateJoin(Operation):
    """Set columns in the rows that match another table, whose columns are `Field(of=other)`."""

    other: Expression
    keys: tuple[JoinKey, ...]
    outputs: Outputs
    """Without any, each other column of the other table is copied. Binding names them."""
    mode: Literal["update", "patch", "upsert", "lookup"] = "update"
    """As dplyr's `rows_*`, a `patch` sets only missing values, and an `upsert` appends the other
    table's unmatched rows. A `lookup` makes the outputs missing in the rows without a match."""
