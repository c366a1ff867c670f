"""A table as a few values for each column, and the search for patterns over those values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from unwrangle.core.table import Column, Table
from unwrangle.tables.equality import Mask, is_true, missing
from unwrangle.tables.lineage import take
from unwrangle.wording.counts import all_listed
from unwrangle.wording.phrases import constant_phrase

SAMPLE = 5000
"""Patterns are sought in this many rows of each outcome, and then counted in all rows."""
BINS = 10
MOST_COLUMNS = 200
_FEW_VALUES = 12
_ORDERED = ("integer", "number", "date", "datetime", "duration", "time")
_BEAM = 40
_SEARCH_CELLS = 20_000_000

Numbers = NDArray[np.float64]
Key = tuple[tuple[int, int], ...]
"""A pattern, as pairs of a dimension's place and the code of one of its values."""


@dataclass(frozen=True)
class Condition:
    """A column has one of some values (None is missing), or lies from `low` to below `high`."""

    column: str
    values: tuple[Any, ...] = ()
    low: Any = None
    high: Any = None

    def holds(self, table: Table) -> Mask:
        values = _decoded(table[self.column].values)
        if self.values:
            found = pc.is_in(values, value_set=pa.array(self.values, values.type))
        else:
            found = values.is_valid()
            for test, bound in ((pc.greater_equal, self.low), (pc.less, self.high)):
                if bound is not None:
                    found = pc.and_(found, test(values, pa.scalar(bound, values.type)))
        return is_true(found)

    def phrase(self) -> str:
        """What follows the column's name: `MQ or AA`, `from 10 to under 20`."""
        if self.values:
            return all_listed(["missing" if v is None else _shown(v) for v in self.values], "or")
        if self.high is None:
            return f"{_shown(self.low)} or above"
        if self.low is None:
            return f"below {_shown(self.high)}"
        return f"from {_shown(self.low)} to below {_shown(self.high)}"

    def __str__(self) -> str:
        return f"{self.column} {self.phrase()}"


def _shown(value: Any) -> str:
    is_plain = isinstance(value, str) and value.isalnum() and len(value) < 30
    return str(value) if is_plain else constant_phrase(value)


def _decoded(values: pa.Array) -> pa.Array:
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


class Dimension:
    """A column's values as codes. Numbers and dates with many values are cut into bins."""

    def __init__(self, column: Column) -> None:
        self.name = column.name
        values = _decoded(column.values)
        encoded = values.dictionary_encode(null_encoding="encode")
        self.is_binned = column.type in _ORDERED and len(encoded.dictionary) > _FEW_VALUES
        if self.is_binned:
            ranks = pc.rank(values, tiebreaker="min").to_numpy().astype(np.int64) - 1
            known = len(values) - values.null_count
            ordered = np.sort(ranks)
            cuts = np.setdiff1d(ordered[known * np.arange(1, BINS) // BINS], [0])
            self._values = values.sort().take(cuts)
            self.size = len(cuts) + 2
            self.codes = np.where(
                missing(values), self.size - 1, np.searchsorted(cuts, ranks, "right")
            )
        else:
            self._values, self.size = encoded.dictionary, len(encoded.dictionary)
            self.codes = encoded.indices.to_numpy().astype(np.int64)

    def condition(self, codes: Sequence[int]) -> Condition:
        """For a binned column, the codes are neighbours."""
        if not self.is_binned:
            return Condition(self.name, tuple(self._values[code].as_py() for code in codes))
        if self.size - 1 in codes:
            return Condition(self.name, (None,))
        edges = [None, *self._values.to_pylist(), None]
        return Condition(self.name, (), edges[min(codes)], edges[max(codes) + 1])


class Cube:
    def __init__(self, table: Table, outcome: Mask, columns: Sequence[str]) -> None:
        draw = np.random.default_rng(0)
        sides = [np.flatnonzero(outcome), np.flatnonzero(~outcome)]
        drawn = [s if len(s) <= SAMPLE else np.sort(draw.choice(s, SAMPLE, False)) for s in sides]
        rows = np.concatenate(drawn)
        self.outcome: Mask = outcome[rows]
        stands_for = [
            len(side) / max(1, len(part)) for side, part in zip(sides, drawn, strict=True)
        ]
        self.weights: Numbers = np.where(self.outcome, *stands_for)
        """How many rows of the table each sampled one stands for."""
        usable = [name for name in columns if table[name].type != "list"][:MOST_COLUMNS]
        self.dimensions = [Dimension(take(table[name], rows)) for name in usable]

    def matches(self, key: Key) -> Mask:
        mask = np.ones(len(self.outcome), bool)
        for place, code in key:
            mask &= self.dimensions[place].codes == code
        return mask

    def conditions(self, key: Key) -> tuple[Condition, ...]:
        return tuple(self.dimensions[place].condition([code]) for place, code in key)

    def search(
        self, amounts: Sequence[Numbers], score: Callable[..., Numbers], longest: int = 3
    ) -> Iterator[tuple[Key, float]]:
        """Patterns with their scores, shortest first. Only the best of each length are extended.

        `score` gets, for each of `amounts`, its sum over the rows of each pattern.
        """
        cells = max(1, len(self.outcome) * len(self.dimensions))
        width = min(_BEAM, max(3, _SEARCH_CELLS // cells // 10))
        beam: list[Key] = [()]
        for _ in range(longest):
            found: dict[Key, float] = {}
            for key in beam:
                found |= self._extensions(key, amounts, score)
            best = sorted(found, key=lambda key: (-found[key], key))
            yield from ((key, found[key]) for key in best)
            beam = best[:width]

    def _extensions(
        self, key: Key, amounts: Sequence[Numbers], score: Callable[..., Numbers]
    ) -> dict[Key, float]:
        rows = np.flatnonzero(self.matches(key))
        inside = [amount[rows] for amount in amounts]
        found = {}
        for place, dimension in enumerate(self.dimensions):
            if all(place != used for used, _ in key):
                codes = dimension.codes[rows]
                counts = np.bincount(codes, minlength=dimension.size)
                with np.errstate(all="ignore"):
                    scores = score(*(np.bincount(codes, a, dimension.size) for a in inside))
                # A condition that leaves out no row adds nothing.
                scores = np.where((counts > 0) & (counts < len(rows)), np.nan_to_num(scores), 0)
                for code in np.argsort(-scores, kind="stable")[:_BEAM]:
                    if scores[code] > 0:
                        found[tuple(sorted((*key, (place, int(code)))))] = float(scores[code])
        return found
