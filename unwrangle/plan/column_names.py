"""Rules for picking, ordering and naming columns, on plain lists of names.

The schema pass and the runtime helpers both follow them. Ports copy these functions, so this file
imports only the standard library.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any


def any_of(*selections: Iterable[str]) -> list[str]:
    """The names in any of the lists, each where it first stands."""
    return list(dict.fromkeys(name for names in selections for name in names))


def columns_between(columns: Iterable[str], first: str | None, last: str | None) -> list[str]:
    """From one column to another, both included, and backwards if the first stands later."""
    names = list(columns)
    start = 0 if first is None else names.index(first)
    end = len(names) - 1 if last is None else names.index(last)
    return names[start : end + 1] or names[end : start + 1][::-1]


def columns_matching(
    names: Iterable[str], patterns: Any, kind: str, ignore_case: bool
) -> list[str]:
    form = {"prefix": "^{}", "suffix": r"{}\Z", "substring": "{}"}.get(kind)
    regexes = [form.format(re.escape(text)) if form else text for text in patterns]
    flags = re.IGNORECASE if ignore_case else 0
    return any_of(name for regex in regexes for name in names if re.search(regex, name, flags))


def names_at_index(names: list[str], values: list[Any]) -> list[str]:
    """The names that R's `[` picks by names, flags, positions from 1 or negative positions."""
    if any(isinstance(value, str) for value in values):
        return values
    if values and all(isinstance(value, bool) for value in values):
        return [name for place, name in enumerate(names) if values[place % len(values)]]
    if any(value < 0 for value in values):
        return [name for place, name in enumerate(names, 1) if -place not in values]
    return [names[int(value) - 1] for value in values if value]


def numbered_repeats(given: Iterable[str], sep: str = ".") -> list[str]:
    """As R's `make.unique`: a, a.1, a.2."""
    names = list(given)
    taken, seen, counts = set(names), set(), Counter[str]()
    for place, name in enumerate(names):
        while names[place] in seen or (names[place] != name and names[place] in taken):
            counts[name] += 1
            names[place] = f"{name}{sep}{counts[name]}"
        seen.add(names[place])
    return names


def relocated(
    names: Sequence[str], moved: Sequence[str], before: Sequence[str], after: Sequence[str]
) -> list[str]:
    place = min(map(names.index, before), default=max(map(names.index, after), default=-1) + 1)
    ahead = [name for name in names[:place] if name not in moved]
    return any_of(ahead, moved, names)


def merged_keys(
    keys: Sequence[tuple[str, str, str]], right_keys: str, right_leads: bool
) -> list[tuple[str, str]]:
    """The pairs of keys that become one column. A key is a left name, a right name and a test."""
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


def placed(names: list[str], source: str, new: Sequence[str], where: str) -> list[str]:
    """The names with new ones `instead` of the source, `after` or `before` it, or at the `end`."""
    if where == "end":
        return any_of(names, new)
    place = names.index(source)
    ahead, behind = names[: place + (where == "after")], names[place + (where != "before") :]
    return [*(n for n in ahead if n not in new), *new, *(n for n in behind if n not in new)]


def united(names: list[str], name: str, sources: Sequence[str], keep: bool) -> list[str]:
    place = min(map(names.index, sources), default=len(names))
    others = [
        [n for n in part if n != name and (keep or n not in sources)]
        for part in (names[:place], names[place:])
    ]
    return [*others[0], name, *others[1]]


def repaired_names(names: Sequence[str], repeated: str) -> list[str]:
    """A name that stands twice is numbered (a, a.1), or takes its position (a...1, a...3)."""
    if repeated != "by_position":
        return numbered_repeats(names)
    counts = Counter(names)
    return [
        f"{name}...{place}" if counts[name] > 1 else name for place, name in enumerate(names, 1)
    ]
