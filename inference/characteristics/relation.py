"""C50 to C77: how the output's columns, rows and cells stand to the input's, and duplicates."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from unwrangle.inference.characteristics.coded import CodedTables, Family, sides, where
from unwrangle.inference.characteristics.profile import (
    CodedColumn,
    Codes,
    among,
    repeats,
    salted,
    summed,
)

_TEXTS = ("text", "category", "list")


def _set_relations(within: Codes, without: Codes) -> tuple[list[bool], list[bool]]:
    """For each line, whether all of the first's values are in the second's, and the reverse."""
    first, second = salted(within), salted(without)
    return among(first, second).all(axis=1).tolist(), among(second, first).all(axis=1).tolist()


def _columns(tables: CodedTables) -> list[bool]:
    """As sets of values: a changed column against its old self, a new one against all."""
    old, new = tables.before.grid, tables.after.grid
    found: set[tuple[bool, bool]] = set()
    if tables.changed:
        found.update(zip(*_set_relations(new[tables.changed], old[tables.changed]), strict=True))
    for place in tables.added:
        held = among(old, new[place])
        near = old[held.any(axis=1)]
        lines = np.broadcast_to(new[place], (len(near), tables.after.rows))
        related = set(zip(*_set_relations(lines, near), strict=True)) if len(near) else set()
        found |= (related - {(False, False)}) or {(False, False)}
    return [how in found for how in ((True, False), (False, True), (True, True), (False, False))]


def _rows(tables: CodedTables) -> list[bool]:
    """A row of fewer columns is a subset of the row that it copies, and one of more a superset."""
    lost = len(tables.inputs[0].columns) > len(tables.partners)
    gained = len(tables.outputs[0].columns) > len(tables.partners)
    copied = bool(tables.copied_rows.any())
    other = not tables.copied_rows.all() or (copied and lost and gained)
    return [copied and lost > gained, copied and gained > lost, copied and not (lost or gained),
            other]  # fmt: skip


def _inside(parts: CodedColumn, wholes: CodedColumn, aligned: bool) -> bool:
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


def _cell_relations(tables: CodedTables) -> Iterator[str]:
    olds = tables.before.columns
    for place in tables.fresh:
        new = tables.after.columns[place]
        sources = [olds[place]] if place < tables.paired else olds
        known = tables.before.grid[place] if place < tables.paired else tables.before.grid
        written = new.column.type in _TEXTS
        alike = known == new.codes if tables.aligned else among(new.codes, known)
        if alike.all(axis=-1).any():
            yield "equal"
        elif any(
            (written or old.column.type in _TEXTS) and _inside(new, old, tables.aligned)
            for old in sources
        ):
            yield "subset"
        elif written and any(_inside(old, new, tables.aligned) for old in sources):
            yield "superset"
        else:
            yield "other"


def _cells(tables: CodedTables) -> list[bool]:
    """Cells are related as texts, column by column, going by the first twenty."""
    found = set(_cell_relations(tables))
    return [how in found for how in ("subset", "superset", "equal", "other")]


def _duplicate_columns(tables: CodedTables) -> list[bool]:
    return sides(*(repeats(summed(side.grid.T)) for side in (tables.before, tables.after)))


def _duplicate_rows(tables: CodedTables) -> list[bool]:
    return sides(*(repeats(summed(side.grid)) for side in (tables.before, tables.after)))


def _duplicates_in_columns(tables: CodedTables) -> list[bool]:
    paired = tables.paired
    new = repeats(tables.after.grid)
    old = np.zeros_like(new)
    old[:paired] = repeats(tables.before.grid[:paired])
    return sides(old, new)


def _duplicates_in_rows(tables: CodedTables) -> list[bool]:
    old, new = repeats(tables.before.grid.T), repeats(tables.after.grid.T)
    return sides(old, new) if tables.aligned else sides(old.any(), new.any())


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
