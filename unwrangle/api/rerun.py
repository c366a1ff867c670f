"""Running two versions of a script under the guard, to see whether they do the same."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from unwrangle.api.languages import start_trace
from unwrangle.core.event import Failure, Finished, RunOptions, StepMissed, StepRan, Unexamined
from unwrangle.core.source import Script
from unwrangle.core.table import Table
from unwrangle.privacy import Privacy
from unwrangle.tables.equality import table_difference
from unwrangle.tables.files import file_difference
from unwrangle.tracer.versions import full_path
from unwrangle.tracer.worker.kept import below


@dataclass(frozen=True)
class Rerun:
    differences: tuple[str, ...]
    tables: int
    """How many of the tables that the script ends with were compared."""
    repeatable: bool
    """False where the script as it was differs from itself in all that the new one differs in."""
    failure: Failure | None
    """The error of the script as it was."""
    unexamined: tuple[Unexamined, ...] = ()
    """Tables that were compared only as far as they are printed or saved."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Effects:
    finished: Finished
    tables: dict[str, Table]
    output: Path
    files: dict[str, Path]
    """What it wrote. A file that it removed is here too, and does not exist."""


def rerun(original: Script, rewritten: Script, options: RunOptions) -> Rerun:
    privacy = Privacy()
    with tempfile.TemporaryDirectory(prefix="unwrangle-") as scratch:
        first = _run(original, options, Path(scratch, "first"), privacy)
        second = _run(rewritten, options, Path(scratch, "second"), privacy)
        found = dict(_differences(first, second))
        # The clock, chance or an object's address is no fault of the rewrite.
        again = _run(original, options, Path(scratch, "again"), privacy) if found else first
        unsteady = dict(_differences(first, again)) if found else {}
    blamed = tuple(difference for subject, difference in found.items() if subject not in unsteady)
    end = first.finished
    result = Rerun(
        blamed or tuple(found.values()),
        len(first.tables),
        bool(blamed or not found),
        end.failure,
        end.unexamined,
        end.notes,
    )
    return privacy.redact(result)


def _run(script: Script, options: RunOptions, folder: Path, privacy: Privacy) -> _Effects:
    output, sandbox = folder / "output", folder / "files"
    sandbox.mkdir(parents=True)
    latest: dict[str, Table] = {}
    missed = []
    with (
        output.open("wb") as printed,
        start_trace(script, replace(options, stdout=printed.fileno(), sandbox=sandbox)) as trace,
    ):
        privacy.attach(trace)
        for event in trace:
            if isinstance(event, StepRan) and event.site.target and event.outputs:
                latest[event.site.target] = event.outputs[0]
            elif isinstance(event, StepMissed):
                missed.append(Unexamined("A step could not be recorded.", event.site.span.place))
    assert isinstance(event, Finished)
    by_id = {table.id: table for table in latest.values()}
    return _Effects(
        replace(event, unexamined=tuple(dict.fromkeys((*event.unexamined, *missed)))),
        {name: by_id[id] for name, id in event.variables.items() if id in by_id},
        output,
        {
            file.path: Path(below(str(sandbox), full_path(trace.folder, file.path)))
            for file in event.files
            if file.use != "read"
        },
    )


def _differences(first: _Effects, second: _Effects) -> Iterator[tuple[str, str]]:
    """Each with its subject."""
    old, new = first.finished, second.finished
    if (old.status, bool(old.failure)) != (new.status, bool(new.failure)):
        how = f"fails: {new.failure.message}" if new.failure else "ends with another exit status"
        yield "status", f"it {how}"
    if found := file_difference(first.output, second.output):
        yield f"output from line {found.line}", "it prints something else"
    for name, table in first.tables.items():
        if name not in new.variables:
            yield f"table {name}", f"it does not make the table {name}"
        elif name in second.tables and (cells := table_difference(table, second.tables[name])):
            yield f"table {name}", f"in the table {name}, {cells.message}"
    for name in first.files | second.files:
        before, after = first.files.get(name), second.files.get(name)
        if before is None or after is None or before.exists() != after.exists():
            yield f"file {name}", f"only one version writes or removes {name}"
        elif before.exists() and (found := file_difference(before, after)):
            yield f"file {name}", f"it writes another {name}: {found.message}"
