"""What comparing two scripts gives. Every pair here is the first script's, then the second's."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from unwrangle.core.event import Failure, Unexamined
from unwrangle.core.source import Place, Source

Verdict = Literal["agree", "differ", "not_comparable", "failed"]
Aspect = Literal["rows", "values", "order", "columns"]
NO_STEPS = (None, None)


@dataclass(frozen=True)
class Cause:
    """A known way in which scripts come to differ, which these tables bear out."""

    kind: str
    message: str
    remedy: str


@dataclass(frozen=True)
class ComparedStep:
    place: Place
    code: str
    sentence: str


@dataclass(frozen=True)
class Excerpt:
    """The first of one script's rows that differ."""

    columns: tuple[str, ...]
    numbers: tuple[int, ...]
    """The rows' places in their table, from 1."""
    rows: tuple[tuple[str | None, ...], ...]
    """Empty where the data is left out."""
    marked: tuple[str, ...] = ()
    """The columns whose values differ."""


@dataclass(frozen=True)
class Parting:
    """The first step at which the scripts differ on the way to some results."""

    steps: tuple[ComparedStep | None, ComparedStep | None]
    """None where a script has no such step."""
    aspect: Aspect
    difference: str
    count: int = 1
    """How many rows differ, or columns."""
    causes: tuple[Cause, ...] = ()
    excerpts: tuple[Excerpt | None, Excerpt | None] = (None, None)
    results: tuple[str, ...] = ()
    """The results that it reaches."""


@dataclass(frozen=True)
class ComparedResult:
    name: str
    kind: Literal["file", "figure", "table", "printed"]
    verdict: Literal["agree", "differ", "not_comparable", "not_compared", "unpaired"]
    """`not_comparable`: no two runs could agree. `not_compared`: unwrangle cannot tell."""
    detail: str


@dataclass(frozen=True)
class ComparedScript:
    path: str
    language: str
    label: str
    """What the messages call it."""
    error: Failure | None = None
    files: tuple[str, ...] = ()
    """The files that it read, or would have written."""
    sources: tuple[Source, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    scripts: tuple[ComparedScript, ComparedScript]
    results: tuple[ComparedResult, ...] = ()
    partings: tuple[Parting, ...] = ()
    """The earliest first."""
    notes: tuple[str, ...] = ()
    unexamined: tuple[Unexamined, ...] = ()
    """Code whose tables were not traced. What it saved or printed is compared all the same."""

    @property
    def could_check(self) -> bool:
        """False if no result was paired, or if a file could not be judged."""
        verdicts = {result.verdict for result in self.results if result.kind != "figure"}
        is_paired = verdicts - {"unpaired"} or self.verdict in ("agree", "differ")
        return bool(is_paired) and "not_compared" not in verdicts
