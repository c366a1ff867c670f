"""Counts and lists in English. The command line loads this at once, so it imports little."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

LIST_WIDTH = 48
NAME_WIDTH = 36


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def shape(rows: int, columns: int) -> str:
    return f"{count(rows, 'row')}, {count(columns, 'column')}"


def shortened(text: str, width: int = NAME_WIDTH) -> str:
    text = " ".join(text.split()) if not text.isprintable() else text
    return text if len(text) <= width else text[: width - 1] + "…"


def all_listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def listing(items: Iterable[str], total: int, width: int = LIST_WIDTH, last: str = "and") -> str:
    """`a, b and c`, or as many as fit the width and then `and 40 more`."""
    shown: list[str] = []
    for item in items:
        width -= len(item) + 2
        # The last item stays where it takes little more room than "1 more" would.
        if shown and width < (-12 if len(shown) == total - 1 else 0):
            return f"{', '.join(shown)} {last} {total - len(shown):,} more"
        shown.append(item)
    return all_listed(shown, last)


def listed(items: Sequence[str], width: int = LIST_WIDTH, last: str = "and") -> str:
    return listing(items, len(items), width, last)
