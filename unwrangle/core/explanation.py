"""What `explain` finds. Every format is made from this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from unwrangle.core.event import Failure, FileUse, Unexamined
from unwrangle.core.source import Place, Source
from unwrangle.core.table import ColumnType, TableForm

Evidence = Literal["verified", "consistent", "unknown"]
Basis = Literal["code", "tables"]
UNEXAMINED = "unexamined"


@dataclass(frozen=True)
class Finding:
    """Something that the author probably did not mean, or that was not examined."""

    kind: str
    message: str
    remedy: str
    count: int
    table: str | None = None
    rows: tuple[int, ...] = ()
    """The first of the rows concerned, counted from 1 in `table`."""
    pattern: str | None = None
    examples: tuple[Mapping[str, str | None], ...] = ()
    """Those rows, whole. Only there when asked for, since logs get shared."""
    place: Place | None = None
    """Where the code is that was not examined."""


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    type: ColumnType
    missing: int
    from_data: bool = False
    """Its name was a value in the data, as after a pivot."""
    meaning: str | None = None


@dataclass(frozen=True)
class TableSummary:
    name: str | None
    rows: int
    columns: tuple[ColumnSummary, ...]
    form: TableForm = "frame"
    groups: tuple[str, ...] = ()
    values: tuple[tuple[str | None, ...], ...] | None = None
    """The rows of a tiny table."""
    picked_from: str | None = None
    """The table of which this is some columns, picked inside an argument and not by a step."""


@dataclass(frozen=True)
class Repeats:
    """The range of a step's effects over the passes of a loop."""

    examined: int
    fewest_rows: int | None
    most_rows: int | None


@dataclass(frozen=True)
class Step:
    statement: int
    place: Place
    code: str
    type: str
    candidates: tuple[str, ...]
    parameters: Mapping[str, Any]
    sentence: str
    evidence: Evidence
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    runs: int = 1
    repeats: Repeats | None = None
    details: tuple[str, ...] = ()
    """What happened on this data: a join's tally, the missing values that an aggregate skipped."""
    caveat: str | None = None
    """Why the step is not verified."""
    changed: bool = True
    """False where the table is just as it was."""
    basis: Basis = "code"
    """Whether the parameters were read from the code or worked out from the tables."""
    called_from: tuple[Place, ...] = ()
    findings: tuple[Finding, ...] = ()
    pandas: str | None = None
    """An R step as pandas code, when that was asked for."""


@dataclass(frozen=True)
class Statement:
    place: Place
    code: str
    type: str
    candidates: tuple[str, ...]


@dataclass(frozen=True)
class Section:
    """A run of lines that serve one purpose."""

    place: Place
    stage: str
    title: str


@dataclass(frozen=True)
class Explanation:
    script: str
    language: str
    statements: tuple[Statement, ...]
    steps: tuple[Step, ...]
    tables: Mapping[str, TableSummary]
    error: Failure | None = None
    files: tuple[FileUse, ...] = ()
    outline: tuple[Section, ...] = ()
    notes: tuple[str, ...] = ()
    sources: tuple[Source, ...] = field(default=(), repr=False)
    """The code that the places point into."""
    findings: tuple[Finding, ...] = ()
    """Those that have no step to stand on."""

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        return (*(finding for step in self.steps for finding in step.findings), *self.findings)

    @property
    def unexamined(self) -> tuple[Unexamined, ...]:
        found = (finding for finding in self.all_findings if finding.kind == UNEXAMINED)
        return tuple(Unexamined(finding.message, finding.place) for finding in found)
