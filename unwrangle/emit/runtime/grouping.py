"""Working on a table group by group."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from unwrangle.emit.runtime.selecting import relocate
from unwrangle.emit.runtime.stacking import bind_rows, expand
from unwrangle.emit.runtime.tables import take_or_blank
from unwrangle.emit.runtime.taking import groups_of
from unwrangle.emit.runtime.text import paste


def gather_groups(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Brings each group's rows together, in the order in which the groups appear."""
    return table.take(np.argsort(groups_of(table, keys), kind="stable")).reset_index(drop=True)


def _groups(
    table: pd.DataFrame, keys: Sequence[str], keep_empty: bool
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """The keys of each group, and its rows."""
    labels = expand(table, *keys) if keep_empty else table[list(keys)].drop_duplicates()
    groups = groups_of(pd.concat([labels, table[list(keys)]]), keys)[len(labels) :]
    rows = table.take(np.argsort(groups, kind="stable"))
    ends = np.bincount(groups, minlength=len(labels)).cumsum()
    starts = np.append(0, ends)[:-1]
    return labels, [
        rows.iloc[a:b].reset_index(drop=True) for a, b in zip(starts, ends, strict=True)
    ]


def by_group(
    table: pd.DataFrame,
    keys: Sequence[str],
    function: Callable[[pd.DataFrame], pd.DataFrame],
    keep_empty: bool = False,
    keys_first: bool = False,
) -> pd.DataFrame:
    """The tables that the function makes of each group, one below the other, with their keys."""
    labels, groups = _groups(table, keys, keep_empty)
    results = [function(group) for group in groups] or [function(table).head(0)]
    beside = take_or_blank(labels, np.repeat(np.arange(len(results)), list(map(len, results))))
    result = bind_rows(results)
    lacking = [key for key in keys if keys_first or key not in result]
    return relocate(result.assign(**beside), lacking)


def split_table(
    table: pd.DataFrame, keys: Sequence[str], keep_keys: bool = True, keep_empty: bool = False
) -> dict[Any, pd.DataFrame]:
    """A table for each group, under the group's keys as text."""
    labels, groups = _groups(table, keys, keep_empty)
    names = paste(*(labels[key] for key in keys), sep=".")
    parts = groups if keep_keys else [group.drop(columns=keys) for group in groups]
    return dict(zip(names, parts, strict=True))
