"""How names, values and counts stand in a sentence."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from unwrangle.core.expression import (
    Expression,
    Field,
    Fixed,
    Given,
    Items,
    Named,
    Quoted,
    Term,
    rewrite,
    terms,
)
from unwrangle.emit.phrases import phrase

LIST_WIDTH = 48
NAME_WIDTH = 36
PHRASE_WIDTH = 72
WHOLE = 2000
"""The width of a phrase among the parameters, where a program reads it."""
HIDDEN_NAME = "<from data>"
_LITERAL = re.compile(r"(?:[^\\.^$*+?()\[\]{}|]|\\\W)+")
_PATTERNS = {
    "[^[:alnum:]]+": "spaces and punctuation",
    "[^[:alnum:].]+": "spaces and punctuation",
    r"[\W_]+": "spaces and punctuation",
    r"\s+": "spaces",
}


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def shape(rows: int, columns: int) -> str:
    return f"{count(rows, 'row')}, {count(columns, 'column')}"


def shortened(text: str, width: int = NAME_WIDTH) -> str:
    text = " ".join(text.split()) if not text.isprintable() else text
    return text if len(text) <= width else text[: width - 1] + "…"


def listing(items: Iterable[str], total: int, width: int = LIST_WIDTH, last: str = "and") -> str:
    """`a, b and c`, or as many as fit the width and then `and 40 more`."""
    shown: list[str] = []
    for item in items:
        width -= len(item) + 2
        # The last item stays where it takes little more room than "1 more" would.
        if shown and width < (-12 if len(shown) == total - 1 else 0):
            return f"{', '.join(shown)} {last} {total - len(shown):,} more"
        shown.append(item)
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def listed(items: Sequence[str], width: int = LIST_WIDTH, last: str = "and") -> str:
    return listing(items, len(items), width, last)


def _was_variable(term: Term) -> bool:
    return isinstance(term, Given) or (isinstance(term, Fixed | Items) and bool(term.variable))


class Wording:
    """Everything that a sentence shows goes through here, so that data can be kept out of it."""

    def __init__(self, data: bool = True, from_data: Collection[str] = ()) -> None:
        self.data = data
        self._hidden = () if data else from_data

    def hides(self, name: str) -> bool:
        return name in self._hidden

    def key(self, name: Any) -> str:
        """A column's name, whole, as the parameters give it."""
        return HIDDEN_NAME if self.hides(name) else str(name)

    def keys(self, names: Iterable[Any]) -> list[str]:
        return [self.key(name) for name in names]

    def name(self, name: Any) -> str:
        return shortened(self.key(name)) or "the unnamed column"

    def names(self, names: Sequence[Any], width: int = LIST_WIDTH, last: str = "and") -> str:
        if len(names) > 1 and all(map(self.hides, names)):
            return f"{len(names):,} columns named from the data"
        return listing(map(self.name, names), len(names), width, last)

    def phrase(self, expression: Expression, width: int = PHRASE_WIDTH) -> str:
        if self._hidden:
            expression = rewrite(expression, self._hide)
        return phrase(expression, width, data=self.data)

    def parameter(self, expression: Expression | None) -> Any:
        """A constant as itself, and anything else in words."""
        if expression is None:
            return None
        if isinstance(expression, Fixed) and self.shows(expression):
            value = expression.value
            if isinstance(value, float) and value.is_integer():
                return int(value)
            if value is None or isinstance(value, bool | int | str):
                return value
            if isinstance(value, float) and abs(value) < float("inf"):
                return value
        return self.phrase(expression, WHOLE)

    def shows(self, expression: Expression) -> bool:
        """Whether a sentence may spell out the values that an expression stands for."""
        return self.data or not any(map(_was_variable, terms(expression)))

    def separator(self, separator: Expression, by: str) -> str:
        """` at ", "`, or nothing where it is not known."""
        if isinstance(separator, Quoted) and not separator.code:
            return ""
        is_text = isinstance(separator, Fixed) and self.shows(separator)
        if (
            by == "regex"
            and is_text
            and isinstance(separator, Fixed)
            and isinstance(separator.value, str)
        ):
            if separator.value in _PATTERNS:
                return f" at {_PATTERNS[separator.value]}"
            if _LITERAL.fullmatch(separator.value):
                separator, by = Fixed(re.sub(r"\\(.)", r"\1", separator.value)), "text"
        how = {"text": "at", "regex": "at the pattern", "positions": "after character"}
        return f" {how.get(by, 'by the pattern')} {self.phrase(separator, 40)}"

    def _hide(self, term: Term) -> Term | None:
        if isinstance(term, Field) and isinstance(term.name, str) and self.hides(term.name):
            return replace(term, name=HIDDEN_NAME)
        if isinstance(term, Named):
            return replace(term, names=tuple(self.keys(term.names)))
        return None
