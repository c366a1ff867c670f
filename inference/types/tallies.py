"""Counts of what a step met on this data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from unwrangle.inference.step_view import StepView
from unwrangle.plan.expression import Field, Fixed
from unwrangle.plan.inspection import aggregates_in
from unwrangle.tables.lineage import Lineage, Link
from unwrangle.wording.counts import count, listing


class MatchCounts(NamedTuple):
    rows: int
    matched: int
    unmatched: int
    multiplied: int
    """The rows that found more than one partner."""


class JoinTally(NamedTuple):
    main: MatchCounts
    other: MatchCounts | None


def partners(link: Link, other: Link) -> np.ndarray:
    """For each row of one table of a join, how many rows of the other it was paired with."""
    inputs, outputs = link.pairs
    return np.bincount(inputs[other.origins[outputs] >= 0], minlength=link.table.rows)


def _side(found: np.ndarray) -> MatchCounts:
    matched = int(np.count_nonzero(found))
    return MatchCounts(len(found), matched, len(found) - matched, int(np.count_nonzero(found > 1)))


def join_tally(how: str, lineage: Lineage) -> JoinTally | None:
    """None where the rows could not be followed."""
    links = lineage.links
    if how in ("semi", "anti") and links:
        kept = links[0].uses > 0
        return JoinTally(_side(kept if how == "semi" else ~kept), None)
    if len(links) < 2:
        return None
    return JoinTally(_side(partners(links[0], links[1])), _side(partners(links[1], links[0])))


def skipped_missing(part: object, step: StepView) -> tuple[str, ...]:
    """How many missing values the aggregates in a part passed over."""
    before, skipped = step.before, {}
    for aggregate in aggregates_in(part):
        column, skips = (*aggregate.arguments, None)[0], aggregate.options.get("skip_missing")
        if isinstance(column, Field) and column.of is None and column.name in before:
            nulls = before[str(column.name)].values.null_count
            if nulls and skips in (True, Fixed(True)):
                skipped[column.name] = nulls
    said = (
        f"{count(n, 'missing value')} of {step.words.name(name)}" for name, n in skipped.items()
    )
    return (f"Skipped {listing(said, len(skipped), 64)}",) if skipped else ()
