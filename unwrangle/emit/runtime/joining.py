"""Joins that pandas' `merge` does not do: R's order of rows, inequalities and closest matches."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.emit.runtime.selecting import name_list
from unwrangle.emit.runtime.stacking import bind_rows
from unwrangle.emit.runtime.tables import take_or_blank, with_values_at
from unwrangle.emit.runtime.values import concatenate, group_numbers

Key = tuple[str, str, str]
"""A column of the left table, one of the right, and the test between them."""


def _keys(left: pd.DataFrame, right: pd.DataFrame, on: Any, right_on: Any, tests: Any) -> list[Key]:
    on = [name for name in left if name in right] if on is None else name_list(on)
    right_on = on if right_on is None else name_list(right_on)
    return list(zip(on, right_on, tests or ["=="] * len(on), strict=True))


def _in_ranges(order: Any, starts: Any, ends: Any) -> tuple[Any, Any]:
    """Each row, as often as its range is long, beside the entries of `order` in that range."""
    counts = np.maximum(ends - starts, 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, order[np.arange(len(rows)) + (starts - counts.cumsum() + counts)[rows]]


def _ranges(own: Any, sorted_keys: Any, width: int, test: str, closest: bool) -> tuple[Any, Any]:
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


def _partners(
    left: pd.DataFrame, right: pd.DataFrame, keys: list[Key], closest: bool, missing_match: bool
) -> tuple[Any, Any]:
    """The positions of the left rows, and beside each those of its partners in their order."""
    size = len(left)
    both = [(concatenate(left[a], right[b]), test) for a, b, test in keys]
    equal = [values for values, test in both if test == "=="]
    unequal = [(values, test) for values, test in both if test != "=="]
    groups = np.zeros(size + len(right), "int64")
    if equal:
        groups = group_numbers(equal, sort=False).to_numpy("int64", copy=True)
    for values, test in both:
        if not missing_match or test in ("<", ">"):
            groups[:size][values.isna().to_numpy()[:size]] = len(groups)
            groups[size:][values.isna().to_numpy()[size:]] = len(groups) + 1
    if not unequal:
        counts = np.bincount(groups[size:], minlength=len(groups) + 2)
        ends = counts.cumsum()[groups[:size]]
        return _in_ranges(
            np.argsort(groups[size:], kind="stable"), ends - counts[groups[:size]], ends
        )
    # A missing value is at least as large as another missing value, and comparable to no other.
    groups = group_numbers([pd.Series(groups), *(v.isna() for v, _ in unequal)]).to_numpy("int64")
    ranks = [pd.factorize(values, sort=True)[0] + 1 for values, _ in unequal]
    width = len(groups) + 1
    codes = groups * width + ranks[0]
    order = np.argsort(codes[size:], kind="stable")
    (values, test), sorted_keys = unequal[0], codes[size:][order]
    ways = (">=", "<") if test == "nearest" else (test,)
    found = [
        _in_ranges(order, *_ranges(codes[:size], sorted_keys, width, way, closest)) for way in ways
    ]
    rows, partners = np.concatenate(found, axis=1)
    if test == "nearest":
        gaps = abs(values.array[rows] - values.array[partners + size])
        best = (
            pd.Series(gaps)
            .groupby(rows)
            .rank(method="first", na_option="bottom")
            .eq(1)
            .to_numpy(bool)
        )
        rows, partners = rows[best], partners[best]
    compare = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
    for rank, (_, test) in zip(ranks[1:], unequal[1:], strict=True):
        passed = compare[test](rank[rows], rank[partners + size])
        rows, partners = rows[passed], partners[passed]
    order = np.lexsort([partners, rows])
    return rows[order], partners[order]


def _without(rows: Any, size: int) -> Any:
    return np.flatnonzero(np.bincount(rows, minlength=size) == 0)


def _outer(
    pairs: tuple[Any, Any], sizes: tuple[int, int], keep: tuple[bool, bool]
) -> tuple[Any, Any]:
    """The pairs with the leading table's lone rows in their place, and the other's at the end."""
    rows, partners = pairs
    lone, lone_partners = (_without(side, size) for side, size in zip(pairs, sizes, strict=True))
    if keep[0]:
        places = rows.searchsorted(lone)
        rows, partners = np.insert(rows, places, lone), np.insert(partners, places, -1)
    if keep[1]:
        rows, partners = (
            np.append(rows, np.full(len(lone_partners), -1)),
            np.append(partners, lone_partners),
        )
    return rows, partners


def _shell_sorted(keys: Any) -> Any:
    """Each key's place after R's Shell sort, which does not keep ties in their order."""
    order, gap = np.arange(len(keys)), 1
    while gap <= len(keys) // 9:
        gap = 3 * gap + 1
    while gap:
        order = np.append(order, np.full(-len(keys) % gap, len(keys))).reshape(-1, gap)
        places = np.argsort(np.append(keys, keys.max(initial=0) + 1)[order], axis=0, kind="stable")
        order, gap = np.take_along_axis(order, places, axis=0).ravel()[: len(keys)], gap // 3
    return np.append(np.argsort(order), 0)


def as_base_merge(rows: Any, partners: Any, left_size: int, right_size: int) -> Any:
    """The order in which base R's `merge` finds the pairs. It settles ties in a later sort."""
    paired = (rows >= 0) & (partners >= 0)
    left_keys, right_keys = np.zeros(left_size + 1, "int64"), np.zeros(right_size, "int64")
    right_keys[partners[paired][::-1]] = rows[paired][::-1] + 1
    left_keys[rows[paired]] = right_keys[partners[paired]]
    left_places, right_places = _shell_sorted(left_keys[:-1]), _shell_sorted(right_keys)
    return np.lexsort(
        [right_places[partners], left_places[rows], left_keys[rows], rows < 0, ~paired]
    )


