"""The plain differences between two tables, each worked out when it is first asked for."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from unwrangle.core.table import Column, Table
from unwrangle.tables.equality import Mask, differing, in_one_type, plain, same_values
from unwrangle.tables.keys import Rows
from unwrangle.tables.lineage import Link, find_link, take, take_rows
from unwrangle.wording.counts import count
from unwrangle.wording.words import Wording

_SAMPLE_ROWS = 300


def distinct_values(column: Column) -> int:
    return int(pc.count_distinct(plain(column.values), mode="all").as_py())


def share_found(column: Column, among: Column) -> float:
    """The share of a column's values that the other column has too."""
    pair = in_one_type(column.values, among.values)
    if pair is None or not len(pair[0]):
        return float(pair is not None)
    own, others = pair
    if len(own) < len(others) // 4:  # the set that is hashed had better be the small one
        others = others.filter(pc.is_in(others, value_set=own))
    return float(pc.mean(pc.is_in(own, value_set=others)).as_py())


def letters(name: str) -> str:
    """What is left of a name without its case and punctuation."""
    return "".join(filter(str.isalnum, name)).lower()


def _is_anchor(old: Column, new: Column) -> bool:
    """A column that would not have stayed the same if rows had come and gone."""
    if not same_values(old, new):
        return False
    return len(old.values[:_SAMPLE_ROWS].unique()) > 1 or distinct_values(old) > 1


def _is_edited_in_place(before: Table, after: Table, shared: list[str]) -> bool:
    """A quick look, which spares matching the rows of a table that was plainly not just sorted."""
    edited = [name for name in shared if not same_values(before[name], after[name])]
    if not edited or not any(_is_anchor(before[name], after[name]) for name in shared):
        return False
    for name in edited[:3]:
        if (pair := in_one_type(before[name].values, after[name].values)) is None:
            return True
        old, new = (
            pc.sum(pc.is_in(side, value_set=pair[1][:_SAMPLE_ROWS])).as_py() for side in pair
        )
        if old != new:
            return True
    return False


def _link_by_key(before: Table, after: Table, shared: list[str]) -> Link | None:
    """Through the columns that tell the rows apart, where others were edited."""
    found = {name: share_found(after[name], before[name]) for name in shared}
    for name in sorted(shared, key=lambda name: before[name].type == "number"):
        overlap = found[name] * after.rows / max(1, min(before.rows, after.rows))
        is_enough = overlap > (0.5 if before[name].type != "number" else 0.8)
        if is_enough and all(distinct_values(t[name]) == t.rows for t in (before, after)):
            return find_link(before, after, [name])
    if intact := [name for name in shared if found[name] == 1]:
        link = find_link(before, after, intact)
        if not link.ambiguous and (link.origins >= 0).all():
            return link
    return None


