"""The way of some rows through a script, as terminal text or JSON."""

from __future__ import annotations

from collections.abc import Sequence

from unwrangle.inference.follow.journey import Hop, Journey, SomeRows
from unwrangle.report.json import SCHEMA, dump, plain_data
from unwrangle.report.terminal import Page, Style

_MARKS: dict[str, tuple[str, Style]] = {
    "found": ("●", "cyan"),
    "removed": ("✗", "red"),
    "multiplied": ("×", "yellow"),
    "unknown": ("?", "red"),
    "kept": ("·", "dim"),
    "unused": ("·", "dim"),
    "read": ("·", "dim"),
    "saved": ("·", "dim"),
}
_AMBIGUOUS = "Other rows are just like these, so which of them went where is a guess"


def journey_to_json(journey: Journey) -> str:
    return dump({"schema": SCHEMA, **plain_data(journey)})


def journey_to_text(journey: Journey, *, width: int = 80, colour: bool = False) -> str:
    page = Page(width, colour)
    wanted = " and ".join(f"{name} = {value}" for name, value in journey.where.items())
    for title, hops in (("came from", journey.backward), ("went", journey.forward)):
        if hops:
            page.gap()
            page.heading(f"Where {wanted} {title}", journey.script)
            places = [_place(hop, journey.script) for hop in hops]
            for place, hop in zip(places, hops, strict=True):
                margin = max(map(len, places)) + 2
                _hop(page, hop, place.rjust(margin), is_forward=hops is journey.forward)
    page.gap()
    for note in journey.notes:
        page.item([("· ", "dim")], note, "dim")
    if error := journey.error:
        where = f" at {error.place}" if error.place else ""
        page.item([("✗ ", "red")], f"The script failed{where}: {error.message.strip()}", "red")
    return str(page)


def _place(hop: Hop, script: str) -> str:
    place = hop.place
    if place.file != script:
        return f"{place.file.rpartition('/')[2][-16:]}:{place.line}"
    return str(place.line) if place.cell is None else f"[{place.cell}] {place.line}"


def _hop(page: Page, hop: Hop, place: str, *, is_forward: bool) -> None:
    mark, style = _MARKS.get(hop.fate, ("→" if is_forward else "←", "green"))
    is_quiet, indent = style == "dim", " " * (len(place) + 3)
    shown = hop.after or next(iter(hop.before), None)
    lead: list[tuple[str, Style]] = [(f"{place} ", "dim"), (f"{mark} ", style)]
    page.item(
        lead, hop.sentence, "dim" if is_quiet else "", right=_position(shown) if shown else ""
    )
    if hop.fate != "kept":
        page.item([(indent, "")], hop.account, style)
    if hop.ambiguous:
        page.item([(indent, ""), ("! ", "yellow")], _AMBIGUOUS, "yellow")
    if is_forward and hop.fate == "changed" and hop.after and len(hop.before) == 1:
        _edits(page, hop, hop.before[0], hop.after, indent)
    elif is_forward and not is_quiet:
        _rows(page, hop.before[0] if hop.fate == "removed" or not hop.after else hop.after, indent)
    elif hop.after and not is_forward:
        _rows(page, hop.after, indent)


def _position(rows: SomeRows) -> str:
    more = ", …" * (rows.count > 3)
    numbers = f"row{'s' * (rows.count > 1)} {', '.join(map(str, rows.rows[:3]))}{more}"
    return f"{rows.name} {numbers}" if rows.name else numbers


def _rows(page: Page, rows: SomeRows, indent: str) -> None:
    if rows.values:
        page.table(list(rows.values[0]), [list(row.values()) for row in rows.values], len(indent))
    if rows.values and (more := rows.count - len(rows.values)):
        page.item([(indent, "")], f"and {more:,} more", "dim")


def _edits(page: Page, hop: Hop, before: SomeRows, after: SomeRows, indent: str) -> None:
    """Each changed cell with its old value, where the rows stayed in their places."""
    if before.rows != after.rows:
        _rows(page, after, indent)
        return
    names = [name for name in hop.changed if name in after.values[0]]
    cells: list[Sequence[str | None]] = [
        [_edit(old[name], new[name]) if name in old else new[name] for name in names]
        for old, new in zip(before.values, after.values, strict=True)
    ]
    page.table(names, cells, len(indent))


def _edit(old: str | None, new: str | None) -> str | None:
    return new if old == new else " → ".join("NA" if cell is None else cell for cell in (old, new))
