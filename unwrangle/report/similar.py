"""The idioms that are nearest to a piece of code, as terminal text."""

from __future__ import annotations

from unwrangle.inference.ranking.similar import Preview, Similar
from unwrangle.report.terminal import Page
from unwrangle.wording.counts import count


def similar_to_text(similar: Similar, *, width: int = 80, colour: bool = False) -> str:
    page = Page(width, colour)
    if not similar.familiar:
        page.item([("? ", "yellow")], "No idiom uses this function, so these are guesses.")
    for number, match in enumerate(similar.matches):
        page.gap()
        page.item([], f"{match.dialect} ({match.type})", "dim")
        for line in match.code.splitlines():
            page.item([("  ", "")], line, "bold")
        if number == 0:
            _tables(page, "Before", match.before)
            _tables(page, "After", match.after)
    return str(page)


def _tables(page: Page, title: str, tables: tuple[Preview, ...]) -> None:
    for table in tables:
        page.gap()
        name = f" {table.name}" if table.name else ""
        page.item([("    ", "")], f"{title}{name} ({count(table.rows, 'row')})", "cyan")
        page.table(table.columns, table.values, 4)
