"""What `follow` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from unwrangle.core.event import Failure
from unwrangle.core.source import Place

Fate = Literal[
    "found", "kept", "changed", "removed", "multiplied", "joined", "summarised", "reshaped",
    "unused", "read", "saved", "made", "unknown", "passed_over", "left_out",
]  # fmt: skip


@dataclass(frozen=True)
class SomeRows:
    """Rows of one table."""

    table: str
    name: str | None
    count: int
    rows: tuple[int, ...]
    """The first of them, counted from 1."""
    values: tuple[Mapping[str, str | None], ...] = ()
    """The first of those, as text."""


@dataclass(frozen=True)
class Hop:
    """What one pass through a step did with the rows."""

    place: Place
    code: str
    sentence: str
    fate: Fate
    account: str
    before: tuple[SomeRows, ...]
    after: SomeRows | None
    changed: tuple[str, ...] = ()
    """The columns that are new in these rows, or have other values."""
    ambiguous: bool = False
    """Other rows are so alike that these may have been taken for them."""


@dataclass(frozen=True)
class Journey:
    script: str
    where: Mapping[str, str]
    backward: tuple[Hop, ...]
    """From the step that made the rows back to their sources."""
    forward: tuple[Hop, ...]
    """From where the rows were found onwards."""
    notes: tuple[str, ...] = ()
    error: Failure | None = None
    files: tuple[str, ...] = ()
    """The code and the data that the run read or wrote."""
