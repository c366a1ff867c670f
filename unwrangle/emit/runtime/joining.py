"""Joins that pandas' `merge` does not do: R's order of rows, inequalities and closest matches."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.emit.runtime.selecting import name_list
from unwrangle.emit.runtime.stacking import bind_rows
from unwrangle.emit.runtime.tables import take_or_blank, with_values_at
from unwrangle.emit.runtime.values import concatenate, group_numbers
from unwrangle.plan.column_names import joined_names, merged_keys

Key = tuple[str, str, str]
"""A column of the left table, one of the right, and the test between them."""


def _join_keys(
    left: pd.DataFrame, right: pd.DataFrame, on: Any, right_on: Any, tests: Any
) -> list[Key]:
    on = [name for name in left if name in right] if on is None else name_list(on)
    right_on = on if right_on is None else name_list(right_on)
    return list(zip(on, right_on, tests or ["=="] * len(on), strict=True))


def _swapped(keys: list[Key]) -> list[Key]:
    return [(b, a, test.translate(str.maketrans("<>", "><"))) for a, b, test in keys]


def in_ranges(order: Any, starts: Any, ends: Any) -> tuple[Any, Any]:
    """Pairs each row with every entry of `order` from the row's start to its end."""
    counts = np.maximum(ends - starts, 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, order[np.arange(len(rows)) + (starts - counts.cumsum() + counts)[rows]]


def key_groups(both: list[pd.Series], size: int, total: int, lone: list[pd.Series]) -> Any:
    """A number for each row of both tables, the same where their keys are.

    A row in which one of `lone` is missing shares its number with no row of the other table.
    """
    groups = np.zeros(total, "int64")
    if both:
        groups = group_numbers(both, sort=False).to_numpy("int64", copy=True)
    for values in lone:
        gaps = np.flatnonzero(values.isna())
        groups[gaps] = total + (gaps >= size)
    return groups


def match_equal(
    left: pd.DataFrame, right: pd.DataFrame, keys: list[Key], missing_match: bool
) -> tuple[Any, Any]:
    """An equi-join's pairs of left and right positions, ordered by left and then by right."""
    size = len(left)
    both = [concatenate(left[a], right[b]) for a, b, _ in keys]
    groups = key_groups(both, size, size + len(right), [] if missing_match else both)
    counts = np.bincount(groups[size:], minlength=len(groups) + 2)
    ends = counts.cumsum()[groups[:size]]
    return in_ranges(np.argsort(groups[size:], kind="stable"), ends - counts[groups[:size]], ends)


def _without(rows: Any, size: int) -> Any:
    return np.flatnonzero(np.bincount(rows, minlength=size) == 0)


def _outer(pairs: tuple[Any, Any], sizes: tuple[int, int], keep: Sequence[bool]) -> tuple[Any, Any]:
    """Adds unmatched rows, paired with -1: the first table's in place, the second's at the end."""
    rows, partners = pairs
    lone, lone_partners = (_without(side, size) for side, size in zip(pairs, sizes, strict=True))
    if keep[0]:
        places = rows.searchsorted(lone)
        rows, partners = np.insert(rows, places, lone), np.insert(partners, places, -1)
    if keep[1]:
        rows = np.append(rows, np.full(len(lone_partners), -1))
        partners = np.append(partners, lone_partners)
    return rows, partners


def join(
    left: pd.DataFrame,
    right: pd.DataFrame,
    on: Any = None,
    right_on: Any = None,
    *,
    how: str,
    tests: Sequence[str] = (),
    match: Callable[..., tuple[Any, Any]] = match_equal,
    missing_match: bool = True,
    right_leads: bool = False,
    multiple: str = "all",
    right_keys: str = "merged",
    suffixes: tuple[str, str] = (".x", ".y"),
    prefixes: tuple[str, str] = ("", ""),
    indicator: str | None = None,
) -> pd.DataFrame:
    """The left table's rows in their order, then the unmatched right ones. Or the reverse."""
    keys = [] if how == "cross" else _join_keys(left, right, on, right_on, tests)
    step = -1 if right_leads else 1
    turned = _swapped(keys) if right_leads else keys
    first, second = (left, right)[::step]
    compared, offered = second[list({key[1] for key in turned})], np.arange(len(second))
    if multiple != "all" and {test for _, _, test in keys} == {"=="}:
        # Pairing all the rows of a common key first would take the square of their number.
        offered = np.flatnonzero(~compared.duplicated(keep=multiple))
    rows, partners = match(first, compared.take(offered), turned, missing_match)
    partners = offered[partners]
    if multiple != "all":
        single = ~pd.Series(rows).duplicated(multiple).to_numpy()
        rows, partners = rows[single], partners[single]
    keep = (how in ("left", "full"), how in ("right", "full"))[::step]
    rows, partners = _outer((rows, partners), (len(first), len(second)), keep)[::step]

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
    match: Callable[..., tuple[Any, Any]] = match_equal,
    drop: bool = False,
    missing_match: bool = True,
) -> pd.DataFrame:
    """A semi join, or with `drop` an anti join."""
    keys = _join_keys(left, right, on, right_on, tests)
    right = right[list({key[1] for key in keys})].drop_duplicates(ignore_index=True)
    rows, _ = match(left, right, keys, missing_match)
    return left[(np.bincount(rows, minlength=len(left)) > 0) != drop].reset_index(drop=True)


def update_from(
    left: pd.DataFrame,
    right: pd.DataFrame,
    on: Any = None,
    right_on: Any = None,
    values: Callable[[pd.DataFrame], Mapping[str, pd.Series]] | None = None,
    tests: Sequence[str] = (),
    match: Callable[..., tuple[Any, Any]] = match_equal,
    mode: str = "update",
) -> pd.DataFrame:
    """An update join. Of several matches, the last wins.

    `values` is given the pairs of rows, with `i.` before the names of the partners' columns. By
    default those columns are copied. The mode `patch` sets only missing values, `upsert` appends
    the unmatched rows of `right`, and `lookup` leaves unmatched rows missing.
    """
    keys = _join_keys(left, right, on, right_on, tests)
    partners, rows = match(right, left, _swapped(keys), True)
    matched = take_or_blank(right, partners)
    if values is None:
        new = dict(matched.drop(columns=[key[1] for key in keys]).items())
    else:
        new = dict(values(take_or_blank(left, rows).assign(**matched.add_prefix("i."))))
    result = left.copy(deep=False)
    for name, column in new.items():
        open_rows = left[name].isna().to_numpy()[rows] if mode == "patch" else slice(None)
        old = None if mode == "lookup" else left.get(name)
        result[name] = with_values_at(old, len(left), rows[open_rows], column[open_rows])
    if mode == "upsert":
        return bind_rows(result, right.take(_without(partners, len(right))))
    return result


def join_all(
    tables: Any, join: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """The tables of a list or a dict, joined one after another."""
    return functools.reduce(join, tables.values() if isinstance(tables, dict) else tables)
