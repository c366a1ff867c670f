"""Finding the rows that a user asks for as the steps go by, and following them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from unwrangle.core.errors import Refusal
from unwrangle.core.explanation import Explanation
from unwrangle.core.table import Table
from unwrangle.inference.examine import Examined
from unwrangle.inference.findings.unexamined import located, with_unexamined
from unwrangle.inference.follow.backward import History
from unwrangle.inference.follow.forward import Forward
from unwrangle.inference.follow.hops import with_values
from unwrangle.inference.follow.journey import Hop, Journey, SomeRows
from unwrangle.inference.follow.lookup import rows_with
from unwrangle.inference.target import Target
from unwrangle.tables.keys import Rows
from unwrangle.wording.counts import count, listed


class Follower:
    """A watcher of steps.

    It starts from the first table that has the rows, and goes both ways. With `backward` it starts
    from the last one, and with `at` from the last one that is made there.
    """

    def __init__(
        self, where: Mapping[str, str], folder: Path, *, backward: bool, at: Target | None
    ) -> None:
        self._where, self._keys, self._at = where, list(where), at
        self._from_last = backward or at is not None
        self._history, self._forward = History(folder), Forward(self._keys)
        self._start: tuple[SomeRows, Rows] | None = None
        self._seen: set[str] = set()
        self._columns: dict[str, None] = {}
        self._names: Mapping[str, str] = {}

    def __call__(self, examined: Examined) -> None:
        ran, self._names = examined.ran, examined.names
        if self._from_last or self._start is None:
            self._history.record(examined)
        for table in ran.inputs:
            if not {table.id, table.source_id} & self._seen:
                self._meet(examined, table, is_source=True)
        if not self._from_last:
            self._forward.carry(examined)
        followed = any(hop.fate != "unknown" for hop in self._forward.hops[-1:])
        for table in ran.outputs:
            self._meet(examined, table, is_source=not ran.inputs or not followed)

    def _meet(self, examined: Examined, table: Table, *, is_source: bool) -> None:
        is_new = table.id not in self._seen
        self._seen.add(table.id)
        if self._at and not self._at.holds(examined.ran):
            return
        self._columns |= dict.fromkeys(table.names)
        if not self._from_last and not (is_new and (is_source or self._start is None)):
            return
        if table.id in self._forward.rows or not len(rows := rows_with(table, self._where)):
            return
        if self._from_last or self._start is None:
            self._start = (with_values(table, rows, self._keys), rows)
        if not self._from_last:
            side = " in its input" if table in examined.ran.inputs else ""
            self._forward.start(examined, table, rows, f"Found {count(len(rows), 'row')}{side}")

    def journey(self, explanation: Explanation) -> Journey:
        backward: list[Hop] = []
        notes: list[str] = []
        if self._start is None:
            if not explanation.error:
                raise Refusal(with_unexamined(self._why_none(), explanation))
            notes.append("No such row was seen before the script failed")
        else:
            start, rows = self._start
            backward, notes = self._history.way_back(start, rows, self._keys, self._names)
            if not self._from_last and not any(hop.before for hop in backward):
                backward, notes = [], []
            if start.count > 1:
                notes.append(
                    f"{start.count:,} rows have these values, and are followed together. "
                    "To single one out, name more columns"
                )
        notes += [
            f"The step at {step.place} ran {step.runs:,} times, and rows were followed only "
            f"through the first {step.repeats.examined:,}"
            for step in explanation.steps
            if step.repeats and step.repeats.examined < step.runs
        ][:3]
        notes += map(located, explanation.unexamined)
        names = {key: table.name for key, table in explanation.tables.items() if table.name}
        names |= self._names

        def named(hop: Hop) -> Hop:
            before = tuple(replace(rows, name=names.get(rows.table)) for rows in hop.before)
            after = hop.after and replace(hop.after, name=names.get(hop.after.table))
            return replace(hop, before=before, after=after)

        code = [source.path for source in explanation.sources]
        return Journey(
            explanation.script,
            self._where,
            tuple(map(named, backward)),
            tuple(map(named, self._forward.settled(names))),
            tuple(notes),
            explanation.error,
            tuple(dict.fromkeys([*code, *(file.path for file in explanation.files)])),
        )

    def _why_none(self) -> str:
        tables = f"table at {self._at}" if self._at else "table of the script"
        for name in self._where:
            if name not in self._columns:
                close = get_close_matches(name, self._columns) or list(self._columns)
                known = f" Did you mean {listed(close, 60, 'or')}?" if close else ""
                return f"No {tables} has a column {name}.{known}"
        wanted = " and ".join(f"{name}={value}" for name, value in self._where.items())
        return f"No {tables} has a row with {wanted}. Check the value's spelling, case and spaces."
