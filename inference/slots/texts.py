"""Formulas that cut, join or rewrite text."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations

from unwrangle.core.table import Column
from unwrangle.inference.hints import Hints
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Field, Fixed
from unwrangle.tables.cells import as_text, is_text

Texts = Sequence[str | None]
Pairs = list[tuple[str, str]]
SEPARATORS = (", ", "; ", " - ", " | ", " / ", ": ", *",;_-|/:@. ")
_REWRITES: Mapping[fn.Function[...], Callable[[str], str]] = {
    fn.trim: str.strip,
    fn.squish: lambda text: " ".join(text.split()),
    fn.upper: str.upper,
    fn.lower: str.lower,
    fn.title: str.title,
}


def separators(hints: Hints, text: str = "") -> list[str]:
    """Those that the code mentions, the usual ones, then any other mark in the text."""
    written = [given for given in hints.texts if 0 < len(given) <= 5]
    marks = [mark for mark in text if not mark.isalnum()]
    return list(dict.fromkeys([*written, *SEPARATORS, *marks]))


def text_formulas(new: Column, sources: Mapping[str, Column], hints: Hints) -> Iterator[Expression]:
    """Those that give a sample of the new column from the same rows of the sources."""
    if new.type in ("duration", "time", "boolean", "datetime"):
        return
    wanted = as_text(new).to_pylist()
    texts = {
        name: as_text(column).to_pylist()
        for name, column in sources.items()
        if is_text(column) or column.type in ("integer", "number", "date")
    }
    for name, olds in texts.items():
        if is_text(sources[name]):
            for news in [wanted] if is_text(new) else (wanted, [n and n.zfill(2) for n in wanted]):
                for value in _from_one(Field(name), olds, news, hints):
                    yield value if is_text(new) else fn.to_number(value)
    if is_text(new):
        yield from _joins(texts, wanted)


def _from_one(field: Field, olds: Texts, news: Texts, hints: Hints) -> Iterator[Expression]:
    pairs = [(o, n) for o, n in zip(olds, news, strict=True) if o is not None and n is not None]
    changed = [(old, new) for old, new in pairs if old != new]
    if not changed:
        return

    def fits(rewrite: Callable[[str], str]) -> bool:
        return all(rewrite(old) == new for old, new in pairs)

    yield from (function(field) for function, rewrite in _REWRITES.items() if fits(rewrite))
    if fits(lambda text: str(len(text))):
        yield fn.text_length(field)
    written = hints.texts[:8]
    for pattern, replacement in [*((text, "") for text in written), *permutations(written, 2)]:
        yield from _swap(field, pattern, replacement, pairs, hints)
    if field.name in hints.words:
        yield from _by_pattern(field, pairs, hints)
    if all(new in old for old, new in pairs):
        yield from _cuts(field, pairs, hints)
    if len(set(changed)) > 1:
        old, new = changed[0]
        removed = "".join(mark for mark in old if mark not in new)
        for pattern, replacement in ((removed, ""), (removed[:1], ""), _middle(old, new)):
            yield from _swap(field, pattern, replacement, pairs, hints)


def _swap(field: Field, old: str, new: str, pairs: Pairs, hints: Hints) -> Iterator[Expression]:
    if old and all(text.replace(old, new) == result for text, result in pairs):
        replacement = hints.fixed(new) if new else Fixed("")
        yield fn.replace_text(field, hints.fixed(old), replacement, regex=False)


def _by_pattern(field: Field, pairs: Pairs, hints: Hints) -> Iterator[Expression]:
    """Each text in the code as a regular expression, to remove, replace or pick what it matches."""
    written = hints.texts[:4]
    for text in (text for text in written if re.escape(text) != text):
        try:
            with warnings.catch_warnings(action="ignore"):
                pattern = re.compile(text)
        except re.error:
            continue
        for new in ("", *(other for other in written if "\\" not in other)):
            if all(pattern.sub(new, old) == result for old, result in pairs):
                yield fn.replace_text(
                    field, hints.fixed(text), hints.fixed(new) if new else Fixed("")
                )
        for group in range(min(pattern.groups, 3) + 1):
            if all((match := pattern.search(old)) and match[group] == new for old, new in pairs):
                yield fn.extract(field, hints.fixed(text), group=group)


def _middle(old: str, new: str) -> tuple[str, str]:
    """What is left of two texts without the beginning and the end that they share."""
    while old and new and old[0] == new[0]:
        old, new = old[1:], new[1:]
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return old, new


def _cuts(field: Field, pairs: Pairs, hints: Hints) -> Iterator[Expression]:
    old, new = max(pairs, key=lambda pair: (pair[0] != pair[1], len(pair[1])))
    starts = (old.find(new), old.rfind(new))
    spans: list[tuple[int, int | None]] = [(start, start + len(new)) for start in starts]
    spans += [(start, start + len(new) - len(old) or None) for start in starts]
    spans += [(-len(new), None)]
    slices = [
        fn.substring(field, start or None, stop)
        for start, stop in spans
        if all(o[start:stop] == n for o, n in pairs)
    ][:1]
    if hints.numbers:
        yield from slices
    for separator in separators(hints, old):
        parts = old.split(separator)
        for index in (parts.index(new), -1) if len(parts) > 1 and new in parts else ():
            if all(o.split(separator)[index:][:1] == [n] for o, n in pairs):
                yield fn.piece(field, separator, index, regex=False)
    yield from slices


def _joins(texts: Mapping[str, Texts], wanted: Texts) -> Iterator[Expression]:
    rows = [row for row, text in enumerate(wanted) if text]
    # A missing piece may have been written as any word.
    inside = {
        name: olds
        for name, olds in texts.items()
        if any(olds[row] for row in rows)
        and all((olds[row] or "") in (wanted[row] or "") for row in rows)
    }
    rows = [row for row in rows if all(olds[row] is not None for olds in inside.values())]
    if not rows:
        return
    for size in (2, 3, 4):
        for names in permutations(list(inside)[:6], size):
            whole, parts = wanted[rows[0]] or "", [inside[name][rows[0]] or "" for name in names]
            width = (len(whole) - sum(map(len, parts))) // (size - 1)
            separator = whole[len(parts[0]) :][: max(width, 0)]
            if all(separator.join(inside[n][r] or "" for n in names) == wanted[r] for r in rows):
                fields = [Field(name) for name in names]
                yield fn.join_text(*fields, separator=separator)
                yield fn.join_text(*fields, separator=separator, missing="NA")
