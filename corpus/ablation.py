"""What the ranking model adds: the same steps, with a fixed order of types in its place."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import repeat
from typing import NamedTuple
from unittest.mock import patch

from corpus.scoring import Case, explained
from unwrangle.inference.examine import Inferred
from unwrangle.inference.types.catalogue import TYPES
from unwrangle.plan.scope import Reader

HEAD = "Steps; Type changes; Right, model; Right, fixed; Searches, model; Searches, fixed"
FIXED_ORDER = list(TYPES)
"""The catalogue's. Putting the commonest type first does worse, which would flatter the model."""


class Outcome(NamedTuple):
    inferred: list[Inferred]
    searches: int
    """How often a type's parameters were looked for in the tables."""

    def right(self, cases: Sequence[Case]) -> int:
        return sum(case.type == each.type for case, each in zip(cases, self.inferred, strict=True))


def outcome(cases: Sequence[Case], orders: Iterable[list[str]], read: Reader | None) -> Outcome:
    with ExitStack() as patches:
        searches = [
            patches.enter_context(patch.object(kind, "guess", wraps=kind.guess))
            for kind in TYPES.values()
        ]
        inferred = [
            explained(case, order, read) for case, order in zip(cases, orders, strict=False)
        ]
    return Outcome(inferred, sum(search.call_count for search in searches))


def compared(cases: Sequence[Case], orders: list[list[str]], read: Reader | None) -> list[str]:
    """A row under `HEAD`. `orders` are the model's, one for each case."""
    both = outcome(cases, orders, read), outcome(cases, repeat(FIXED_ORDER), read)
    pairs = zip(*(each.inferred for each in both), strict=True)
    return [
        f"{len(cases):,}",
        f"{sum(one.type != other.type for one, other in pairs):,}",
        *(f"{each.right(cases):,} ({each.right(cases) / len(cases):.1%})" for each in both),
        *(f"{each.searches:,}" for each in both),
    ]
