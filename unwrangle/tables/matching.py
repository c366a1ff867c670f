"""Lining up two versions of a table: which column is which, and which row, one to one.

Nothing is known of how they came about. For the input and output of one step, see `lineage`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from unwrangle.core.table import Column, Table
from unwrangle.tables.cells import alike, as_numbers, is_numeric, sample_rows
from unwrangle.tables.change import letters
from unwrangle.tables.equality import differing, same_values
from unwrangle.tables.keys import (
    Pairs,
    Rows,
    combined,
    dense,
    frequencies,
    pairs_in_order,
    value_codes,
)
from unwrangle.tables.lineage import take

Names = tuple[str, str]
_MOST_GUESSES = 900
_SAMPLE = 2_000
_DIGITS = 9


def spelling(name: str) -> str:
    """`unit.price`, `Unit Price` and `unit_price` are one name, and so are `X2020` and `2020`."""
    return re.sub(r"^x(?=\d)|^nan$|^none$", lambda m: "" if m[0] == "x" else "na", letters(name))


def jaccard(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(1, len(first | second))


def shared_names(first: Table, second: Table) -> float:
    """The share of all their column names that both tables have, in any spelling."""
    return jaccard(set(map(spelling, first.names)), set(map(spelling, second.names)))


class TableMatch:
    """With `whole`, the tables are meant to be the same, so columns left over pair in order."""

    def __init__(
        self,
        first: Table,
        second: Table,
        *,
        known: Sequence[Names] = (),
        whole: bool = False,
        rows: Pairs | None = None,
        tolerance: float | None = None,
    ) -> None:
        self.tables, self.tolerance = (first, second), tolerance
        self._alike: dict[Names, tuple[Column, Column]] = {}
        self._edits: dict[Names, Rows] = {}
        self.columns: list[Names] = list(known)
        self.keys: list[Names] = []
        """The key columns by which rows were paired, if any were needed."""
        for spell in (str, spelling):
            theirs = {spell(name): name for name in reversed(self.spare(1))}
            self._pair((n, theirs[spell(n)]) for n in self.spare(0) if spell(n) in theirs)
        named = len(self.columns)
        if rows is None:
            self._pair(self._by_values())
        self.rows: Pairs = rows or self._pair_rows()
        """The rows that are versions of each other, in the first table's order."""
        guessed, self.columns = self.columns[named:], self.columns[:named]
        self._pair(self._by_rows())
        self._pair(guessed)
        if whole:
            self._pair(self._in_order())
        self.columns.sort(key=lambda pair: first.names.index(pair[0]))

    def spare(self, side: int) -> list[str]:
        """One table's columns that have no partner."""
        taken = {pair[side] for pair in self.columns}
        return [name for name in self.tables[side].names if name not in taken]

    def lone(self, side: int) -> Rows:
        """One table's rows that have no partner."""
        return _rest(self.tables[side].rows, self.rows[side])

    @cached_property
    def lone_rows(self) -> int:
        return sum(table.rows - len(self.rows[0]) for table in self.tables)

    @cached_property
    def moved(self) -> Rows:
        """The pairs of rows that stand at another place among the paired ones."""
        return np.flatnonzero(self.rows[1] != np.sort(self.rows[1]))

    def edits(self, pair: Names) -> Rows:
        """The pairs of rows in which two columns differ."""
        if pair not in self._edits:
            self._edits[pair] = np.flatnonzero(differing(*self.paired(pair), self.tolerance))
        return self._edits[pair]

    @cached_property
    def edited(self) -> list[Names]:
        return [pair for pair in self.columns if len(self.edits(pair))]

    def paired(self, pair: Names, among: Rows | None = None) -> tuple[Column, Column]:
        """Two columns in one type, row beside row."""
        first, second = self._values(pair)
        if among is None and self._is_in_place:
            return first, second
        left, right = self.rows if among is None else (self.rows[0][among], self.rows[1][among])
        return take(first, left), take(second, right)

    @cached_property
    def _is_in_place(self) -> bool:
        return not self.lone_rows and np.array_equal(*self.rows)

    def _values(self, pair: Names) -> tuple[Column, Column]:
        if pair not in self._alike:
            self._alike[pair] = alike(self.tables[0][pair[0]], self.tables[1][pair[1]])
        return self._alike[pair]

    def _pair(self, pairs: Iterable[Names]) -> None:
        taken = [{pair[side] for pair in self.columns} for side in (0, 1)]
        for first, second in list(pairs):
            if first not in taken[0] and second not in taken[1]:
                self.columns.append((first, second))
                taken[0].add(first)
                taken[1].add(second)

    def _guesses(self) -> list[Names]:
        firsts, seconds = self.spare(0), self.spare(1)
        if len(firsts) * len(seconds) > _MOST_GUESSES:
            return list(zip(firsts, seconds, strict=False))
        return [(first, second) for first in firsts for second in seconds]

    def _by_values(self) -> list[Names]:
        shares = {}
        for pair in self._guesses():
            shares[pair] = _shared(*_codes(*self._values(pair)))
            del self._alike[pair]
        return _best(shares, 0.6)

    def _by_rows(self) -> list[Names]:
        if not len(self.rows[0]):
            return []
        among = sample_rows(len(self.rows[0]), _SAMPLE)
        shares = {}
        for pair in self._guesses():
            sides = (take(self.tables[s][pair[s]], self.rows[s][among]) for s in (0, 1))
            shares[pair] = 1 - float(differing(*alike(*sides), self.tolerance).mean())
        return _best(shares, 0.5)

    def _in_order(self) -> list[Names]:
        pairs: list[Names] = []
        for numeric in (True, False):
            firsts, seconds = (
                [n for n in self.spare(side) if is_numeric(self.tables[side][n]) == numeric]
                for side in (0, 1)
            )
            if len(firsts) == len(seconds):
                pairs += zip(firsts, seconds, strict=True)
        if len(self.spare(0)) == len(self.spare(1)):
            pairs += zip(self.spare(0), self.spare(1), strict=True)
        return pairs

    def _pair_rows(self) -> Pairs:
        first, second = self.tables
        in_place = (np.arange(first.rows), np.arange(first.rows))
        same: list[Names] = []
        if first.rows == second.rows:
            same = [
                pair for pair in self.columns if same_values(*self._values(pair), self.tolerance)
            ]
            if len(same) == len(self.columns) or first.rows == 1:
                return in_place
            rising = [pair for pair in same[:1] if _rises(first[pair[0]])]
            if keys := rising or self._key_among(same, {}):
                self.keys = keys
                return in_place
        if not self.columns:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        coded = {pair: _codes(*self._values(pair)) for pair in self.columns}
        rows = pairs_in_order(*self._combined(coded.values()))
        if len(rows[0]) == min(first.rows, second.rows):
            return rows
        found = {pair: _found(*both) for pair, both in coded.items()}

        def merit(pair: Names) -> tuple[bool, float]:
            return first[pair[0]].type == "number" and found[pair] < 1, -round(found[pair], 1)

        steady = sorted((pair for pair in coded if found[pair] >= 0.5), key=merit)
        if keys := self._key_among(steady, coded):
            self.keys = keys
            return _with_more(rows, self._combined(coded[pair] for pair in keys))
        if any(coded[pair][0].any() for pair in same) and 2 * len(same) >= len(coded):
            self.keys = same
            return in_place
        # No columns tell the rows apart, so rows pair that differ in the least steady ones alone.
        for kept in range(min(len(steady), len(coded) - 1), (len(coded) - 1) // 2, -1)[:3]:
            self.keys = steady[:kept]
            rows = _with_more(rows, self._combined(coded[pair] for pair in self.keys))
        return in_place if first.rows == second.rows and not len(rows[0]) else rows

    def _combined(self, columns: Iterable[Pairs]) -> Pairs:
        return dense(*combined(columns, self.tables[0].rows, self.tables[1].rows))

    def _key_among(self, pairs: Sequence[Names], coded: dict[Names, Pairs]) -> list[Names]:
        """The first few of these columns, if they tell apart the rows of both tables."""
        both: list[Pairs] = []
        for number, pair in enumerate(pairs, 1):
            both = [self._combined([*both, coded.get(pair) or _codes(*self._values(pair))])]
            if all(np.bincount(side).max(initial=0) <= 1 for side in both[0]):
                return list(pairs[:number])
        return []


def _codes(first: Column, second: Column) -> Pairs:
    """The codes of two `alike` columns, in which rounding errors make no other value."""
    return value_codes(_rounded(first.values), _rounded(second.values))


def _rounded(values: pa.Array) -> pa.Array:
    if not pa.types.is_floating(values.type):
        return values
    fraction, exponent = np.frexp(values.to_numpy(zero_copy_only=False))
    return pa.array(np.ldexp(fraction.round(_DIGITS), exponent) + 0.0, from_pandas=True)


def _rises(column: Column) -> bool:
    """The quickest proof that a column tells rows apart, which holds for most ids."""
    return is_numeric(column) and bool((np.diff(as_numbers(column)) > 0).all())


def _best(shares: dict[Names, float], least: float) -> list[Names]:
    return sorted((pair for pair in shares if shares[pair] >= least), key=lambda p: -shares[p])


def _found(first: Rows, second: Rows) -> float:
    """The share of the shorter column's cells that have an equal in the other."""
    shorter = max(1, min(len(first), len(second)))
    return float(np.minimum(*frequencies(first, second)).sum()) / shorter


def _shared(first: Rows, second: Rows) -> float:
    """As `_found`, but a few values that a much more varied column happens to have count less."""
    varied = sorted(np.count_nonzero(tally) for tally in frequencies(first, second))
    sizes = sorted((len(first), len(second)))
    expected = max(1.0, varied[1] * sizes[0] / max(1, sizes[1]))
    return _found(first, second) * min(1.0, 2 * varied[0] / expected)


def _rest(size: int, rows: Rows) -> Rows:
    left = np.ones(size, bool)
    left[rows] = False
    return np.flatnonzero(left)


def _with_more(rows: Pairs, keys: Pairs) -> Pairs:
    left, right = _rest(len(keys[0]), rows[0]), _rest(len(keys[1]), rows[1])
    more = pairs_in_order(keys[0][left], keys[1][right])
    first = np.concatenate([rows[0], left[more[0]]])
    order = np.argsort(first, kind="stable")
    return first[order], np.concatenate([rows[1], right[more[1]]])[order]