class Change:
    def __init__(self, before: Table, after: Table, link: Link | None = None) -> None:
        self.before, self.after = before, after
        self._known_link = link
        self._old: dict[str, Column] = {}
        self._edits: dict[str, Mask] = {}

    @cached_property
    def shared(self) -> list[str]:
        return [name for name in self.before.names if name in self.after]

    @cached_property
    def new_names(self) -> list[str]:
        return [name for name in self.after.names if name not in self.before]

    @cached_property
    def lost_names(self) -> list[str]:
        return [name for name in self.before.names if name not in self.after]

    @property
    def is_rearranged(self) -> bool:
        return [name for name in self.after.names if name in self.before] != self.shared

    @cached_property
    def is_none(self) -> bool:
        before, after = self.before, self.after
        return (before.names, before.rows) == (after.names, after.rows) and all(
            old.type == new.type and same_values(old, new)
            for old, new in zip(before.columns, after.columns, strict=True)
        )

    @cached_property
    def link(self) -> Link | None:
        """Which row became which, if the output's rows are versions of the input's."""
        return self._known_link or self._find_link()

    def _find_link(self) -> Link | None:
        before, after = self.before, self._under_old_names()
        shared = [name for name in before.names if name in after]
        same_size = before.rows == after.rows
        if not shared:
            return Link.row_for_row(before) if same_size else None
        if same_size and _is_edited_in_place(before, after, shared):
            return Link.row_for_row(before)
        copies = find_link(before, after)
        if copies.in_place or (copies.origins >= 0).all():
            return copies
        if same_size and any(_is_anchor(before[name], after[name]) for name in shared):
            return Link.row_for_row(before)
        if keyed := _link_by_key(before, after, shared):
            return keyed
        inputs, outputs = copies.pairs
        mostly_copied = 2 * len(copies.lost) <= before.rows
        if same_size and (not mostly_copied or np.array_equal(inputs, outputs)):
            return Link.row_for_row(before)
        return copies if mostly_copied else None

    def _under_old_names(self) -> Table:
        """The output, with the columns that seem to have been renamed called as they were."""
        before, after = self.before, self.after
        if not self.new_names or not self.lost_names:
            return after
        lost = {letters(name): name for name in self.lost_names}
        old = {name: lost.pop(letters(name)) for name in self.new_names if letters(name) in lost}
        if len(before.names) == len(after.names) and not (self.shared or old):
            pairs = zip(before.columns[:100], after.columns, strict=False)
            old = {new.name: was.name for was, new in pairs if share_found(new, was) == 1}
        columns = (
            replace(column, name=old.get(column.name, column.name)) for column in after.columns
        )
        return replace(after, columns=tuple(columns))

    @property
    def in_place(self) -> bool:
        same_size = self.before.rows == self.after.rows
        return same_size and self.link is not None and self.link.in_place

    @cached_property
    def origins(self) -> Rows | None:
        """The input row of each output row, where each has one."""
        if self.link is None or (self.link.origins < 0).any():
            return None
        return self.link.origins

    @cached_property
    def new_rows(self) -> Rows:
        """The output rows that no input row became."""
        if self.link is None or self.link.in_place:
            return np.zeros(0, np.int64)
        return np.flatnonzero(self.link.origins < 0)

    def without_new_rows(self) -> Change:
        if self.link is None or not len(self.new_rows):
            return self
        rows = np.flatnonzero(self.link.origins >= 0)
        link = Link.from_origins(self.before, self.link.origins[rows], self.link.ambiguous)
        return Change(self.before, take_rows(self.after, rows), link)

    def old(self, name: str) -> Column:
        """An input column, with its values in the places of the output's rows."""
        if self.link is None or self.link.in_place:
            return self.before[name]
        if name not in self._old:
            self._old[name] = take(self.before[name], self.link.origins)
        return self._old[name]

    def edits(self, name: str) -> Mask:
        """The output rows, new ones aside, in which a column of both tables has another value."""
        if name not in self._edits:
            edits = np.zeros(self.after.rows, bool)
            if self.link is not None:
                edits = differing(self.old(name), self.after[name])
                if not self.link.in_place:
                    edits = edits & (self.link.origins >= 0)
            self._edits[name] = edits
        return self._edits[name]

    @cached_property
    def edited(self) -> list[str]:
        return [name for name in self.shared if self.edits(name).any()]

    @cached_property
    def retyped(self) -> list[str]:
        before, after = self.before, self.after
        return [name for name in self.shared if before[name].type != after[name].type]

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The columns that went, and the new ones that hold just the same values."""
        if self.link is None or not self.new_names or not self.lost_names:
            return {}
        if len(self.new_rows):
            return self.without_new_rows().renamed
        alike: dict[str, list[str]] = {}
        for name in self.new_names:
            alike.setdefault(_beginning(self.after[name]), []).append(name)
        renamed = {}
        for name in self.lost_names:
            old = self.old(name)
            names = alike.get(_beginning(old), [])
            new = next((n for n in names if same_values(old, self.after[n])), None)
            if new is not None:
                names.remove(new)
                renamed[name] = new
        return renamed

    @cached_property
    def added(self) -> list[str]:
        taken = set(self.renamed.values())
        return [name for name in self.new_names if name not in taken]

    @cached_property
    def removed(self) -> list[str]:
        return [name for name in self.lost_names if name not in self.renamed]

    def differences(self, words: Wording) -> list[str]:
        """What differs, with no claim about how it came to."""
        before, after = self.before, self.after
        found = []
        if before.rows != after.rows:
            found.append(f"{count(before.rows, 'row')} became {after.rows:,}")
        if self.new_names:
            found.append(f"new: {words.names(self.new_names)}")
        if self.lost_names:
            found.append(f"gone: {words.names(self.lost_names)}")
        if before.rows == after.rows:
            other = [name for name in self.shared if not same_values(before[name], after[name])]
            if other:
                found.append(f"other values in {words.names(other)}")
        return found


def _beginning(column: Column) -> str:
    return repr(plain(column.values[:4]).to_pylist())
