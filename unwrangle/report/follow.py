"""The way of some rows through a script, as terminal text or JSON."""

from __future__ import annotations

from collections.abc import Sequence

from unwrangle.inference.follow.journey import Hop, Journey, SomeRows
from unwrangle.report.json import SCHEMA, dump, plain_data
from unwrangle.report.terminal import Page, Style
from unwrangle.report.wording import failed, row_numbers

_MARKS: dict[str, tuple[str, Style]] = {
    "found": ("●", "cyan"),
    "removed": ("✗", "red"),
    "multiplied": ("×", "yellow"),
    "unknown": ("?", "red"),
    "kept": ("·", "dim"),
    "unused": ("·", "dim"),
    "passed_over": ("·", "dim"),
    "left_out": ("·", "dim"),
    "read": ("·", "dim"),
    "saved": ("·", "dim"),
}
_DECISIVE = {
    **{fate: fate for fate in ("removed", "changed", "multiplied", "summarised", "reshaped")},
    "unknown": "lost from sight",
    "left_out": "left out of a side table",
    "passed_over": "passed over by a side branch",
}
_MOST_EDITS = 12
_AMBIGUOUS = "Some rows here are just alike, so which of them went where is a guess"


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
    if journey.forward:
        page.item([], _in_short(journey.forward, journey.script))
    for note in journey.notes:
        page.item([("· ", "dim")], note, "dim")
    if error := journey.error:
        page.item([("✗ ", "red")], f"{failed(error)}: {error.message.strip()}", "red")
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
    edits = _edits(hop) if hop.fate == "changed" else []
    if hop.fate != "kept" and not (edits and shown and shown.count == 1):
        page.item([(indent, "")], hop.account, style)
    if hop.ambiguous:
        page.item([(indent, ""), ("! ", "yellow")], _AMBIGUOUS, "yellow")
    if edits:
        for line in edits:
            page.item([(indent, "")], line)
    elif is_forward and not is_quiet:
        _rows(page, hop.before[0] if hop.fate == "removed" or not hop.after else hop.after, indent)
    elif hop.after and not is_forward:
        _rows(page, hop.after, indent)


def _position(rows: SomeRows) -> str:
    numbers = row_numbers(rows.rows, rows.count, 3)
    return f"{rows.name} {numbers}" if rows.name else numbers


def _rows(page: Page, rows: SomeRows, indent: str) -> None:
    if rows.values:
        page.table(list(rows.values[0]), [list(row.values()) for row in rows.values], len(indent))
    if rows.values and (more := rows.count - len(rows.values)):
        page.item([(indent, "")], f"and {more:,} more", "dim")


def _edits(hop: Hop) -> list[str]:
    """Each changed cell with its old value, where the rows stayed in their places."""
    before, after = hop.before[0], hop.after
    if after is None or (before.rows, before.count) != (after.rows, after.count):
        return []
    lines = []
    for number, old, new in zip(after.rows, before.values, after.values, strict=False):
        cells = [
            f"{name}: {_cell(old[name])} → {_cell(new[name])}"
            if name in old
            else f"{name} = {_cell(new[name])}"
            for name in hop.changed[:_MOST_EDITS]
            if name in new and (name not in old or old[name] != new[name])
        ]
        cells += ["…"] * (len(hop.changed) > _MOST_EDITS)
        if cells:
            lines.append(f"row {number}: " * (after.count > 1) + "; ".join(cells))
    return lines


def _cell(value: str | None) -> str:
    return "NA" if value is None else value if value.strip() == value != "" else f'"{value}"'


def _in_short(hops: Sequence[Hop], script: str) -> str:
    events: dict[str, dict[str, None]] = {}
    for hop in hops:
        if hop.fate in _DECISIVE:
            events.setdefault(_DECISIVE[hop.fate], {})[_place(hop, script)] = None
    said = [f"{fate} at line {', '.join([*lines][:8])}" for fate, lines in events.items()]
    return f"In short: {'; '.join(said)}" if said else "In short: no step changed or removed it"
