"""The cells and rows in which two versions of a table differ, exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.core.explanation import Explanation
from unwrangle.core.table import Column, Table
from unwrangle.tables.equality import differing, is_true
from unwrangle.tables.keys import Rows
from unwrangle.tables.matching import Names, TableMatch
from unwrangle.tables.numbers import is_within
from unwrangle.tables.reading import MISSING, Cells
from unwrangle.tables.spelling import NUMBER, matching

SHOWN = 20


@dataclass(frozen=True)
class ChangedCell:
    rows: tuple[int, int]
    """Its row before and after, counted from 1 below the header."""
    key: dict[str, str | None]
    """The cells that tell its row from the others, if any do."""
    column: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class LoneRow:
    row: int
    cells: dict[str, str | None]


@dataclass(frozen=True)
class Changes:
    cells: int = 0
    removed: int = 0
    added: int = 0
    respelt: int = 0
    """How many cells hold the same value in another spelling, as 1.50 and 1.5."""
    tolerated: int = 0
    first_cells: tuple[ChangedCell, ...] = ()
    first_removed: tuple[LoneRow, ...] = ()
    first_added: tuple[LoneRow, ...] = ()
    first_respelt: tuple[ChangedCell, ...] = ()


@dataclass(frozen=True)
class Diff(Explanation):
    changes: Changes | None = field(default=None, kw_only=True)
    """None where the rows after are no versions of those before, as in a summary."""


class CellDiff:
    def __init__(self, before: Cells, after: Cells, tolerance: float | None) -> None:
        self.sides = before, after
        self.match = match = TableMatch(self._exact(0), self._exact(1))
        is_in_place = len(before.frame) == len(after.frame) and np.array_equal(*match.rows)
        if match.lone_rows and is_in_place and not match.keys:
            # With no key to say otherwise, a row in another's place is that row, edited.
            rows = np.arange(len(before.frame))
            self.match = TableMatch(*match.tables, rows=(rows, rows))
        self.changed: dict[Names, Rows] = {}
        """For each pair of columns, the pairs of rows in which they differ."""
        self.respelt: dict[Names, Rows] = {}
        self.tolerated: dict[Names, Rows] = {}
        for pair in self.match.columns:
            edits = self.match.edits(pair)
            if pair[0] == pair[1] or 2 * len(edits) < len(self.match.rows[0]):
                self._classify(pair, edits, tolerance)

    def _exact(self, side: int) -> Table:
        own, other = self.sides[side], self.sides[1 - side]
        columns = []
        for name, written in own.written.items():
            is_same = name in other.written and written.equals(other.written[name])
            texts = written if is_same else own.exact(name)
            if not is_same and own.is_text != other.is_text:
                # Text has no way to tell NA from missing, so the other side's need not either.
                nulls = pc.is_in(texts, pa.array(MISSING, texts.type))
                texts = pc.if_else(nulls, pa.scalar(None, texts.type), texts)
            columns.append(Column(name, texts, "text"))
        return Table(tuple(columns), len(own.frame))

    def _classify(self, pair: Names, edits: Rows, tolerance: float | None) -> None:
        old, new = (
            Column("", cells.written[name].take(rows), "text")
            for cells, name, rows in zip(self.sides, pair, self.match.rows, strict=True)
        )
        rewritten = np.flatnonzero(differing(old, new))
        changed = np.intersect1d(edits, rewritten, assume_unique=True)
        if self.sides[0].is_text and self.sides[1].is_text:
            self.respelt[pair] = np.setdiff1d(rewritten, changed, assume_unique=True)
        if tolerance is not None:
            near = self._near(pair, changed, tolerance)
            self.tolerated[pair], changed = changed[near], changed[~near]
        self.changed[pair] = changed

    def _near(self, pair: Names, among: Rows, tolerance: float) -> np.ndarray:
        old, new = (column.values for column in self.match.paired(pair, among))
        are_numbers = is_true(pc.and_(matching(old, NUMBER), matching(new, NUMBER)))
        near = are_numbers.copy()
        numbers = (map(Decimal, texts.filter(are_numbers).to_pylist()) for texts in (old, new))
        near[are_numbers] = [is_within(a, b, tolerance) for a, b in zip(*numbers, strict=True)]
        return near

    def tables(self, as_table: Callable[[pd.DataFrame], Table]) -> tuple[Table, Table]:
        """Both versions as values, which differ in just the cells that changed."""
        frames = [cells.frame.copy() for cells in self.sides]
        if self.sides[0].is_text != self.sides[1].is_text:
            for frame in frames:
                for name in frame.select_dtypes(["string", "str"]):
                    frame[name] = frame[name].mask(frame[name].isin(MISSING))
        for (old, new), among in self.tolerated.items():
            if len(among):
                values = frames[1][new].to_numpy(object, copy=True)
                values[self.match.rows[1][among]] = frames[0][old].iloc[self.match.rows[0][among]]
                frames[1][new] = pd.Series(values).infer_objects()
                if frames[0][old].dtype != frames[1][new].dtype:
                    frames[1][new] = frames[1][new].astype(frames[0][old].dtype, errors="ignore")
        for pair, among in self.changed.items():
            old_values, new_values = (
                as_table(frame[[name]].iloc[rows[among]]).columns[0]
                for frame, name, rows in zip(frames, pair, self.match.rows, strict=True)
            )
            if old_values.type == new_values.type and not differing(old_values, new_values).all():
                for frame, name, exact in zip(frames, pair, self.match.tables, strict=True):
                    frame[name] = pd.Series(exact[name].values, dtype="string")
        return as_table(frames[0]), as_table(frames[1])

    def changes(self) -> Changes:
        lone = self.match.lone(0), self.match.lone(1)
        return Changes(
            sum(map(len, self.changed.values())),
            len(lone[0]),
            len(lone[1]),
            sum(map(len, self.respelt.values())),
            sum(map(len, self.tolerated.values())),
            tuple(self._first_cells(self.changed)),
            tuple(self._first_rows(0, lone[0])),
            tuple(self._first_rows(1, lone[1])),
            tuple(self._first_cells(self.respelt)),
        )

    def _first_cells(self, found: dict[Names, Rows]) -> Iterator[ChangedCell]:
        places = [(int(at), pair) for pair, among in found.items() for at in among[:SHOWN]]
        keys = self._keys() if places else []
        for at, pair in sorted(places, key=lambda place: place[0])[:SHOWN]:
            old, new = (int(rows[at]) for rows in self.match.rows)
            key = {name: self._cell(0, name, old) for name in keys}
            cells = self._cell(0, pair[0], old), self._cell(1, pair[1], new)
            yield ChangedCell((old + 1, new + 1), key, pair[1], *cells)

    def _keys(self) -> list[str]:
        """Those that paired the rows, or else the first steady column that tells them apart."""
        if 0 < len(self.match.keys) <= 3:
            return [pair[0] for pair in self.match.keys]
        before = self.match.tables[0]
        steady = (pair[0] for pair, among in self.changed.items() if not len(among))
        return next(([n] for n in steady if len(before[n].values.unique()) == before.rows), [])

    def _first_rows(self, side: int, rows: Rows) -> Iterator[LoneRow]:
        for row in rows[:SHOWN].tolist():
            yield LoneRow(row + 1, {n: self._cell(side, n, row) for n in self.sides[side].written})

    def _cell(self, side: int, name: str, row: int) -> str | None:
        text: str | None = self.sides[side].written[name][row].as_py()
        return text
