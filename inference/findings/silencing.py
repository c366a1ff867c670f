"""The comments by which a script says that a step means what it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from unwrangle.core.event import Site
from unwrangle.core.source import Place, Source
from unwrangle.core.syntax import Block, Program, walk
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


def _comments_above(source: Source, place: Place) -> Iterator[int]:
    number = place.line - 1
    while number >= source.first_line and _line(source, number).lstrip()[:1] == "#":
        yield number
        number -= 1


def silenced_at(site: Site) -> set[str]:
    """The kinds named on or just above the step's lines, or where its statement begins or ends."""
    return _silenced(site.span.source, site.span.place, site.statement.span.place)


def silenced_near(place: Place, programs: Iterable[Program]) -> set[str]:
    """The same for code that is no step."""
    for program in programs:
        source = program.source
        if (source.path, source.cell) != (place.file, place.cell) or "#" not in source.text:
            continue
        blocks = (node for node in walk(program.body) if isinstance(node, Block))
        statements = (each.span.place for block in blocks for each in block.statements)
        if around := [
            s for s in statements if s.line <= place.line <= place.end_line <= s.end_line
        ]:
            return _silenced(source, place, around[-1])
    return set()


def _silenced(source: Source, own: Place, whole: Place) -> set[str]:
    if not _COMMENT.search(source.text):
        return set()
    lines = {*range(own.line, own.end_line + 1), whole.line}
    lines |= {*_comments_above(source, own), *_comments_above(source, whole)}
    if _CLOSES.match(_line(source, whole.end_line)):
        lines.add(whole.end_line)
    return {kind for number in lines for kind in _kinds(source, number)}
