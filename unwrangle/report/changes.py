"""What `diff` found, as terminal text."""

from __future__ import annotations

import json
import os

from unwrangle.report.terminal import Page
from unwrangle.report.text import change_to_text
from unwrangle.tables.cell_diff import ChangedCell, Changes, Diff, LoneRow
from unwrangle.wording.counts import count

_CELLS, _ROWS = 10, 5
_WIDEST, _CONTEXT = 60, 20


def diff_to_text(diff: Diff, *, width: int = 80, colour: bool = False) -> str:
    page, changes = Page(width, colour), diff.changes or Changes()
    _cells(page, "changed", changes.cells, changes.first_cells[:_CELLS])
    _rows(page, "removed", changes.removed, changes.first_removed[:_ROWS])
    _rows(page, "added", changes.added, changes.first_added[:_ROWS])
    _cells(
        page, "written otherwise, with the same value", changes.respelt, changes.first_respelt[:3]
    )
    for note in diff.notes:
        page.gap()
        page.item([], note, "dim")
    return change_to_text(diff, width=width, colour=colour) + (f"\n{page}" if page.lines else "")


def _title(page: Page, thing: str, what: str, total: int, shown: int) -> None:
    page.gap()
    page.item([], f"{count(total, thing)} {what}" + f" (the first {shown})" * (total > shown))


def _cells(page: Page, what: str, total: int, cells: tuple[ChangedCell, ...]) -> None:
    if total:
        _title(page, "cell", what, total, len(cells))
    for cell in cells:
        rows = " → ".join(map(str, dict.fromkeys(cell.rows)))
        key = ", ".join(f"{name} {_shown(value, 0)}" for name, value in cell.key.items())
        start = len(os.path.commonprefix([cell.old or "", cell.new or ""]))
        values = f"{_shown(cell.old, start)} → {_shown(cell.new, start)}"
        where = f"row {rows} ({key})" if key else f"row {rows}"
        page.item([("  ", "")], f"{where}, {cell.column}: {values}")


def _shown(text: str | None, start: int) -> str:
    """A long text is cut around `start`. Quotes show what the eye would miss."""
    if text is None:
        return "missing"
    if len(text) > _WIDEST:
        start = max(0, start - _CONTEXT)
        end = start + _WIDEST
        text = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    if not text.isprintable():
        return json.dumps(text)
    return f'"{text}"' if " " in text or text in ("", "missing") else text


def _rows(page: Page, what: str, total: int, rows: tuple[LoneRow, ...]) -> None:
    if total:
        _title(page, "row", what, total, len(rows))
        cells = [(str(row.row), *row.cells.values()) for row in rows]
        page.table(("row", *rows[0].cells), cells, 2)
