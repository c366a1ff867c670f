"""The keys and options of a `groupby` or a `resample`, read without computing its groups."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from ...worker.labels import name_of
from .kinds import KINDS, SERIES


class Key(NamedTuple):
    column: str
    result: str
    """Its name in what the groups are summarised to."""
    values: Any = None
    """For a key that is none of the table's columns."""


def group_keys(grouped: Any, names: list[str], labels: list[Any], levels: int) -> list[Key]:
    groupings = _grouper(grouped).groupings
    keys: list[Key] = []
    for position, grouping in enumerate(groupings):
        label = grouping.name
        unnamed = "index" if len(groupings) == 1 else f"level_{position}"
        result = unnamed if label is None else name_of(label)
        column = _column_of(grouped, grouping, names, labels, levels)
        if column is None:
            column = result
            while column in names or any(column == key.column for key in keys):
                column += " (key)"
            keys.append(Key(column, result, _key_values(grouping, _grouper(grouped))))
        else:
            keys.append(Key(column, result))
    return keys


def grouped_rows(grouped: Any) -> Any:
    """The table that was grouped. Grouping by time alone sorts it first, which is undone here."""
    order = _unsorting(_grouper(grouped))
    return grouped.obj if order is None else grouped.obj.take(order)


def _unsorting(grouper: Any) -> Any:
    """Bins of time know the order in which they took the rows."""
    indexer = vars(grouper).get("indexer") if type(grouper).__name__ == "BinGrouper" else None
    return None if indexer is None else indexer.argsort()


def _grouper(grouped: Any) -> Any:
    return vars(grouped).get("_grouper") or grouped.grouper


def _column_of(
    grouped: Any, grouping: Any, names: list[str], labels: list[Any], levels: int
) -> str | None:
    if _frequency(grouped, grouping):
        return None
    asked = grouping.level if grouping.level is not None else vars(grouped).get("level")
    if asked is not None and (grouping.level is not None or grouped.keys is None):
        asked = asked[0] if isinstance(asked, (list, tuple)) else asked
        level = grouped.obj.index._get_level_number(asked)
        return names[level] if level < levels else None
    same = [name for name, label in zip(names, labels) if name_of(label) == name_of(grouping.name)]
    if grouping.name is None or not same:
        return None
    if same[-1] in names[levels:]:
        return same[-1] if grouping.in_axis and KINDS[type(grouped.obj)] != SERIES else None
    # A level that is named as a key reaches the grouping as its values alone.
    keys = grouped.keys if isinstance(grouped.keys, list) else [grouped.keys]
    return same[0] if any(type(key) is str and key == grouping.name for key in keys) else None


def _key_values(grouping: Any, grouper: Any) -> Any:
    numpy, vector = sys.modules["numpy"], grouping.grouping_vector
    if hasattr(vector, "groupings"):  # a Grouper among other keys
        return _key_values(vector.groupings[0], vector)
    if type(grouper).__name__ == "BinGrouper":  # its own vector leaves out missing times
        labels = grouper.binlabels.repeat(numpy.diff(grouper.bins, prepend=0))._values
        order = _unsorting(grouper)
        return labels if order is None else labels.take(order)
    vector = getattr(vector, "_values", vector)
    return vector if hasattr(vector, "dtype") else numpy.asarray(vector)


def _frequency(grouped: Any, grouping: Any = None) -> str | None:
    held = vars(grouped)
    asked = [held.get("_timegrouper"), held.get("groupby"), held.get("keys")]
    if isinstance(asked[-1], list):
        asked = asked[-1] if grouping is None else [getattr(grouping, "_orig_grouper", None)]
    found = (key.freq.freqstr for key in asked if type(key).__name__ == "TimeGrouper")
    return next(found, None)


def group_options(grouped: Any) -> dict[str, Any]:
    held = vars(grouped)
    defaults = {
        "as_index": True,
        "sort": True,
        "dropna": True,
        "observed": False,
        "group_keys": True,
    }
    options: dict[str, Any] = {
        name: held[name] if isinstance(held.get(name), bool) else default
        for name, default in defaults.items()
    }
    if frequency := _frequency(grouped):
        options["frequency"] = frequency
    if type(grouped).__name__.endswith("Resampler"):
        options["is_resampler"] = True
    if held.get("axis"):
        options["is_of_columns"] = True
    return options


def selection(grouped: Any) -> dict[str, Any]:
    picked = vars(grouped).get("_selection")
    is_series = KINDS[type(grouped.obj)] == SERIES
    is_one = picked is not None and not sys.modules["pandas"].api.types.is_list_like(picked)
    if is_series and grouped.obj.name is not None:
        picked = [grouped.obj.name]
    elif is_one:
        picked = [picked]
    names = None if picked is None else [name_of(label) for label in picked]
    return {"selection": names, "is_series": is_series or is_one}
