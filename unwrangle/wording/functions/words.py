"""What a function's phrase is, and what it is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from unwrangle.plan.expression import Expression, Fixed
from unwrangle.plan.functions import Function

# How tightly a phrase holds together, as with the precedence of operators.
CHOICE, OR, AND, FALLBACK, TEST, SUM, PRODUCT, USUAL, POWER, NAME = range(10)

Phrase = str | Callable[..., str]
"""A template, or a function that is given the `Words` of each parameter by name."""
Phrases = Mapping[Function[...], Phrase | tuple[Phrase, int]]
"""Each with its precedence, unless that is `USUAL`."""


class Words(NamedTuple):
    """The phrase for an argument. In an f-string it has parentheses if it needs them."""

    text: str
    expression: Expression
    enclose: bool = False

    def __str__(self) -> str:
        return f"({self.text})" if self.enclose else self.text

    @property
    def unquoted(self) -> str:
        return self.text.strip('"')

    @property
    def spaced(self) -> str:
        """An option such as `"month_end"` as plain words."""
        return self.unquoted.replace("_", " ")

    @property
    def value(self) -> Any:
        """The constant, for a phrase that depends on an option. Never show it: use `text`."""
        return self.expression.value if isinstance(self.expression, Fixed) else self.expression


def with_commas(parts: Sequence[Words]) -> str:
    return ", ".join(part.text for part in parts)
