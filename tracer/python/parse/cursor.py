"""A position in the text that moves token by token as libcst's tree is walked.

libcst's nodes do not know where they stand, and its own way of finding out takes several times as
long as parsing.
"""

from __future__ import annotations

import re

from unwrangle.core.source import Source, Span

# Commas and semicolons pass as gaps, since the tree already says what they separate.
_GAP = re.compile(r"(?:[ \t\f\r\n\\,;]+|#[^\r\n]*)*")
_COMMENT = re.compile(r"#[^\r\n]*")


class Cursor:
    def __init__(self, source: Source, text: str) -> None:
        self.source = source
        self.text = text
        self.comments: list[Span] = []
        self.end = 0
        """Where the last token ended."""
        self._position = 0

    def next(self) -> int:
        """Where the next token starts."""
        start = self._position
        gap = _GAP.match(self.text, start)
        if gap and gap.end() > start:
            self._position = gap.end()
            if "#" in gap[0]:
                comments = _COMMENT.finditer(self.text, start, gap.end())
                self.comments += [Span(self.source, *comment.span()) for comment in comments]
        return self._position

    def take(self, *tokens: str) -> None:
        for token in tokens:
            self.next()
            self.take_here(token)

    def take_here(self, token: str) -> None:
        """Take text that no gap can come before, as inside a string."""
        if not self.text.startswith(token, self._position):
            line = self.text.count("\n", 0, self._position) + 1
            raise SyntaxError(f"libcst misread this line at {token!r}", ("", line, 1, ""))
        self.end = self._position = self._position + len(token)

    def take_if(self, token: str) -> bool:
        found = self.text.startswith(token, self.next())
        if found:
            self.take_here(token)
        return found

    def take_comma(self) -> None:
        """Take the comma that ends a tuple without brackets."""
        self.end = self._position = self.text.index(",", self._position) + 1

    def since(self, start: int) -> Span:
        return Span(self.source, start, self.end)
