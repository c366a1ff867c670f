"""C50 to C77: how the output's columns, rows and cells stand to the input's, and duplicates."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from unwrangle.inference.characteristics.change import Change, Family, sides, where
from unwrangle.inference.characteristics.profile import Cells, Codes, among, repeats, salted, summed

_TEXTS = ("text", "category", "list")


def _set_relations(within: Codes, without: Codes) -> tuple[list[bool], list[bool]]:
    """For each line, whether all of the first's values are in the second's, and the reverse."""
    first, second = salted(within), salted(without)
    return among(first, second).all(axis=1).tolist(), among(second, first).all(axis=1).tolist()


def _columns(change: Change) -> list[bool]:
    """As sets of values: a changed column against its old self, a new one against all."""
    old, new = change.before.grid, change.after.grid
    found: set[tuple[bool, bool]] = set()
    if change.changed:
        found.update(zip(*_set_relations(new[change.changed], old[change.changed]), strict=True))
    for place in change.added:
        held = among(old, new[place])
        near = old[held.any(axis=1)]
        lines = np.broadcast_to(new[place], (len(near), change.after.rows))
        related = set(zip(*_set_relations(lines, near), strict=True)) if len(near) else set()
        found |= (related - {(False, False)}) or {(False, False)}
    return [how in found for how in ((True, False), (False, True), (True, True), (False, False))]


def _rows(change: Change) -> list[bool]:
    """A row of fewer columns is a subset of the row that it copies, and one of more a superset."""
    lost = len(change.inputs[0].columns) > len(change.partners)
    gained = len(change.outputs[0].columns) > len(change.partners)
    copied = bool(change.copied_rows.any())
    other = not change.copied_rows.all() or (copied and lost and gained)
    return [copied and lost > gained, copied and gained > lost, copied and not (lost or gained),
            other]  # fmt: skip


def _inside(parts: Cells, wholes: Cells, aligned: bool) -> bool:
    """Whether the first cells are cut from those of the other column, and not all whole."""
    if not aligned:
        known = {whole for whole in wholes.texts if whole}
        pieces = [part for part in parts.texts[: len(wholes.texts)] if part and part not in known]
        return bool(pieces) and all(any(piece in whole for whole in known) for piece in pieces)
    shorter = False
    for part, whole in zip(parts.texts, wholes.texts, strict=True):
        if part and whole:
            if part not in whole:
                return False
            shorter = shorter or part != whole
    return shorter


def _cell_relations(change: Change) -> Iterator[str]:
    olds = change.before.columns
    for place in change.fresh:
        new = change.after.columns[place]
        sources = [olds[place]] if place < change.paired else olds
        known = change.before.grid[place] if place < change.paired else change.before.grid
        written = new.column.type in _TEXTS
        alike = known == new.codes if change.aligned else among(new.codes, known)
        if alike.all(axis=-1).any():
            yield "equal"
        elif any(
            (written or old.column.type in _TEXTS) and _inside(new, old, change.aligned)
            for old in sources
        ):
            yield "subset"
        elif written and any(_inside(old, new, change.aligned) for old in sources):
            yield "superset"
        else:
            yield "other"


def _cells(change: Change) -> list[bool]:
    """Cells are related as texts, column by column, going by the first twenty."""
    found = set(_cell_relations(change))
    return [how in found for how in ("subset", "superset", "equal", "other")]


def _duplicate_columns(change: Change) -> list[bool]:
    return sides(*(repeats(summed(side.grid.T)) for side in (change.before, change.after)))


def _duplicate_rows(change: Change) -> list[bool]:
    return sides(*(repeats(summed(side.grid)) for side in (change.before, change.after)))


def _duplicates_in_columns(change: Change) -> list[bool]:
    paired = change.paired
    new = repeats(change.after.grid)
    old = np.zeros_like(new)
    old[:paired] = repeats(change.before.grid[:paired])
    return sides(old, new)


def _duplicates_in_rows(change: Change) -> list[bool]:
    old, new = repeats(change.before.grid.T), repeats(change.after.grid.T)
    return sides(old, new) if change.aligned else sides(old.any(), new.any())


def _related(thing: str, part: str, whole: str) -> list[str]:
    how = (part, whole, "equals", "is otherwise related to")
    return [f"an output {thing} {way} an input {thing}" for way in how]


FAMILIES = (
    Family(50, _related("column", "is a subset of", "is a superset of"), _columns),
    Family(54, where("duplicate columns"), _duplicate_columns),
    Family(58, _related("row", "is a subset of", "is a superset of"), _rows),
    Family(62, where("duplicate rows"), _duplicate_rows),
    Family(66, _related("cell", "is a substring of", "contains"), _cells),
    Family(70, where("a column has duplicate cells"), _duplicates_in_columns),
    Family(74, where("a row has duplicate cells"), _duplicates_in_rows),
)
