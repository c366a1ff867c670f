"""Operations that match rows with another table's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from unwrangle.plan.expression import Expression, Term
from unwrangle.plan.operation.base import (
    Collation,
    ColumnName,
    Operation,
    Outputs,
)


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
