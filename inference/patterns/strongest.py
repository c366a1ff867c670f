"""The one pattern, if any, that is strong enough to say of the rows that a step touched."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator

import numpy as np

from unwrangle.core.table import Table
from unwrangle.inference.patterns.cube import Condition, Cube, Dimension
from unwrangle.inference.patterns.families import Pattern, counted
from unwrangle.tables.equality import Mask

FEWEST_ROWS = 5
_COVERAGE, _RISK_RATIO = 0.75, 4.0
_MOST_OF_THE_OTHERS = 0.4
_MOST_VALUES = 3
_CHANCE = 1e-3
"""How seldom rows that were picked at random may get a pattern, after all that were tried."""

Candidate = tuple[float, tuple[Condition, ...]]


def strongest_pattern(table: Table, rows: Mask, ignore: Collection[str] = ()) -> Pattern | None:
    """What most of these rows, and few others, have. `ignore` names the step's own columns."""
    if min(rows.sum(), table.rows - rows.sum()) < FEWEST_ROWS:
        return None
    cube = Cube(table, rows, [name for name in table.names if name not in ignore])
    found = [candidate for dimension in cube.dimensions for candidate in _alone(cube, dimension)]
    if not (found := [*found, *_in_pairs(cube)]):
        return None
    pattern = counted(table, rows, max(found, key=lambda candidate: candidate[0])[1])
    return pattern if pattern.coverage >= _COVERAGE and pattern.risk_ratio >= _RISK_RATIO else None


def _alone(cube: Cube, dimension: Dimension) -> Iterator[Candidate]:
    """A few values of one column, or a run of its bins."""
    inside, outside = (
        np.bincount(dimension.codes[side], minlength=dimension.size)
        for side in (cube.outcome, ~cube.outcome)
    )
    if dimension.is_binned:
        last = dimension.size - 1
        choices = [[last], *([*range(a, b + 1)] for a in range(last) for b in range(a, last))]
    else:
        excess = inside / inside.sum() - outside / outside.sum()
        best = np.argsort(-excess, kind="stable")[:_MOST_VALUES]
        best = best[(excess[best] > 0.03) & (inside[best] > 1)]
        choices = [best[:count].tolist() for count in range(1, len(best) + 1)]
    totals = int(inside.sum()), int(outside.sum())
    hits, others = inside.tolist(), outside.tolist()
    for codes in choices:
        tried = dimension.size ** (2 if dimension.is_binned else len(codes)) * len(cube.dimensions)
        sums = sum(hits[code] for code in codes), sum(others[code] for code in codes)
        if (merit := _merit(*sums, *totals, tried)) > 0:
            yield merit, (dimension.condition(codes),)


def _in_pairs(cube: Cube) -> Iterator[Candidate]:
    inside, outside = cube.outcome.astype(float), (~cube.outcome).astype(float)
    totals = int(inside.sum()), int(outside.sum())
    tried = sum(dimension.size for dimension in cube.dimensions) ** 2
    found = cube.search(
        (inside, outside),
        lambda hits, others: (
            (hits >= _COVERAGE * totals[0]) * (hits / totals[0] - others / totals[1])
        ),
        longest=2,
    )
    for key, _ in found:
        rows = cube.matches(key)
        if (merit := _merit(int(inside[rows].sum()), int(outside[rows].sum()), *totals, tried)) > 0:
            yield merit, cube.conditions(key)


def _merit(hits: int, others: int, all_hits: int, all_others: int, tried: int) -> float:
    """Above 0 where a pattern is strong, and too much so to be the luck of `tried` attempts."""
    if hits < _COVERAGE * all_hits or others > _MOST_OF_THE_OTHERS * all_others:
        return 0.0
    luck = (
        _ways(all_hits, hits)
        + _ways(all_others, others)
        - _ways(all_hits + all_others, hits + others)
    )
    return -luck - math.log(tried / _CHANCE)


def _ways(total: int, picked: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(picked + 1) - math.lgamma(total - picked + 1)
