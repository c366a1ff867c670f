"""Matching rows in non-equi, as-of and rolling joins."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.emit.runtime.joining import Key, in_ranges, key_groups
from unwrangle.emit.runtime.values import concatenate


def _partner_ranges(
    own: Any, sorted_keys: Any, width: int, test: str, closest: bool
) -> tuple[Any, Any]:
    """Where each row's partners stand among keys that are a group times `width` plus a rank."""
    search = sorted_keys.searchsorted
    first, end = search(own // width * width), search((own // width + 1) * width)
    if test.startswith(">"):
        end = search(own, "right" if test == ">=" else "left")
    else:
        first = search(own, "left" if test == "<=" else "right")
    if closest and len(sorted_keys):
        best = sorted_keys[
            np.clip(end - 1 if test.startswith(">") else first, 0, len(sorted_keys) - 1)
        ]
        return np.maximum(first, search(best)), np.minimum(end, search(best, "right"))
    return first, end


def _passing_ranges(groups: Any, rank: Any, width: int, size: int, order: Any) -> tuple[Any, Any]:
    """From each row's first partner of at least its rank to its last.

    Without this, a row would be paired with every interval that begins before it.
    """
    rising, falling = groups + rank, groups + width - 1 - rank
    highest_so_far = np.maximum.accumulate(rising[size:][order])
    lowest_to_come = np.minimum.accumulate(falling[size:][order][::-1])[::-1]
    return (
        highest_so_far.searchsorted(rising[:size], "left"),
        lowest_to_come.searchsorted(falling[:size], "right"),
    )


def match_by_size(
    left: pd.DataFrame,
    right: pd.DataFrame,
    keys: list[Key],
    missing_match: bool,
    closest: bool = False,
    missing_lowest: bool = False,
) -> tuple[Any, Any]:
    """A non-equi join's pairs of left and right positions."""
    size = len(left)
    both = [(concatenate(left[a], right[b]), test) for a, b, test in keys]
    unequal = [(values, test) for values, test in both if test != "=="]
    lone = [values for values, test in both if not missing_match or test in ("<", ">")]
    # A missing value is at least as large as another missing value, and comparable to no other.
    equal = [values if test == "==" else values.isna() for values, test in both]
    equal = [values for values, test in both if test == "=="] if missing_lowest else equal
    groups = key_groups(equal, size, size + len(right), lone)
    ranks = [pd.factorize(values, sort=True)[0] + 1 for values, _ in unequal]
    width = len(groups) + 1
    codes = groups * width + ranks[0]
    order = np.argsort(codes[size:], kind="stable")
    (values, test), sorted_keys = unequal[0], codes[size:][order]
    found = []
    for way in (">=", "<") if test == "nearest" else (test,):
        starts, ends = _partner_ranges(codes[:size], sorted_keys, width, way, closest)
        for rank, (_, other) in zip(ranks[1:], unequal[1:], strict=True) if way == test else ():
            rising = rank if other.startswith("<") else width - 1 - rank
            first, end = _passing_ranges(groups * width, rising, width, size, order)
            starts, ends = np.maximum(starts, first), np.minimum(ends, end)
        found.append(in_ranges(order, starts, ends))
    rows, partners = np.concatenate(found, axis=1)
    if test == "nearest":
        gaps = pd.Series(abs(values.array[rows] - values.array[partners + size]))
        # Of two keys that are as near, the lower wins.
        ranked = gaps.groupby(rows).rank(method="first", na_option="bottom").eq(1).to_numpy(bool)
        chosen = np.zeros(size, "int64")
        chosen[rows[ranked]] = ranks[0][partners[ranked] + size]
        best = ranks[0][partners + size] == chosen[rows]
        rows, partners = rows[best], partners[best]
    compare = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
    for rank, (_, test) in zip(ranks[1:], unequal[1:], strict=True):
        passed = compare[test](rank[rows], rank[partners + size])
        rows, partners = rows[passed], partners[passed]
    order = np.lexsort([partners, rows])
    return rows[order], partners[order]


def match_closest(
    left: pd.DataFrame, right: pd.DataFrame, keys: list[Key], missing_match: bool
) -> tuple[Any, Any]:
    return match_by_size(left, right, keys, missing_match, closest=True)


def match_rolling(
    left: pd.DataFrame, right: pd.DataFrame, keys: list[Key], missing_match: bool
) -> tuple[Any, Any]:
    """data.table's rolling join: all rows with an equal key, or else the one row next to it."""
    rows, partners = match_by_size(
        left, right, keys, missing_match, closest=True, missing_lowest=True
    )
    own, other, _ = keys[-1]
    ranks = pd.factorize(concatenate(left[own], right[other]), sort=True)[0]
    way = np.sign(ranks[partners + len(left)] - ranks[rows])
    repeats = pd.Series(rows).duplicated
    kept = ~np.where(way < 0, repeats("last"), repeats("first")) | (way == 0)
    return rows[kept], partners[kept]