def merged_keys(keys: Sequence[Key], right_keys: str, right_leads: bool) -> list[tuple[str, str]]:
    """The pairs of keys that become one column."""
    if right_keys == "kept":
        return []
    return [
        (left, right)
        for left, right, test in keys
        if (test == "==" or right_leads) and (left == right or right_keys == "merged")
    ]


def joined_names(
    left: Sequence[str],
    right: Sequence[str],
    merged: Sequence[tuple[str, str]],
    suffixes: tuple[str, str],
    prefixes: tuple[str, str],
) -> tuple[dict[str, str], dict[str, str]]:
    """What each side's columns are called after the join."""
    keys = dict(reversed(merged))
    right = [name for name in right if all(name != other for _, other in merged)]
    taken = {*left, *right}

    def free(name: str, side: int) -> str:
        while name in taken and (prefixes[side] or suffixes[side]):
            name = prefixes[side] + name + suffixes[side]
        taken.add(name)
        return name

    left_names = {n: free(n, 0) if n in right and n not in keys else n for n in left}
    right_names = {n: free(n, 1) if n in left else n for n in right}
    again = [(name, other) for name, other in merged if keys[name] != other]
    return left_names, {other: f"{name}.1" for name, other in again} | right_names


def join(
    left: pd.DataFrame,
    right: pd.DataFrame,
    on: Any = None,
    right_on: Any = None,
    *,
    how: str,
    tests: Sequence[str] = (),
    closest: bool = False,
    missing_match: bool = True,
    right_leads: bool = False,
    multiple: str = "all",
    right_keys: str = "merged",
    suffixes: tuple[str, str] = (".x", ".y"),
    prefixes: tuple[str, str] = ("", ""),
    indicator: str | None = None,
    arrange: Callable[[Any, Any, int, int], Any] | None = None,
) -> pd.DataFrame:
    """The leading table's rows in their order, and then those of the other that have no partner."""
    keys = [] if how == "cross" else _keys(left, right, on, right_on, tests)
    step = -1 if right_leads else 1
    turn = str.maketrans("<>", "><")
    turned = [(b, a, test.translate(turn)) for a, b, test in keys] if right_leads else keys
    first, second = (left, right)[::step]
    rows, partners = _partners(first, second, turned, closest, missing_match)
    if multiple != "all":
        single = ~pd.Series(rows).duplicated(multiple).to_numpy()
        rows, partners = rows[single], partners[single]
    keep = (how in ("left", "full"), how in ("right", "full"))[::step]
    rows, partners = _outer((rows, partners), (len(first), len(second)), keep)[::step]
    if arrange is not None:
        order = arrange(rows, partners, len(left), len(right))
        rows, partners = rows[order], partners[order]

    merged = merged_keys(keys, right_keys, right_leads)
    left_names, right_names = joined_names(list(left), list(right), merged, suffixes, prefixes)
    result = take_or_blank(left, rows).rename(columns=left_names)
    from_right = partners >= 0 if right_leads else rows < 0
    for name, other in reversed(merged):
        sources = np.where(from_right, partners + len(left), rows)
        result[name] = take_or_blank(concatenate(left[name], right[other]), sources)
    added = take_or_blank(right[list(right_names)], partners).rename(columns=right_names)
    result = pd.concat([result, added], axis="columns")
    if indicator:
        sides = np.where(partners < 0, 0, np.where(rows < 0, 1, 2))
        result[indicator] = pd.Categorical.from_codes(sides, ["left_only", "right_only", "both"])
    return result


