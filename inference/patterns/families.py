"""Coverage, contrast and information: three ways to choose the patterns that matter."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unwrangle.core.table import Table
from unwrangle.inference.patterns.cube import Condition, Cube, Key, Numbers
from unwrangle.tables.equality import Mask

_CLOSE_ENOUGH = 1e-9
_MOST_ROUNDS = 200


@dataclass(frozen=True)
class Pattern:
    """Some conditions, counted in all rows. Without any it matches the whole table."""

    conditions: tuple[Condition, ...]
    support: int
    """The rows that match."""
    hits: int
    """Those of them that have the outcome."""
    coverage: float
    """The hits, as a share of all rows that have the outcome."""
    risk_ratio: float
    """How many times likelier the outcome is in the rows that match than in the others."""

    @property
    def rate(self) -> float:
        return self.hits / self.support if self.support else 0.0

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions)) or "all rows"


@dataclass(frozen=True)
class Patterns:
    coverage: tuple[Pattern, ...]
    """A few that together cover the rows with the outcome, and few others."""
    contrast: tuple[Pattern, ...]
    """The simplest ones in which the outcome is much likelier, by falling risk ratio."""
    information: tuple[Pattern, ...]
    """An explanation table: all rows, then each pattern that says most about what is left."""
    divergence: float
    """The Kullback-Leibler divergence that the explanation table leaves, in nats for each row."""


def counted(table: Table, outcome: Mask, conditions: Sequence[Condition]) -> Pattern:
    matches = np.ones(table.rows, bool)
    for condition in conditions:
        matches &= condition.holds(table)
    support, hits, total = int(matches.sum()), int((matches & outcome).sum()), int(outcome.sum())
    if support in (0, table.rows):
        ratio = 1.0
    else:
        elsewhere = (total - hits) / (table.rows - support)
        ratio = hits / support / elsewhere if elsewhere else math.inf
    return Pattern(tuple(conditions), support, hits, hits / total if total else 0.0, ratio)


def covering(cube: Cube, most: int, rate: float, share: float) -> list[Key]:
    """Greedy set cover of `share` of the outcome, by patterns of which `rate` have it."""
    positive = cube.weights * cube.outcome
    left, chosen = positive, list[Key]()
    while len(chosen) < most and left.sum() > (1 - share) * positive.sum():
        best, gain = None, 0.0
        amounts = (cube.weights, positive, left)
        for key, _ in cube.search(
            amounts, lambda rows, hits, new: new * np.minimum(hits / rows, rate)
        ):
            rows = cube.matches(key)
            new, hits = left[rows].sum(), positive[rows].sum()
            if new > gain and hits >= rate * cube.weights[rows].sum():
                best, gain = key, new
        if best is None:
            break
        chosen.append(best)
        left = left * ~cube.matches(best)
    return chosen


def contrasting(cube: Cube, most: int, risk_ratio: float, support: float) -> list[Key]:
    """Patterns that hold `support` of the outcome and reach the ratio, with no part that does."""
    positive = cube.weights * cube.outcome
    all_rows, all_hits = cube.weights.sum(), positive.sum()

    def ratio(rows: Numbers, hits: Numbers) -> Numbers:
        elsewhere = (all_hits - hits).clip(min=0) / (all_rows - rows)
        return np.where(hits >= support * all_hits, hits / rows / elsewhere, 0)

    found: dict[Key, float] = {}
    for key, score in cube.search((cube.weights, positive), ratio):
        if score >= risk_ratio and not any(set(part) < set(key) for part in found):
            found[key] = score
    return sorted(found, key=lambda key: (-found[key], -positive[cube.matches(key)].sum()))[:most]


def explanation_table(cube: Cube, size: int) -> tuple[list[Key], float]:
    """Each pattern is the one that most lowers the divergence of the maximum-entropy estimate."""
    chosen: list[Key] = [()]
    estimate = estimated(cube, chosen)
    while len(chosen) < size and divergence(cube, estimate) > _CLOSE_ENOUGH:
        amounts = (cube.weights, cube.weights * cube.outcome, cube.weights * estimate)
        gains = dict(cube.search(amounts, _gain))
        # A gain leaves out what the other patterns' rows learn, so the best few are fitted in full.
        best = sorted((key for key in gains if key not in chosen), key=lambda key: -gains[key])[:5]
        if not best:
            break
        fits = {key: estimated(cube, [*chosen, key]) for key in best}
        chosen.append(min(best, key=lambda key: round(divergence(cube, fits[key]), 3)))
        estimate = fits[chosen[-1]]
    return chosen, divergence(cube, estimate)


def _gain(rows: Numbers, hits: Numbers, expected: Numbers) -> Numbers:
    return _surprise(hits, expected) + _surprise(rows - hits, rows - expected)


def _surprise(seen: Numbers, expected: Numbers) -> Numbers:
    with np.errstate(all="ignore"):
        return np.where(seen > _CLOSE_ENOUGH, seen * np.log(seen / expected), 0)


def estimated(cube: Cube, keys: Sequence[Key]) -> Numbers:
    """Each row's chance of the outcome, knowing only its rate in each pattern."""
    masks = np.array([cube.matches(key) for key in keys])
    blocks, block_of = np.unique(np.packbits(masks, axis=0), axis=1, return_inverse=True)
    members = np.unpackbits(blocks, axis=0, count=len(keys)).astype(bool)
    rows = np.bincount(block_of, cube.weights)
    hits = np.bincount(block_of, cube.weights * cube.outcome)
    chances = np.full(len(rows), 0.5)
    for _ in range(_MOST_ROUNDS):  # iterative scaling, on the blocks of rows that match alike
        before = chances.copy()
        for inside in members:
            total, wanted = rows[inside].sum(), hits[inside].sum()
            now = (rows * chances)[inside].sum()
            yes = chances[inside] * wanted / max(now, 1e-300)
            no = (1 - chances[inside]) * (total - wanted) / max(total - now, 1e-300)
            chances[inside] = yes / (yes + no)
        if np.abs(chances - before).max() < _CLOSE_ENOUGH:
            break
    return chances[block_of]


def divergence(cube: Cube, estimate: Numbers) -> float:
    right = np.where(cube.outcome, estimate, 1 - estimate)
    return float(-np.average(np.log(right), weights=cube.weights))
