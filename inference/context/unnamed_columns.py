"""Saying what a loaded table's columns hold, where its headers say nothing."""

from __future__ import annotations

import re
from dataclasses import replace

from unwrangle.core.explanation import Explanation
from unwrangle.core.table import Table
from unwrangle.inference.examine import Examined
from unwrangle.wording.counts import listed

_BLANK = re.compile(r"(V|X|col(umn)?|var|field|Unnamed:|\.\.\.)?[ _.]?\d*", re.IGNORECASE)


def meanings_of(table: Table) -> dict[str, str]:
    """The meanings that are sure enough to show, by column."""
    import pyarrow as pa

    from unwrangle.inference.context.meanings import column_meanings

    if len(table.columns) < 2:  # a column without neighbours is often misjudged
        return {}
    found = column_meanings(pa.table([column.values for column in table.columns], table.names))
    return {name: m.name for name, m in zip(table.names, found, strict=True) if m.trusted}


class UnnamedColumns:
    """A watcher of steps, whose findings are added to the finished explanation."""

    def __init__(self) -> None:
        self._found: dict[int, tuple[str, dict[str, str]]] = {}

    def __call__(self, examined: Examined) -> None:
        if examined.step.type != "create_tables_load" or examined.number in self._found:
            return
        for table in examined.ran.outputs[:1]:
            blank = {name for name in table.names if _BLANK.fullmatch(name)}
            if 2 * len(blank) > len(table.names):
                found, words = meanings_of(table), examined.words
                meanings = {words.key(name): found[name] for name in found if name in blank}
                words.privacy.allowed.allow(" ".join(meanings.values()))
                self._found[examined.number] = (table.id, meanings)

    def added_to(self, explanation: Explanation) -> Explanation:
        steps, tables = list(explanation.steps), dict(explanation.tables)
        for number, (key, meanings) in self._found.items():
            if meanings and key in tables:
                said = listed([f"{name} looks like {kind}" for name, kind in meanings.items()], 160)
                steps[number] = replace(steps[number], details=(*steps[number].details, said))
                columns = (replace(c, meaning=meanings.get(c.name)) for c in tables[key].columns)
                tables[key] = replace(tables[key], columns=tuple(columns))
        return replace(explanation, steps=tuple(steps), tables=tables)
