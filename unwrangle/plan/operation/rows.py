"""Operations that pick and order rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from unwrangle.plan.expression import Expression, Selection, Term
from unwrangle.plan.operation.base import (
    EVERYTHING,
    Collation,
    Grouping,
    Operation,
)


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
class Reindex(Operation):
    """A row for each label, blank where the index lacks it."""

    labels: Expression
    fill: Expression | None = None
    method: Literal["down", "up"] | None = None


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
