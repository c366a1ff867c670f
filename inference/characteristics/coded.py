"""A sample of a step's tables as hashes, from which the ranking's features are computed.

It only has to be quick and the same as in training. `tables.change` says exactly what changed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unwrangle.core.event import Scalar
from unwrangle.core.table import Table
from unwrangle.inference.characteristics.profile import (
    MISSING,
    CodedColumn,
    Codes,
    Mask,
    among,
    code_of,
    grid,
    summed,
)

SAMPLE_COLUMNS = 12
"""Of each kind: those that stay as they are, change, come and go."""


class CodedTable:
    """The main input or the first output, or a sample of it."""

    def __init__(self, table: Table, columns: list[CodedColumn], limit: int | None) -> None:
        self.table = table
        self.columns = columns
        """The paired columns come first, in the same order on both sides."""
        self.rows = table.rows if limit is None else min(table.rows, limit)

    @cached_property
    def grid(self) -> Codes:
        return grid(self.columns, self.rows)

    @cached_property
    def nulls(self) -> Mask:
        nulls: Mask = self.grid == MISSING
        return nulls


class CodedTables:
    """Columns pair by name, and a renamed one by its position and its values.

    With a `limit`, only the first rows and some of the columns are read. The numbers of rows,
    columns and missing values are still those of the whole tables.
    """

    def __init__(
        self,
        inputs: Sequence[Table],
        outputs: Sequence[Table],
        values: Sequence[Scalar],
        limit: int | None,
    ) -> None:
        self.inputs, self.outputs, self.values, self.limit = inputs, outputs, values, limit

    @cached_property
    def partners(self) -> dict[str, str]:
        """For each output column that continues an input column, the name of that one."""
        before, after = self.inputs[0], self.outputs[0]
        partners = {name: name for name in after.names if name in before}
        if len(before.columns) == len(after.columns) and before.rows == after.rows:
            for old, new in zip(before.columns, after.columns, strict=True):
                if old.name not in after and new.name not in before:
                    first, second = CodedColumn(old, self.limit), CodedColumn(new, self.limit)
                    if old.values is new.values or first.values.equals(second.values):
                        partners[new.name] = old.name
        return partners

    @cached_property
    def _sides(self) -> tuple[CodedTable, CodedTable, int]:
        before, after, limit = self.inputs[0], self.outputs[0], self.limit
        most = None if limit is None else SAMPLE_COLUMNS
        pairs = [(before[old], after[new]) for new, old in self.partners.items()]
        kept = [old for old, new in pairs if old.values is new.values][:most]
        untouched = [CodedColumn(column, limit) for column in kept]
        touched = [pair for pair in pairs if pair[0].values is not pair[1].values][:most]
        continued = set(self.partners.values())
        gone = [column for column in before.columns if column.name not in continued][:most]
        come = [column for column in after.columns if column.name not in self.partners][:most]
        olds = [CodedColumn(column, limit) for column in (*(old for old, _ in touched), *gone)]
        news = [CodedColumn(column, limit) for column in (*(new for _, new in touched), *come)]
        paired = len(untouched) + len(touched)
        return (
            CodedTable(before, untouched + olds, limit),
            CodedTable(after, untouched + news, limit),
            paired,
        )

    @property
    def before(self) -> CodedTable:
        return self._sides[0]

    @property
    def after(self) -> CodedTable:
        return self._sides[1]

    @property
    def paired(self) -> int:
        """How many of each side's leading columns are pairs."""
        return self._sides[2]

    @cached_property
    def aligned(self) -> bool:
        """The tables are equally long, so cells can be compared by position."""
        return self.inputs[0].rows == self.outputs[0].rows

    @cached_property
    def changed(self) -> list[int]:
        """The pairs whose cells are not the same."""
        pairs = zip(self.before.columns[: self.paired], self.after.columns, strict=False)
        return [
            place
            for place, (old, new) in enumerate(pairs)
            if old is not new and not (self.aligned and (old.codes == new.codes).all())
        ]

    @cached_property
    def added(self) -> list[int]:
        return list(range(self.paired, len(self.after.columns)))

    @cached_property
    def fresh(self) -> list[int]:
        """The output columns worth comparing by content: the new and the changed ones."""
        return self.added + self.changed

    @cached_property
    def row_codes(self) -> tuple[Codes, Codes]:
        """A code for each input row and each output row, from the paired columns."""
        return summed(self.before.grid[: self.paired]), summed(self.after.grid[: self.paired])

    @cached_property
    def copied_rows(self) -> Mask:
        """The output rows that are in the input, as far as the paired columns go."""
        return among(self.row_codes[1], self.row_codes[0]) & bool(self.paired)

    @cached_property
    def kept_rows(self) -> Mask:
        """The input rows that are in the output, as far as the paired columns go."""
        return among(self.row_codes[0], self.row_codes[1]) & bool(self.paired)

    @cached_property
    def named_cells(self) -> Mask:
        """The output cells that hold one of `values`."""
        if not self.values:
            return np.zeros((len(self.after.columns), self.after.rows), bool)
        return among(self.after.grid, np.array([code_of(v) for v in self.values], np.uint64))


class Family(NamedTuple):
    """Characteristics with consecutive numbers that are found together."""

    first: int
    sentences: Sequence[str]
    find: Callable[[CodedTables], Sequence[object]]
    """Whether each holds."""
    needs_both: bool = True
    """None of them holds unless there is an input and an output."""


def where(what: str) -> list[str]:
    return [
        f"{what} in the input only",
        f"{what} in the output only",
        f"{what} in neither the input nor the output",
        f"{what} in both the input and the output",
    ]


def sides(before: object, after: object) -> list[bool]:
    """Whether something is in the input only, the output only, neither or both.

    Given arrays, each answer says whether that is so at some position.
    """
    states = np.asarray(before, np.uint8) + 2 * np.asarray(after, np.uint8)
    counts = np.bincount(states.ravel(), minlength=4).tolist()
    return [counts[state] > 0 for state in (1, 2, 0, 3)]
