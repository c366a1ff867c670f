"""How often each step was examined, and the count of its other passes."""

from __future__ import annotations

import time
from typing import Any

from .limits import EXAMINED_PASSES, MAX_STEPS
from .store import Store

_REPORT_SECONDS = 0.1


class Tally:
    def __init__(self) -> None:
        self.passes = 0
        self.rows: list[int] = []
        """The fewest and the most."""


class Tallies:
    """A step's key is its site followed by those of its callers."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._examined: dict[tuple[int, ...], int] = {}
        self._total = 0
        self._counted: dict[tuple[int, ...], Tally] = {}
        self._next_report = 0.0

    @property
    def has_steps(self) -> bool:
        return self._total > 0

    def will_examine(self, key: tuple[int, ...]) -> bool:
        return self._examined.get(key, 0) < EXAMINED_PASSES and self._total < MAX_STEPS

    def examine(self, key: tuple[int, ...]) -> None:
        self._examined[key] = self._examined.get(key, 0) + 1
        self._total += 1
        if self._total == MAX_STEPS:
            text = f"Only the first {MAX_STEPS:,} steps were examined, and later ones only counted"
            self._store.send({"kind": "unexamined", "text": text})

    def count(self, key: tuple[int, ...], rows: list[int]) -> Tally:
        tally = self._counted.get(key) or self._counted.setdefault(key, Tally())
        tally.passes += 1
        if rows := rows + tally.rows:
            tally.rows = [min(rows), max(rows)]
        # The counts go out as they grow, since the script may be killed.
        if time.monotonic() > self._next_report:
            self.report()
        return tally

    def report(self) -> None:
        self._store.send(*(_message(key, tally) for key, tally in list(self._counted.items())))
        self._next_report = time.monotonic() + _REPORT_SECONDS


def _message(key: tuple[int, ...], tally: Tally) -> dict[str, Any]:
    rows = dict(zip(("fewest_rows", "most_rows"), tally.rows))
    return {"kind": "tally", "site": key[0], "callers": key[1:], "passes": tally.passes, **rows}
