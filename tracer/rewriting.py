"""What unchaining is made of in both languages: the text around nodes, comments, indentation."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from unwrangle.core.edit import Edit, apply_edits
from unwrangle.core.source import Place, Span
from unwrangle.core.syntax import Node, Program
from unwrangle.tracer.naming import Names

# Stands for a line feed inside a string while code is indented anew. Neither language allows it.
_LITERAL_BREAK = "\0"


@dataclass(frozen=True)
class Unsplit:
    """A pipe or a chain that stays, because splitting it could change what the script does."""

    place: Place
    reason: str


@dataclass(frozen=True)
class Position:
    """Where an expression stands, as far as that decides whether its stages can move out of it."""

    above: list[str]
    """The statements and comments that go above the statement."""
    indent: str
    names: Names
    barrier: str | None = None
    """Why nothing can move from here to above the statement."""
    earlier: tuple[Node, ...] = ()
    """The parts of the statement that may be evaluated before this one."""

    def behind(self, barrier: str) -> Self:
        return self if self.barrier else replace(self, barrier=barrier)

    def after(self, nodes: Iterable[Node]) -> Self:
        return replace(self, earlier=(*self.earlier, *nodes))


@dataclass
class Comments:
    """Those between two stages: one that ends the first's line, and those on their own lines."""

    trailing: str | None = None
    own_lines: list[str] = field(default_factory=list)

    @property
    def all(self) -> list[str]:
        return [self.trailing, *self.own_lines] if self.trailing else self.own_lines


class Rewriter:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.source = program.source
        self.text = program.source.text
        self.newline = "\r\n" if "\r\n" in self.text else "\n"
        self.kept: list[Unsplit] = []
        self.were_split: set[Node] = set()
        self._line: int | None = None
        self._comments = sorted(program.comments, key=lambda span: span.start)
        self._comment_starts = [span.start for span in self._comments]

    def rewritten(self, names: Names, line: int | None) -> str:
        """The program's new text, with everything split or only what stands at `line`."""
        self._line = line
        return self.whole(names).replace(_LITERAL_BREAK, "\n")

    def whole(self, names: Names) -> str:
        raise NotImplementedError

    def is_wanted(self, node: Node) -> bool:
        if self._line is None:
            return True
        place = node.span.place
        return place.line <= self._line <= place.end_line

    def keep(self, node: Node, reason: str) -> None:
        self.kept.append(Unsplit(node.span.place, reason))

    def spliced(self, start: int, end: int, parts: Iterable[tuple[Node, str]]) -> str:
        """The text from `start` to `end`, with new text for some of the nodes in it."""
        edits = []
        for node, new in parts:
            begin = node.span.start
            while new.startswith(self.newline) and self.text[begin - 1] in " \t":
                begin -= 1  # what moves to the next line leaves no space behind
            edits.append(Edit(begin - start, node.span.end - start, new))
        return apply_edits(self.text[start:end], edits)

    def literal(self, span: Span) -> str:
        """Text whose lines must stay as they are."""
        return span.text.replace("\n", _LITERAL_BREAK)

    def lines_above(self, position: Position) -> str:
        return "".join(f"{line}{self.newline}{position.indent}" for line in position.above)

    def comments(self, start: int, end: int) -> Comments:
        found = Comments()
        starts = self._comment_starts
        for span in self._comments[bisect_left(starts, start) : bisect_left(starts, end)]:
            if "\n" in self.text[start : span.start]:
                found.own_lines.append(span.text.rstrip())
            else:
                found.trailing = span.text.rstrip()
        return found

    def find_code(self, characters: str, start: int) -> int:
        """The next of these characters that is not in a comment."""
        pattern = re.compile(rf"#[^\r\n]*|([{re.escape(characters)}])")
        return next(found.start() for found in pattern.finditer(self.text, start) if found[1])

    def line_start(self, offset: int) -> int:
        starts = self.source.line_starts
        return starts[bisect_right(starts, offset) - 1]

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset)

    def indent_at(self, offset: int) -> str:
        before = self.text[self.line_start(offset) : offset]
        return before[: len(before) - len(before.lstrip(" \t"))]

    def moved(self, code: str, bracket: int, new_bracket_column: int, indent: str) -> str:
        """Code whose opening bracket was at offset `bracket`, indented for its new place.

        Lines that were aligned with the bracket stay so. Others hang from the new statement.
        """
        margins = re.findall(r"\n([ \t]*)(?=[^\s)\]}])", code)
        old_column = self.column(bracket)
        if (
            margins
            and min(map(len, margins)) > old_column
            and code.partition("\n")[0][-1] not in "([{\r"
        ):
            return reindented(code, " " * old_column, " " * new_bracket_column)
        return reindented(code, self.indent_at(bracket), indent)


def reindented(code: str, old: str, new: str) -> str:
    """The code with `new` in place of `old` at the start of each line but the first."""
    if old == new:
        return code
    return re.sub(rf"\n[ \t]{{0,{len(old)}}}(?![\r\n])", lambda _: "\n" + new, code)
