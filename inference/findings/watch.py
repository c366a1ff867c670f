"""Looking for findings as the steps go by, and adding them to the explanation at the end."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from unwrangle.core.errors import Refusal
from unwrangle.core.explanation import UNEXAMINED, Explanation, Finding, Step
from unwrangle.core.source import Span
from unwrangle.core.table import Table
from unwrangle.inference.examine import Examined
from unwrangle.inference.findings import dropped, idle, joins, shapes, values
from unwrangle.inference.findings.gaps import OpenGaps
from unwrangle.inference.findings.scene import Scene, Sign, keeps_result
from unwrangle.inference.findings.silencing import silenced_at
from unwrangle.inference.summaries import shown_cells
from unwrangle.plan.scope import Unreadable
from unwrangle.tables.keys import Rows
from unwrangle.tables.lineage import take
from unwrangle.wording.counts import listed
from unwrangle.wording.words import Wording

LISTED_ROWS, SHOWN_ROWS, SHOWN_COLUMNS = 20, 5, 40
_MOST_ALIKE = 5
_CHECKS = (
    joins.in_joins, dropped.in_filters, dropped.in_groups, values.in_values,
    shapes.in_pivots, shapes.in_stacks, idle.in_idle_steps,
)  # fmt: skip
_ONLY_IF_ALWAYS = ("no_effect", "empty_result")
"""Code in a loop or a function is there for the passes in which it does something."""


class Findings:
    """A watcher of steps. With `rows`, a finding holds the first of its rows, whole.

    `repeat` tells a finding at every step that it holds for, since some steps may not be shown.
    """

    def __init__(
        self, *, rows: bool = False, ignore: Collection[str] = (), repeat: bool = False
    ) -> None:
        self._rows, self._ignore, self._repeat = rows, ignore, repeat
        self._found: dict[int, list[Finding]] = {}
        self._spans: dict[int, Span] = {}
        self._cleared: set[tuple[Span, str]] = set()
        self._told: set[tuple[object, ...]] = set()
        self._gaps = OpenGaps()
        self._masks = dropped.Masks()
        self._notes: dict[str, None] = {}

    def __call__(self, examined: Examined) -> None:
        ran = examined.ran
        if any(table.form == "lazy" for table in (*ran.inputs, *ran.outputs)):
            return
        try:
            self._look(examined)
        except Refusal as refusal:
            self._notes[str(refusal)] = None

    def _look(self, examined: Examined) -> None:
        ran, seen = examined.ran, set()
        self._spans[examined.number] = ran.site.span
        for number, settled in self._gaps.settled_by(examined):
            self._found[number] = [each for each in self._found[number] if each is not settled]
        found = self._found.setdefault(examined.number, [])
        earlier = {finding.kind for finding in found}
        for sign in self._signs(examined):
            if sign.rows is not None and not sign.rows.any():
                continue
            seen.add(sign.kind)
            alike = [finding.message for finding in found if finding.kind == sign.kind]
            is_told = sign.kind in earlier or sign.message in alike or len(alike) >= _MOST_ALIKE
            if is_told or sign.kind in self._ignore:
                continue
            if any(sign.kind in silenced_at(site) for site in (ran.site, *ran.callers)):
                continue
            if not self._is_old_news(sign, examined):
                found.append(self._finding(sign, examined.words))
                # The finding stands even if the search for its pattern passes the bound.
                found[-1] = replace(found[-1], pattern=_pattern(sign, examined.words))
                self._gaps.add(examined, found[-1], sign.gaps)
        if examined.table is not None and examined.table.rows:
            self._cleared |= {(ran.site.span, kind) for kind in _ONLY_IF_ALWAYS if kind not in seen}

    def _is_old_news(self, sign: Sign, examined: Examined) -> bool:
        """Whether a step that only shows its result meets what an earlier one did."""
        if sign.table is None or sign.rows is None or self._repeat:
            return False
        key = (sign.kind, sign.table.rows, *sign.own, int(sign.rows.sum()))
        is_told = key in self._told
        self._told.add(key)
        return is_told and not keeps_result(examined)

    def _signs(self, examined: Examined) -> Iterator[Sign]:
        for scene in Scene.all_of(examined):
            for check in (*_CHECKS, self._masks):
                try:
                    yield from check(scene)
                except Unreadable:
                    continue
        yield from idle.in_steps(examined)

    def _finding(self, sign: Sign, words: Wording) -> Finding:
        table = sign.table
        if table is None or sign.rows is None:
            count = table.rows if table else 1
            return Finding(sign.kind, sign.message, sign.remedy, count, table.id if table else None)
        rows = np.flatnonzero(sign.rows)
        shows_rows = self._rows and words.data
        return Finding(
            sign.kind,
            sign.message,
            sign.remedy,
            len(rows),
            table.id or None,
            tuple((rows[:LISTED_ROWS] + 1).tolist()) if table.id else (),
            examples=whole_rows(table, rows[:SHOWN_ROWS], sign.own) if shows_rows else (),
        )

    def added_to(self, explanation: Explanation) -> Explanation:
        steps = list(explanation.steps)
        if UNEXAMINED in self._ignore:  # the only kind that it has so far
            steps = [replace(step, findings=()) for step in steps]
            explanation = replace(explanation, findings=())
        for number, found in self._found.items():
            # Of a loop's later passes, the explanation does not keep the tables.
            findings = tuple(
                finding if finding.table in explanation.tables else replace(finding, table=None)
                for finding in found
                if (self._spans[number], finding.kind) not in self._cleared
                and _holds_in_counted_passes(finding, steps[number])
            )
            if findings:
                step = steps[number]
                steps[number] = replace(step, findings=(*findings, *step.findings))
        return replace(explanation, steps=tuple(steps), notes=(*explanation.notes, *self._notes))


def _holds_in_counted_passes(finding: Finding, step: Step) -> bool:
    repeats = step.repeats
    if finding.kind not in _ONLY_IF_ALWAYS or repeats is None or repeats.examined == step.runs:
        return True
    return finding.kind == "empty_result" and not repeats.most_rows


def whole_rows(
    table: Table, rows: Rows, first: Collection[str] = ()
) -> tuple[dict[str, str | None], ...]:
    """Some rows as text, with the columns that matter in front, where a narrow page shows them."""
    names = sorted(table.names, key=lambda name: name not in first)[:SHOWN_COLUMNS]
    cells = [shown_cells(take(table[name], rows)) for name in names]
    return tuple(dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True))


def _pattern(sign: Sign, words: Wording) -> str | None:
    if sign.table is None or sign.rows is None:
        return None
    from unwrangle.inference.patterns.telling import telling_pattern

    if (pattern := telling_pattern(sign.table, sign.rows, sign.own)) is None:
        return None
    share = "all" if pattern.coverage == 1 else f"{min(pattern.coverage, 0.99):.0%}"
    if not words.data:
        names = words.names([condition.column for condition in pattern.conditions])
        return f"{share} of them are alike in {names}"
    parts = [f"{words.name(c.column)} {c.phrase()}" for c in pattern.conditions]
    return f"{share} of them have {listed(parts, 120)}"
