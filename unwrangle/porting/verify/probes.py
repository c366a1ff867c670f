"""Altered copies of a step's input, on which R and pandas must agree too."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator

from unwrangle.core.event import StepRan
from unwrangle.core.table import Column, Table
from unwrangle.porting.translate.recording import Recording, tables_in
from unwrangle.r_support.rerun import Alteration, NoResult

MOST_ROWS = 300
"""A larger table is sampled. One that a step only looks things up in may have ten times as many."""
MOST_COLUMNS = 40
UNSEEN = "Zz unseen"


def _columns_to_alter(table: Table, code: str, generator: random.Random) -> list[Column]:
    """Those that the step names come first, if there are too many to alter all."""
    plain = [c for c in table.columns[table.index :] if c.type not in ("list", "other")]
    generator.shuffle(plain)
    return sorted(plain, key=lambda c: c.name not in code and c.name not in table.groups)[
        :MOST_COLUMNS
    ]


def _alterations(table: Table, code: str, most: int) -> Iterator[tuple[str, Alteration]]:
    generator = random.Random(f"{table.names} {table.rows}")
    rows = sorted(generator.sample(range(table.rows), min(table.rows, most)))
    places, columns = range(len(rows)), _columns_to_alter(table, code, generator)

    def random_rows(share: float) -> set[int]:
        return set(generator.sample(places, max(round(len(rows) * share), min(len(rows) - 1, 1))))

    gaps = {column.name: random_rows(0.15) for column in columns}
    sources = {
        name: [None if row in gone else row for row in places] for name, gone in gaps.items()
    }
    yield "missing values", Alteration(rows, sources)

    few = {column.name: generator.sample(places, min(len(rows), 3)) for column in columns}
    tied = {
        name: [generator.choice(common) if generator.random() < 0.4 else row for row in places]
        for name, common in few.items()
    }
    yield "ties and duplicate keys", Alteration(generator.choices(rows, k=len(rows)), tied)

    texts = [column for column in columns if column.type in ("text", "category")]
    cells = {column.name: dict.fromkeys(sorted(random_rows(0.1) - {0}), UNSEEN) for column in texts}
    yield (
        "shuffled rows and an unseen group",
        Alteration(generator.sample(rows, len(rows)), {}, cells),
    )


def _has_lists(ran: StepRan) -> bool:
    return any(
        column.type in ("list", "other") for table in ran.outputs for column in table.columns
    )


def probes(
    recording: Recording, ran: StepRan, references: Iterable[str]
) -> Iterator[tuple[str, StepRan]]:
    """What R gives on each altered input. One on which R fails is no test."""
    taken = tables_in([ran.values.get(reference) for reference in references])
    tables = [table for table in ran.inputs if table.rows and table in taken][:4]
    if not tables or ran.drew_random != "no" or ran.read_clock:
        return
    code = ran.site.span.text
    each = (
        _alterations(t, code, MOST_ROWS * (10 if place else 1)) for place, t in enumerate(tables)
    )
    for changes in zip(*each, strict=True):
        again = recording.trace.rerun(
            ran, {t.id: change for t, (_, change) in zip(tables, changes, strict=True)}
        )
        if isinstance(again, NoResult) and not again.was_tried:
            recording.unprobed[ran.site] = again.message
            return
        # R's answer to duplicate keys in a pivot is a warning and cells that hold lists.
        if isinstance(again, StepRan) and _has_lists(again) <= _has_lists(ran):
            yield changes[0][0], again
