"""The comments by which a script says that a step means what it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from unwrangle.core.event import Site
from unwrangle.core.source import Place, Source, Span
from unwrangle.inference.findings.kinds import ANY, kinds_named

_COMMENT = re.compile(r"#\s*unwrangle:\s*ignore\b[ \t]*([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)?")
_CLOSES = re.compile(r"\s*[)\]}]+\s*#")


def _line(source: Source, number: int) -> str:
    start, *rest = source.line_starts[number - source.first_line :][:2]
    return source.text[start : rest[0] if rest else None]


def _kinds(source: Source, number: int) -> frozenset[str]:
    if not (found := _COMMENT.search(_line(source, number))):
        return frozenset()
    place = Place(source.path, number, number, source.cell)
    return kinds_named(ANY if found[1] in (None, "-", "--") else found[1], f" at {place}")


def check_comments(sources: Iterable[Source]) -> None:
    """Refuse a comment that names no kind of finding, since it would silence nothing."""
    for source in sources:
        for found in _COMMENT.finditer(source.text):
            _kinds(source, source.line_at(found.start()))


def _comments_above(span: Span) -> Iterator[int]:
    number = span.place.line - 1
    while number >= span.source.first_line and _line(span.source, number).lstrip()[:1] == "#":
        yield number
        number -= 1


def silenced_at(site: Site) -> set[str]:
    """The kinds named on or just above the step's lines, or where its statement begins or ends."""
    source, own, whole = site.span.source, site.span, site.statement.span
    if not _COMMENT.search(source.text):
        return set()
    lines = {*range(own.place.line, own.place.end_line + 1), whole.place.line}
    lines |= {*_comments_above(own), *_comments_above(whole)}
    if _CLOSES.match(_line(source, whole.place.end_line)):
        lines.add(whole.place.end_line)
    return {kind for number in lines for kind in _kinds(source, number)}
