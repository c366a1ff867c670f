"""What the report keeps of each step's tables: a few telling rows, and where the whole changed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwrangle.core.table import Table
from unwrangle.inference.context.unnamed_columns import meanings_of
from unwrangle.inference.display import shown_cells
from unwrangle.inference.examine import Examined
from unwrangle.plan import operation as op
from unwrangle.privacy import Privacy
from unwrangle.tables.change import Change
from unwrangle.tables.equality import Mask
from unwrangle.tables.keys import Rows
from unwrangle.tables.lineage import Link, take

ROWS, COLUMNS = 8, 24
BANDS, STRIPES = 24, 60
"""The heat map's size: a band is a run of rows, and a stripe a column or a run of them."""
MOST_STEPS = 400
_WIDEST_CELL = 32
_EDITING = (op.Compute, op.UpdateJoin, op.SeparateRows, op.SeparateColumn, op.Complete, op.Unite)
_REMAKING = (op.Summarise, op.SummaryRows, op.Unfold, op.Transpose)

Sample = dict[str, Any]


class Samples:
    """A watcher of steps. It keeps the first pass through each."""

    def __init__(self) -> None:
        self._by_step: dict[int, list[Sample]] = {}
        self.meanings: dict[str, str] = {}
        self._privacy = Privacy()

    @cached_property
    def by_step(self) -> dict[int, list[Sample]]:
        """Ask once the run is over, when all its secrets are known."""
        return self._privacy.redact(self._by_step)

    def __call__(self, examined: Examined) -> None:
        if examined.number in self._by_step or len(self._by_step) >= MOST_STEPS:
            return
        ran, self._privacy = examined.ran, examined.words.privacy
        inputs = [table for table in ran.inputs if table.form != "lazy"]
        outputs = [table for table in ran.outputs if table.form != "lazy"]
        if inputs and len(outputs) == 1:
            before = examined.table if examined.table in inputs else inputs[0]
            views = _compared(before, outputs[0], examined)
            views += [_View(table, "other") for table in inputs if table is not before][:1]
        else:
            views = [_View(table, "before") for table in inputs[:1]]
            views += [_View(table, "after") for table in outputs[:2]]
        if outputs and not inputs:
            self.meanings |= meanings_of(outputs[0])
            self._privacy.allowed.allow(" ".join(self.meanings.values()))
        self._by_step[examined.number] = [view.sample(examined, self.meanings) for view in views]


class _View:
    """One table of a step. Its marks are `removed` before the step, and `added` after it."""

    def __init__(self, table: Table, role: str) -> None:
        self.table, self.role = table, role
        self.rows: Rows = np.arange(min(table.rows, ROWS))
        self.marked_rows: Mask | None = None
        self.marked_columns: set[str] = set()
        self.edits: dict[str, Mask] = {}
        self.changed_cells: dict[str, Mask] = {}
        self.origins: Rows | None = None

    def sample(self, examined: Examined, meanings: dict[str, str]) -> Sample:
        table, words = self.table, examined.words
        named = {name for name in table.names if name in examined.step.sentence}
        ranks = [
            (name not in self.marked_columns and name not in self.changed_cells, name not in named)
            for name in table.names
        ]
        places = sorted(sorted(range(len(ranks)), key=ranks.__getitem__)[:COLUMNS])
        columns = []
        for column in (table.columns[place] for place in places):
            cells = shown_cells(take(column, self.rows), _WIDEST_CELL) if words.data else None
            changed = self.changed_cells.get(column.name)
            columns.append({
                "name": words.key(column.name),
                "type": column.type,
                "meaning": meanings.get(column.name),
                "marked": column.name in self.marked_columns,
                "cells": cells,
                "changed": [] if changed is None else np.flatnonzero(changed).tolist(),
            })  # fmt: skip
        marked = self.marked_rows
        heat = self._heat(words.keys(table.names))
        words.privacy.allowed.allow(" ".join(heat["levels"] if heat else ()))
        return {
            "table": table.id,
            "role": self.role,
            "rows": (self.rows + 1).tolist(),
            "origins": None if self.origins is None else (self.origins + 1).tolist(),
            "marked": [] if marked is None else np.flatnonzero(marked[self.rows]).tolist(),
            "columns": columns,
            "heat": heat,
        }

    def _heat(self, names: Sequence[str]) -> Sample | None:
        """For each stripe, a digit for each band: how much of it the step touched, from 0 to 9."""
        rows, marked = self.table.rows, self.marked_rows
        if not rows or not (
            self.marked_columns or self.edits or (marked is not None and marked.any())
        ):
            return None
        starts = np.linspace(0, rows, min(rows, BANDS), endpoint=False).astype(np.int64)

        def shares(mask: Mask | None) -> NDArray[np.float64]:
            if mask is None:
                return np.zeros(len(starts))
            counts: NDArray[np.float64] = np.add.reduceat(mask, starts, dtype=np.float64)
            return counts / np.diff(starts, append=rows)

        whole_rows = shares(marked)
        heat = np.array([
            whole_rows + shares(self.edits.get(name)) + (name in self.marked_columns)
            for name in self.table.names
        ])  # fmt: skip
        stripes = np.array_split(np.arange(len(names)), min(len(names), STRIPES))
        levels = (np.ceil(9 * heat[stripe].clip(max=1).mean(axis=0)) for stripe in stripes)
        return {
            "starts": (starts + 1).tolist(),
            "names": [names[stripe[0]] + " …" * (len(stripe) > 1) for stripe in stripes],
            "levels": ["".join(str(int(level)) for level in stripe) for stripe in levels],
        }


def _compared(before: Table, after: Table, examined: Examined) -> list[_View]:
    old, new = _View(before, "before"), _View(after, "after")
    operations = examined.operations
    link = examined.lineage.of(before)
    remade = any(isinstance(operation, _REMAKING) for operation in operations)
    change = Change(before, after, link)
    renamed = {} if remade else change.renamed
    old.marked_columns = set(change.lost_names) - renamed.keys()
    new.marked_columns = set(change.new_names) - set(renamed.values())
    if link is None or not (before.rows and after.columns):
        return [old, new]
    if not link.in_place:
        old.marked_rows, new.marked_rows = link.uses == 0, link.origins < 0
    if not remade and (not operations or any(isinstance(o, _EDITING) for o in operations)):
        new.edits = {name: change.edits(name) for name in change.edited}
    _choose_rows(old, new, link)
    for name, edits in new.edits.items():
        new.changed_cells[name] = edits[new.rows]
        old.changed_cells[name] = np.isin(old.rows, link.origins[new.rows[edits[new.rows]]])
    if not (remade or link.in_place):
        new.origins = link.origins[new.rows]
    return [old, new]


def _choose_rows(old: _View, new: _View, link: Link) -> None:
    """Some of the rows that the step touched, with the first ones, and where those came from."""

    def first(mask: Mask | None, count: int) -> list[int]:
        return [] if mask is None else [int(row) for row in np.flatnonzero(mask)[:count]]

    def distinct(rows: Sequence[int], count: int) -> Rows:
        return np.array(sorted(list(dict.fromkeys(rows))[:count]), np.int64)

    lost = first(old.marked_rows, 3)
    edited = [row for edits in new.edits.values() for row in first(edits, 4)][:4]
    count = ROWS - len(lost) * (old.table.rows > ROWS)
    new.rows = distinct([*first(new.marked_rows, 3), *edited, *new.rows.tolist()], count)
    origins = [row for row in link.origins[new.rows].tolist() if row >= 0]
    old.rows = distinct([*lost, *origins, *old.rows.tolist()], ROWS)
