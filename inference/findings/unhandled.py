"""Missing values that a look-up or a join left, and that a later step may deal with by name."""

from __future__ import annotations

from collections.abc import Collection

from unwrangle.core.explanation import Finding
from unwrangle.inference.examine import Examined
from unwrangle.plan.expression import Apply, terms
from unwrangle.plan.inspection import columns_in, family
from unwrangle.plan.operation import DropMissing

_MOST_OPEN = 20


class UnhandledNulls:
    def __init__(self) -> None:
        self._open: dict[str, list[tuple[int, Finding, frozenset[str]]]] = {}

    def add(self, examined: Examined, finding: Finding, columns: Collection[str]) -> None:
        for table in examined.ran.outputs if columns else ():
            pending = self._open.setdefault(table.id, [])
            pending.append((examined.number, finding, frozenset(columns)))

    def settled_by(self, examined: Examined) -> list[tuple[int, Finding]]:
        """The findings, with their steps' numbers, whose missing values this step expects."""
        ran = examined.ran
        pending = [each for table in ran.inputs for each in self._open.get(table.id, ())]
        if not (pending := pending[-_MOST_OPEN:]):
            return []
        handled = _handled(examined)
        for table in ran.outputs:
            self._open[table.id] = [entry for entry in pending if not entry[2] & handled]
        return [(number, finding) for number, finding, columns in pending if columns & handled]


def _handled(examined: Examined) -> set[str]:
    """The columns whose missing values the step tests for, fills in or drops."""
    names: set[str] = set()
    for term in terms(examined.operations):
        if isinstance(term, Apply) and family(term) in ("tests_missing", "fills_missing"):
            names.update(columns_in(term))
        elif isinstance(term, DropMissing) and examined.table is not None:
            # Dropping every row with any missing value does not handle these in particular.
            named = columns_in(term)
            names.update(named if len(named) < max(2, len(examined.table.columns)) else ())
    return names
