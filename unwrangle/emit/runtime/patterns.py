"""Regular expressions: R's dialects in Python's, and matching that knows all of Unicode."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from unwrangle.emit.runtime.dialects import translate_pattern, translate_replacement
from unwrangle.emit.runtime.values import elementwise, is_scalar


@elementwise("string")
def escape_regex(text: str) -> str:
    return re.escape(text)


@elementwise("boolean")
def has_match(text: str, pattern: str) -> bool:
    return re.search(pattern, text) is not None


@elementwise("string")
def first_match(text: str, pattern: str, group: int = 0) -> str | None:
    found = re.search(pattern, text)
    return found[int(group)] if found else None


@elementwise(object)
def all_matches(text: str, pattern: str) -> list[str]:
    return [found[0] for found in re.finditer(pattern, text)]


@elementwise("Int64")
def count_matches(text: str, pattern: str) -> int:
    return len(re.findall(pattern, text)) if pattern else len(text)


@elementwise("Int64")
def match_start(text: str, pattern: str) -> int | None:
    found = re.search(pattern, text)
    return found.start() + 1 if found else None


@elementwise("Int64")
def match_end(text: str, pattern: str) -> int | None:
    found = re.search(pattern, text)
    return found.end() if found else None


@elementwise("string", keep_missing=True)
def replace_matches(
    text: str | None,
    pattern: str | None,
    new: str | None,
    count: int = 0,
    literally: bool = False,
    empty_after_match: bool = True,
) -> str | None:
    """A text that matches becomes missing if its replacement is."""
    if text is None or pattern is None:
        return None
    if new is None:
        return None if re.search(pattern, text) else text
    template, last_end = new.replace("\\", "\\\\") if literally else new, -1
    first, *cased = re.split(r"(?<!\\)\\([ULE])", template)
    if empty_after_match and not cased:
        return re.sub(pattern, template, text, count=count)

    def replacement(found: re.Match[str]) -> str:
        """Base R finds no empty match right after another match."""
        nonlocal last_end
        passed_over = not found[0] and found.start() == last_end
        last_end = found.end()
        if passed_over and not empty_after_match:
            return ""
        changes: dict[str, Callable[[str], str]] = {"U": str.upper, "L": str.lower, "E": str}
        parts = zip(cased[::2], cased[1::2], strict=True)
        return found.expand(first) + "".join(changes[c](found.expand(part)) for c, part in parts)

    return re.sub(pattern, replacement, text, count=count)


def replace_each(x: Any, replacements: Any) -> Any:
    for pattern, new in replacements.items():
        x = replace_matches(x, translate_pattern(pattern), translate_replacement(new))
    return x


def _pieces(text: str, pattern: str, limit: int | None, drop_last_empty: bool | None) -> list[str]:
    if not pattern:
        return list(text)
    pieces: list[str] = []
    start = 0
    for found in re.finditer(pattern, text):
        if limit is not None and len(pieces) >= limit:
            break
        pieces.append(text[start : found.start()])
        start = found.end()
    return pieces if drop_last_empty and start == len(text) else [*pieces, text[start:]]


def missing_as_item(cells: Any) -> Any:
    """R splits a missing text into one missing piece."""
    if is_scalar(cells) or isinstance(cells, list):
        return cells if isinstance(cells, list) else [None]
    return cells.map(lambda cell: cell if isinstance(cell, list) else [None])


@elementwise(object)
def split_text(
    text: str, pattern: str, limit: int | None = None, drop_last_empty: bool | None = None
) -> list[str]:
    """The pieces between the matches, after at most `limit` cuts."""
    return _pieces(text, pattern, limit, drop_last_empty)


@elementwise("string")
def piece(
    text: str,
    pattern: str,
    index: int,
    limit: int | None = None,
    drop_last_empty: bool | None = None,
) -> str | None:
    """One of the pieces between the matches, from 0; missing if there are too few."""
    pieces = _pieces(text, pattern, limit, drop_last_empty)
    return pieces[int(index)] if -len(pieces) <= index < len(pieces) else None
