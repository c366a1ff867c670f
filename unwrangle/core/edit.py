"""Changing text in places, and leaving every other character as it was."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """Put `text` in place of the characters `start:end`."""

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Edits may not overlap. Insertions at one place keep the order in which they are given."""
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if start < done:
            raise ValueError(f"edits overlap at character {start}")
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
