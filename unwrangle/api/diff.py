"""`diff`: explain the change between two tables, with no code at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from unwrangle.api.running import PathLike
from unwrangle.emit.frames import to_table
from unwrangle.inference.infer import infer_change
from unwrangle.privacy import Privacy
from unwrangle.tables.cell_diff import CellDiff, Changes, Diff
from unwrangle.tables.files import file_difference
from unwrangle.tables.numbers import check_tolerance
from unwrangle.tables.reading import Cells, frame_cells, read_cells
from unwrangle.wording.counts import count

_RESHAPES = (
    "combine_rows_summarize",
    "transform_tables_fold",
    "transform_tables_unfold",
    "transform_tables_transpose",
)


def diff(
    before: PathLike | pd.DataFrame,
    after: PathLike | pd.DataFrame,
    *,
    tolerance: float | None = None,
) -> Diff:
    """Say what made one table into the other, and which cells changed.

    Each is a data frame, or a file to read. Cells are compared exactly, unless numbers may differ
    by `tolerance`: a share of their size, or below 1 an amount.
    """
    check_tolerance(tolerance)
    with ThreadPoolExecutor(2) as pool:
        (old_name, old), (new_name, new) = pool.map(_named, (before, after), ("before", "after"))
    cells = CellDiff(old, new, tolerance)
    tables = cells.tables(to_table)
    explanation = infer_change({old_name: tables[0]}, {new_name: tables[1]})
    step, changes = explanation.steps[0], cells.changes()
    notes = (*explanation.notes, *_tolerated(changes, tolerance))
    if not step.changed and changes == Changes() and old.is_text and new.is_text:
        notes += tuple(_around_the_cells(Path(old_name), Path(new_name)))
    is_reshaped = step.type in _RESHAPES and 2 * len(cells.match.rows[0]) <= tables[0].rows
    has_cells = cells.match.columns and not is_reshaped
    found = Diff(**{**vars(explanation), "notes": notes}, changes=changes if has_cells else None)
    return Privacy().redact(found)


def _named(table: PathLike | pd.DataFrame, name: str) -> tuple[str, Cells]:
    if isinstance(table, str | os.PathLike):
        return os.fspath(table), read_cells(Path(table))
    return name, frame_cells(table)


def _tolerated(changes: Changes, tolerance: float | None) -> Iterator[str]:
    if changes.tolerated:
        cells = count(changes.tolerated, "cell")
        yield f"Within the tolerance of {tolerance:g}, and left out: {cells}."


def _around_the_cells(before: Path, after: Path) -> Iterator[str]:
    """Such as a title, an empty row, the separator or the quotes."""
    if before.suffix == after.suffix and (found := file_difference(before, after)):
        yield f"No cell changed, but the files are written otherwise: {found.message}."
