"""Which input rows made which output rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import methodcaller

import numpy as np
import pandas as pd
import pyarrow as pa

from unwrangle.core.table import Column, Table
from unwrangle.tables.equality import differing, same_values
from unwrangle.tables.keys import KeyPairs, Pairs, Rows, all_pairs, pairs_in_order, row_codes


@dataclass(frozen=True, eq=False)
class Link:
    """The rows of one input table and the output rows that they went into, found when asked for."""

    table: Table
    output_rows: int
    find: Callable[[], Pairs]
    ambiguous: bool = False
    """Some input rows are alike, so which of them made an output row is a guess."""
    in_place: bool = False
    """Each row made the output row at its own position."""

    @classmethod
    def row_for_row(cls, table: Table) -> Link:
        return replace(cls.at_offset(table, 0, table.rows), in_place=True)

    @classmethod
    def at_offset(cls, table: Table, offset: int, output_rows: int) -> Link:
        """The table's rows stand together in the output, from `offset` on."""

        def find() -> Pairs:
            return np.arange(table.rows), np.arange(table.rows) + offset

        return cls(table, output_rows, find)

    @classmethod
    def from_origins(cls, table: Table, origins: Rows, ambiguous: bool = False) -> Link:
        """`origins` gives for each output row its input row, or -1."""

        def find() -> Pairs:
            outputs = np.flatnonzero(origins >= 0)
            return origins[outputs], outputs

        return cls(table, len(origins), find, ambiguous)

    @classmethod
    def by_keys(cls, table: Table, output_rows: int, keys: Callable[[], KeyPairs]) -> Link:
        """Each input row went into the output rows that have its keys."""

        def find() -> Pairs:
            return all_pairs(*row_codes(keys(), table.rows, output_rows))

        return cls(table, output_rows, find)

    @cached_property
    def pairs(self) -> Pairs:
        """Input rows, and beside each an output row that it went into."""
        return self.find()

    @cached_property
    def uses(self) -> Rows:
        """For each input row, how many output rows it went into."""
        return np.bincount(self.pairs[0], minlength=self.table.rows)

    @cached_property
    def origins(self) -> Rows:
        """For each output row, the first input row that made it, or -1."""
        inputs, outputs = self.pairs
        origins = np.full(self.output_rows, -1)
        origins[outputs[::-1]] = inputs[::-1]
        return origins

    @property
    def lost(self) -> Rows:
        return np.flatnonzero(self.uses == 0)

    def forward(self, rows: Rows) -> Rows:
        inputs, outputs = self.pairs
        return np.unique(outputs[np.isin(inputs, rows)])

    def backward(self, rows: Rows) -> Rows:
        inputs, outputs = self.pairs
        return np.unique(inputs[np.isin(outputs, rows)])

    def then(self, later: Link) -> Link:
        """This link carried on through one whose table is this one's output."""
        if later.in_place:
            return self
        if self.in_place:
            return replace(later, table=self.table)

        def find() -> Pairs:
            first, second = all_pairs(self.pairs[1], later.pairs[0])
            return self.pairs[0][first], later.pairs[1][second]

        return Link(self.table, later.output_rows, find, self.ambiguous or later.ambiguous)


@dataclass(frozen=True)
class Lineage:
    links: tuple[Link, ...] = ()
    """The main table's first. A table whose rows cannot be followed has none."""

    def of(self, table: Table) -> Link | None:
        return next((link for link in self.links if link.table is table), None)


class Gather:
    """Takes the same rows, and a missing value for -1, from any column of one table."""

    def __init__(self, rows: Rows, length: int) -> None:
        self.rows = rows
        self._length = length

    @cached_property
    def _take(self) -> Callable[[pa.Array], pa.Array]:
        rows = self.rows
        if 2 * len(rows) > self._length and rows[0] >= 0 and (rows[1:] > rows[:-1]).all():
            if len(rows) == self._length:
                return lambda values: values
            # Long runs of rows in their order are copied faster than rows one by one.
            kept = np.zeros(self._length, bool)
            kept[rows] = True
            return methodcaller("filter", pa.array(kept))
        absent = rows < 0
        return methodcaller("take", pa.array(rows, mask=absent if absent.any() else None))

    def __call__(self, column: Column) -> Column:
        nan, cells = (v if v is None else self._take(v) for v in (column.nan, column.cells))
        return replace(column, values=self._take(column.values), nan=nan, cells=cells)


def take(column: Column, rows: Rows) -> Column:
    return Gather(rows, len(column.values))(column)


def take_rows(table: Table, rows: Rows) -> Table:
    columns = tuple(map(Gather(rows, table.rows), table.columns))
    return replace(table, columns=columns, rows=len(rows), id="", row_numbers=None)


def origins_by_label(before: Table, after: Table) -> Rows | None:
    """The input rows that the output's row numbers name, where the language keeps those."""
    if after.row_numbers is None:
        return None
    labels = after.row_numbers.to_numpy(zero_copy_only=False).astype(np.int64, copy=False)
    if before.row_numbers is None:
        return np.where((labels >= 0) & (labels < before.rows), labels, -1)
    known = pd.Index(before.row_numbers.to_numpy(zero_copy_only=False))
    return known.get_indexer(labels).astype(np.int64) if known.is_unique else None


def find_origins(keys: KeyPairs, input_rows: int, output_rows: int) -> tuple[Rows, bool]:
    """For each output row the likeliest input row or -1, and whether equal rows made it a guess.

    Only as many columns are read as tell the input's rows apart, so the caller checks the rest.
    Equal rows are paired in their order.
    """
    inputs, outputs = row_codes(keys, input_rows, output_rows, until_distinct=True)
    known = pd.Index(inputs)
    if known.is_unique:
        return known.get_indexer(outputs).astype(np.int64), False
    firsts = np.flatnonzero(~known.duplicated())
    # An output row that repeats an input row more often than the input does is a copy of the first.
    origins = np.append(firsts, -1)[pd.Index(inputs[firsts]).get_indexer(outputs)]
    paired, sources = pairs_in_order(outputs, inputs)
    origins[paired] = sources
    return origins, True


def find_link(before: Table, after: Table, names: Sequence[str] | None = None) -> Link:
    """The link that the tables alone show, through the named columns or all that both have.

    An output row that is no copy of an input row in those columns has no origin.
    """
    shared = [name for name in before.names if name in after] if names is None else names
    if before.rows == after.rows and all(same_values(before[n], after[n]) for n in shared):
        return Link.row_for_row(before)
    if not shared:
        return Link.from_origins(before, np.full(after.rows, -1))
    # Fractions last: they may differ in the last digits, and other columns often suffice.
    shared = sorted(shared, key=lambda name: before[name].type == "number")
    keys = [(before[name], after[name]) for name in shared]
    origins, ambiguous = find_origins(keys, before.rows, after.rows)
    gather = Gather(origins.copy(), before.rows)
    for old, new in keys:
        origins[differing(gather(old), new)] = -1
    return Link.from_origins(before, origins, ambiguous)
