"""Missing values that a look-up or a join left, and that a later step may deal with by name."""

from __future__ import annotations

from collections.abc import Collection

from unwrangle.core.explanation import Finding
from unwrangle.inference.examine import Examined
from unwrangle.plan.expression import Apply, terms
from unwrangle.plan.operation import DropMissing
from unwrangle.plan.parts import columns_in, family

_MOST_OPEN = 20


class OpenGaps:
    def __init__(self) -> None:
        self._open: dict[str, list[tuple[int, Finding, frozenset[str]]]] = {}

    def add(self, examined: Examined, finding: Finding, columns: Collection[str]) -> None:
        for table in examined.ran.outputs if columns else ():
            gaps = self._open.setdefault(table.id, [])
            gaps.append((examined.number, finding, frozenset(columns)))

    def settled_by(self, examined: Examined) -> list[tuple[int, Finding]]:
        """The findings, with their steps' numbers, whose missing values this step expects."""
        ran = examined.ran
        gaps = [gap for table in ran.inputs for gap in self._open.get(table.id, ())][-_MOST_OPEN:]
        if not gaps:
            return []
        tended = _tended(examined)
        for table in ran.outputs:
            self._open[table.id] = [gap for gap in gaps if not gap[2] & tended]
        return [(number, finding) for number, finding, columns in gaps if columns & tended]


def _tended(examined: Examined) -> set[str]:
    """The columns whose missing values the step tests for, fills in or drops."""
    names: set[str] = set()
    for term in terms(examined.operations):
        if isinstance(term, Apply) and family(term) in ("tests_missing", "fills_missing"):
            names.update(columns_in(term))
        elif isinstance(term, DropMissing) and examined.table is not None:
            # Dropping every row with any gap is not a thought given to these.
            named = columns_in(term)
            names.update(named if len(named) < max(2, len(examined.table.columns)) else ())
    return names
