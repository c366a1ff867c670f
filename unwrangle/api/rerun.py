"""Running two versions of a script in scratch, to see whether they do the same."""

from __future__ import annotations

import filecmp
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from unwrangle.api.languages import start_trace
from unwrangle.core.event import Failure, Finished, RunOptions, StepRan
from unwrangle.core.source import Script
from unwrangle.core.table import Table
from unwrangle.inference.comparison import table_difference


@dataclass(frozen=True)
class Rerun:
    differences: tuple[str, ...]
    tables: int
    """How many of the tables that the script ends with were compared."""
    repeatable: bool
    """False where the script reads the clock or draws unseeded random numbers."""
    failure: Failure | None
    """The error of the script as it was."""


@dataclass(frozen=True)
class _Run:
    finished: Finished
    tables: dict[str, Table]
    repeatable: bool
    folder: Path


def rerun(original: Script, rewritten: Script, options: RunOptions) -> Rerun:
    with tempfile.TemporaryDirectory(prefix="unwrangle-") as scratch:
        first = _run(original, options, Path(scratch, "first"))
        second = _run(rewritten, options, Path(scratch, "second"))
        differences = tuple(_differences(first, second))
    return Rerun(differences, len(first.tables), first.repeatable, first.finished.failure)


def _run(script: Script, options: RunOptions, folder: Path) -> _Run:
    (folder / "files").mkdir(parents=True)
    latest: dict[str, Table] = {}
    repeatable = True
    with (
        (folder / "output").open("wb") as output,
        start_trace(
            script, replace(options, stdout=output.fileno(), sandbox=folder / "files")
        ) as trace,
    ):
        for event in trace:
            if isinstance(event, StepRan):
                repeatable &= event.drew_random != "unseeded" and not event.read_clock
                if event.site.target and event.outputs:
                    latest[event.site.target] = event.outputs[0]
    assert isinstance(event, Finished)
    by_id = {table.id: table for table in latest.values()}
    tables = {name: by_id[id] for name, id in event.variables.items() if id in by_id}
    return _Run(event, tables, repeatable, folder)


def _differences(first: _Run, second: _Run) -> Iterator[str]:
    if (first.finished.status, bool(first.finished.failure)) != (
        second.finished.status,
        bool(second.finished.failure),
    ):
        failure = second.finished.failure
        yield f"it fails: {failure.message}" if failure else "it ends with another exit status"
    if not filecmp.cmp(first.folder / "output", second.folder / "output", shallow=False):
        yield "it prints something else"
    for name, table in first.tables.items():
        if name not in second.finished.variables:
            yield f"it does not make the table {name}"
        elif name in second.tables and (found := table_difference(table, second.tables[name])):
            yield f"in the table {name}, {found.message}"
    # Other formats hold the time at which they were written.
    for file in (first.folder / "files").rglob("*"):
        twin = second.folder / file.relative_to(first.folder)
        if not twin.exists():
            yield f"it does not write {file.name}"
        elif file.suffix in (".csv", ".tsv", ".txt", ".json") and not filecmp.cmp(
            file, twin, False
        ):
            yield f"it writes another {file.name}"
