"""What a run must leave behind so that a row of a result can be traced to its sources.

That is the links between rows, and the tables that the script began with. Large ones go to disk.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from unwrangle.core.explanation import Step
from unwrangle.core.table import Column, Table
from unwrangle.inference.examine import Examined
from unwrangle.inference.follow.flows import Flow, flows
from unwrangle.inference.follow.hops import REGROUPINGS, is_join, numbered, these, with_values
from unwrangle.inference.follow.journey import Fate, Hop, SomeRows
from unwrangle.tables.keys import Rows
from unwrangle.tables.store import TableStore
from unwrangle.wording.counts import count


class _Inflow(NamedTuple):
    source: str
    is_main: bool
    is_followed: bool
    ambiguous: bool = False
    pairs: str | None = None
    """The stored table of its link's pairs. None where each row made the one at its own place."""


class _Pass(NamedTuple):
    step: Step
    output: str
    inflows: list[_Inflow]


class History:
    def __init__(self, folder: Path) -> None:
        self._store = TableStore(folder)
        self._passes: list[_Pass] = []
        self._known: set[str] = set()

    def record(self, examined: Examined) -> None:
        ran = examined.ran
        for table in ran.inputs:
            if not {table.id, table.source_id} & self._known:
                self._keep_source(table)
        for output in ran.outputs:
            if output.id in self._known:
                continue
            self._known.add(output.id)
            inflows = [self._inflow(flow) for flow in flows(examined, output)]
            self._passes.append(_Pass(examined.step, output.id, inflows))
            if not any(inflow.is_followed for inflow in inflows):
                self._keep_source(output)

    def _inflow(self, flow: Flow) -> _Inflow:
        source = flow.table.id if flow.table.id in self._known else flow.table.source_id
        if (link := flow.link) is None or link.in_place:
            return _Inflow(source, flow.is_main, link is not None, bool(link and link.ambiguous))
        size = np.min_scalar_type(max(link.table.rows, link.output_rows))
        inputs, outputs = (pa.array(side.astype(size)) for side in link.pairs)
        columns = Column("input", inputs, "integer"), Column("output", outputs, "integer")
        self._store.put(pairs := Table(columns, len(inputs), f"link {len(self._store.headers)}"))
        return _Inflow(source, flow.is_main, True, link.ambiguous, pairs.id)

    def _keep_source(self, table: Table) -> None:
        self._known.add(table.id)
        if table.form != "lazy" and table.columns:
            self._store.put(table)

    def _rows_of(self, table_id: str, rows: Rows, keys: Sequence[str]) -> SomeRows:
        if table_id not in self._store.headers:
            return numbered(table_id, rows)
        return with_values(self._store.table(table_id), rows, keys)

    def _backward(self, inflow: _Inflow, rows: Rows) -> Rows:
        if inflow.pairs is None:
            return rows
        inputs, outputs = (c.values.to_numpy() for c in self._store.table(inflow.pairs).columns)
        return np.unique(inputs[np.isin(outputs, rows)]).astype(np.int64)

    def way_back(
        self, start: SomeRows, rows: Rows, keys: Sequence[str], names: Mapping[str, str]
    ) -> tuple[list[Hop], list[str]]:
        """The hops from these rows to their sources, and where the way ends before a source."""
        wanted, hops = {start.table: rows}, []
        for step, output, inflows in reversed(self._passes):
            if (made := wanted.pop(output, None)) is None:
                continue
            after = start if output == start.table else self._rows_of(output, made, keys)
            before = []
            for inflow in inflows:
                if inflow.is_followed and len(sources := self._backward(inflow, made)):
                    before.append(self._rows_of(inflow.source, sources, keys))
                    known = wanted.get(inflow.source, sources)
                    wanted[inflow.source] = np.union1d(known, sources)
            fate, account = _origin(step, inflows, before, len(made))
            ambiguous = any(inflow.ambiguous for inflow in inflows)
            said = step.place, step.code, step.sentence, fate, account
            hops.append(Hop(*said, tuple(before), after, ambiguous=ambiguous))
        notes = [
            f"The way back ends at {names.get(table, 'a table')}, which no examined step made"
            for table in wanted
        ]
        return hops, notes


def _origin(
    step: Step, inflows: Sequence[_Inflow], before: Sequence[SomeRows], made: int
) -> tuple[Fate, str]:
    them = these(made)
    if not inflows or step.type.startswith("create_tables"):
        return "found", f"This is the source of {them}"
    if not any(inflow.is_followed for inflow in inflows):
        return "unknown", "Rows cannot be followed back through this step"
    if not before:
        return "made", f"The step made {them} from no row of its input"
    sources = sum(rows.count for rows in before)
    if fate := REGROUPINGS.get(step.type):
        return fate, f"{fate.capitalize()} {count(sources, 'row')} into {them}"
    if is_join(step):
        if len(before) == 1 and all(inflow.is_followed for inflow in inflows):
            return "joined", f"No partner was found for {them}"
        return "joined", f"Joined {' and '.join(count(r.count, 'row') for r in before)} into {them}"
    if sources < made:
        return "multiplied", f"Multiplied {count(sources, 'row')} into {them}"
    return "kept", f"Kept {them}"
