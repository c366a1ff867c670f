"""The names that columns go by. pandas labels may be anything, and may repeat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any


def name_of(label: Any) -> str:
    if isinstance(label, tuple):
        return "_".join(str(part) for part in label if not (isinstance(part, str) and not part))
    return str(label)


def names_of(labels: Sequence[Any], levels: Sequence[Any] = ()) -> list[str]:
    """Distinct names for the levels of an index and then for the columns.

    A column that repeats a name gets `.1`, `.2`. A level without a name is `index`, or `level_0`
    and so on, as `reset_index` has it; one with the name of a column gets ` (index)`.
    """
    wanted = [name_of(label) for label in labels]
    reserved, repeats = set(wanted), dict.fromkeys(wanted, -1)
    names = []
    for name in wanted:
        repeats[name] += 1
        while repeats[name] and f"{name}.{repeats[name]}" in reserved:
            repeats[name] += 1
        names.append(f"{name}.{repeats[name]}" if repeats[name] else name)
        reserved.add(names[-1])
    leading = []
    for position, level in enumerate(levels):
        unnamed = "index" if len(levels) == 1 and "index" not in reserved else f"level_{position}"
        name = unnamed if level is None else name_of(level)
        while name in reserved:
            name += " (index)"
        reserved.add(name)
        leading.append(name)
    return leading + names
