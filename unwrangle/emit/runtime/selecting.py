"""Picking and moving columns by what their names and types are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from unwrangle.emit.runtime.values import is_scalar, type_of, vector


def plain_values(x: Any) -> list[Any]:
    """One value or several as a list, with None for a missing one."""
    return list(vector(x).to_numpy(object, na_value=None))


def name_list(names: Any) -> list[Any]:
    return [names] if is_scalar(names) else list(names)


def any_of(*selections: Iterable[str]) -> list[str]:
    """The names in any of the lists, each where it first stands."""
    return list(dict.fromkeys(name for names in selections for name in names))


def columns_at(table: pd.DataFrame, positions: Any) -> list[str]:
    return any_of(table.columns[int(position)] for position in name_list(positions))


def indexed_names(columns: Iterable[str], index: Any) -> list[str]:
    """The names that R's `[` picks by names, flags, positions from 1 or negative positions."""
    names, values = list(columns), plain_values(index)
    if any(isinstance(value, str) for value in values):
        return values
    if values and all(isinstance(value, bool) for value in values):
        return [name for place, name in enumerate(names) if values[place % len(values)]]
    if any(value < 0 for value in values):
        return [name for place, name in enumerate(names, 1) if -place not in values]
    return [names[int(value) - 1] for value in values if value]


def columns_between(table: pd.DataFrame, first: str | None, last: str | None) -> list[str]:
    """From one column to another, both included, and backwards if the first stands later."""
    names = list(table)
    start = 0 if first is None else names.index(first)
    end = len(names) - 1 if last is None else names.index(last)
    return names[start : end + 1] or names[end : start + 1][::-1]


def columns_matching(table: pd.DataFrame, patterns: Any, kind: str, ignore_case: bool) -> list[str]:
    form = {"prefix": "^{}", "suffix": r"{}\Z", "substring": "{}"}.get(kind)
    regexes = [form.format(re.escape(text)) if form else text for text in patterns]
    flags = re.IGNORECASE if ignore_case else 0
    return any_of(name for regex in regexes for name in table if re.search(regex, name, flags))


def columns_of_type(table: pd.DataFrame, *types: str) -> list[str]:
    return [name for name, values in table.items() if type_of(values) in types]


def relocated(
    names: Sequence[str], moved: Sequence[str], before: Sequence[str], after: Sequence[str]
) -> list[str]:
    place = min(map(names.index, before), default=max(map(names.index, after), default=-1) + 1)
    ahead = [name for name in names[:place] if name not in moved]
    return any_of(ahead, moved, names)


def relocate(
    table: pd.DataFrame,
    columns: Sequence[str],
    before: Sequence[str] = (),
    after: Sequence[str] = (),
) -> pd.DataFrame:
    """Moves the columns to the front, or before or after some others."""
    return table[relocated(list(table), columns, before, after)]
