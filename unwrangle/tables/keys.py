"""Rows as numbers that are equal where their keys are, and the ways to pair those.

Lineage, the search for a join's keys, `compare` and `diff` all match rows through here.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from unwrangle.core.table import Column, Table
from unwrangle.tables.equality import in_one_type

Rows = NDArray[np.int64]
"""Positions of rows, from 0. Where it says so, -1 is no row."""
Pairs = tuple[Rows, Rows]
KeyPairs = Iterable[tuple[Column, Column]]


def value_codes(first: pa.Array, second: pa.Array) -> Pairs:
    """A small number for each cell of two columns. Missing values are equal to each other."""
    if (pair := in_one_type(first, second)) is None:
        return np.zeros(len(first), np.int64), np.ones(len(second), np.int64)
    encoded = pa.concat_arrays(pair).dictionary_encode(null_encoding="encode")
    codes = encoded.indices.to_numpy().astype(np.int64)
    return codes[: len(first)], codes[len(first) :]


def combined(
    columns: Iterable[Pairs], first_rows: int, second_rows: int, *, until_distinct: bool = False
) -> Pairs:
    """A number for each row of two tables, from the codes of their columns.

    `until_distinct` stops at the column that tells all of the first table's rows apart.
    """
    codes, count = np.zeros(first_rows + second_rows, np.int64), 1
    for more in map(np.concatenate, columns):
        levels = int(more.max(initial=0)) + 1
        if count * levels >= 2**62:
            codes, distinct = pd.factorize(codes)
            count = len(distinct)
        codes, count = codes * levels + more, count * levels
        if until_distinct and count >= first_rows and pd.Index(codes[:first_rows]).is_unique:
            break
    return codes[:first_rows], codes[first_rows:]


def row_codes(
    keys: KeyPairs, first_rows: int, second_rows: int, *, until_distinct: bool = False
) -> Pairs:
    """A number for each row of two tables, equal where the rows agree in the paired columns."""
    columns = (value_codes(first.values, second.values) for first, second in keys)
    return combined(columns, first_rows, second_rows, until_distinct=until_distinct)


def group_codes(table: Table, names: Sequence[str]) -> Rows:
    """A number for each row, equal where the rows agree in these columns."""
    columns = (value_codes(table[name].values, table[name].values[:0]) for name in names)
    return combined(columns, table.rows, 0)[0]


def is_key(table: Table, names: Sequence[str]) -> bool:
    """Whether no two rows agree in all of these columns."""
    return bool(pd.Index(group_codes(table, names)).is_unique)


def dense(first: Rows, second: Rows) -> Pairs:
    """The same grouping in numbers that are small enough to index an array of counts."""
    if max(first.max(initial=0), second.max(initial=0)) <= 2 * (len(first) + len(second)):
        return first, second
    codes = pd.factorize(np.concatenate([first, second]))[0]
    return codes[: len(first)], codes[len(first) :]


def frequencies(first: Rows, second: Rows) -> Pairs:
    """How often each of some `dense` codes stands on either side."""
    size = max(first.max(initial=0), second.max(initial=0)) + 1
    return np.bincount(first, minlength=size), np.bincount(second, minlength=size)


def match_counts(first: Rows, second: Rows) -> Pairs:
    """For each row of either table, how many rows of the other have its code."""
    first, second = dense(first, second)
    in_first, in_second = frequencies(first, second)
    return in_second[first], in_first[second]


def all_pairs(first: Rows, second: Rows) -> Pairs:
    """The positions of every pair of equal codes, as an inner join gives them."""
    left = pd.DataFrame({"code": first, "first": np.arange(len(first))})
    right = pd.DataFrame({"code": second, "second": np.arange(len(second))})
    pairs = left.merge(right, on="code")
    return pairs["first"].to_numpy(), pairs["second"].to_numpy()


def pairs_in_order(first: Rows, second: Rows) -> Pairs:
    """One to one: the nth row with a code pairs with the other side's nth, if it has one."""
    first, second = dense(first, second)
    counts, other_counts = frequencies(first, second)
    order, other_order = np.argsort(first, kind="stable"), np.argsort(second, kind="stable")
    nth = np.empty(len(first), np.int64)
    nth[order] = np.arange(len(first)) - (np.cumsum(counts) - counts)[first[order]]
    rows = np.flatnonzero(nth < other_counts[first])
    return rows, other_order[(np.cumsum(other_counts) - other_counts)[first[rows]] + nth[rows]]