def rows_matching(
    left: pd.DataFrame,
    right: pd.DataFrame,
    on: Any = None,
    right_on: Any = None,
    tests: Sequence[str] = (),
    closest: bool = False,
    drop: bool = False,
    missing_match: bool = True,
) -> pd.DataFrame:
    """The rows that have a partner in the other table, or with `drop` those that have none."""
    keys = _keys(left, right, on, right_on, tests)
    right = right[list({key[1] for key in keys})].drop_duplicates(ignore_index=True)
    rows, _ = _partners(left, right, keys, closest, missing_match)
    return left[(np.bincount(rows, minlength=len(left)) > 0) != drop].reset_index(drop=True)


def update_from(
    left: pd.DataFrame,
    right: pd.DataFrame,
    on: Any = None,
    right_on: Any = None,
    values: Callable[[pd.DataFrame], Mapping[str, pd.Series]] | None = None,
    tests: Sequence[str] = (),
    closest: bool = False,
    only_missing: bool = False,
    insert: bool = False,
    clears: bool = False,
) -> pd.DataFrame:
    """Sets columns in the rows that have a partner; of several, the last wins.

    `values` is given the pairs of rows, with `i.` before the names of the partners' columns. By
    default those columns are copied.
    """
    keys = _keys(left, right, on, right_on, tests)
    turn = str.maketrans("<>", "><")
    turned = [(b, a, test.translate(turn)) for a, b, test in keys]
    partners, rows = _partners(right, left, turned, closest, missing_match=True)
    matched = take_or_blank(right, partners)
    if values is None:
        new = dict(matched.drop(columns=[key[1] for key in keys]).items())
    else:
        new = dict(values(take_or_blank(left, rows).assign(**matched.add_prefix("i."))))
    result = left.copy(deep=False)
    for name, column in new.items():
        open_rows = left[name].isna().to_numpy()[rows] if only_missing else slice(None)
        result[name] = with_values_at(
            None if clears else left.get(name), len(left), rows[open_rows], column[open_rows]
        )
    return bind_rows(result, right.take(_without(partners, len(right)))) if insert else result


def join_all(
    tables: Any, join: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """The tables of a list or a dict, joined one after another."""
    return functools.reduce(join, tables.values() if isinstance(tables, dict) else tables)
