"""`compare`: run two scripts on the same inputs, and say where their results part."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from unwrangle.api.languages import language_of, read_step, start_trace
from unwrangle.api.running import HowToRun, PathLike, Watchers, run_options
from unwrangle.comparing.judging import Judge
from unwrangle.comparing.result import ComparedScript, Comparison
from unwrangle.comparing.run import Run
from unwrangle.core.event import RunOptions
from unwrangle.core.source import Script
from unwrangle.inference.infer import infer
from unwrangle.privacy import Privacy
from unwrangle.tables.numbers import check_tolerance
from unwrangle.tracer.documents import read_script


def compare(
    first: PathLike,
    second: PathLike,
    *,
    data: bool = True,
    ignore_order: bool = False,
    tolerance: float | None = None,
    watchers: Watchers = (),
    **how: Unpack[HowToRun],
) -> Comparison:
    """Run two scripts or documents, in either language, and compare their results.

    Each runs once, under a guard that keeps it from changing any file. With `data=False` the
    result holds no value from the data. With `ignore_order` the order of rows is no difference.
    Numbers may differ by `tolerance`: a share of their size, or below 1 an amount.
    """
    check_tolerance(tolerance)
    scripts, options = [read_script(Path(path)) for path in (first, second)], run_options(how)
    privacy = Privacy(data)
    with tempfile.TemporaryDirectory(prefix="unwrangle-") as scratch:
        (one, told), (other, other_told) = (
            _run(script, label, Path(scratch, str(side)).resolve(), options, privacy, watchers)
            for side, (script, label) in enumerate(zip(scripts, _labels(scripts), strict=True))
        )
        notes = tuple(dict.fromkeys((*_notes(one), *_notes(other))))
        if told.error or other_told.error:
            return privacy.redact(Comparison("failed", (told, other_told), notes=notes))
        one.tolerance = other.tolerance = tolerance
        judge = Judge((one, other), ignore_order=ignore_order)
        found = tuple(judge.results), tuple(judge.locator.partings())
        unexamined = (*one.end.unexamined, *other.end.unexamined)
        return privacy.redact(
            Comparison(
                judge.verdict(), (told, other_told), *found, (*notes, *judge.notes), unexamined
            )
        )


def _notes(run: Run) -> Iterator[str]:
    yield from run.end.notes
    if run.unseen:
        yield (
            f"Not every pass through the step at {run.unseen[0]} was traced. What those passes "
            "made is compared only where a later step uses it, or it is saved or printed."
        )


def _labels(scripts: Sequence[Script]) -> list[str]:
    choices = (
        ["R" if language_of(script) == "r" else "pandas" for script in scripts],
        [script.path.name for script in scripts],
        [str(script.path) for script in scripts],
    )
    return next((pair for pair in choices if pair[0] != pair[1]), ["run 1", "run 2"])


def _run(
    script: Script,
    label: str,
    folder: Path,
    options: RunOptions,
    privacy: Privacy,
    watchers: Watchers,
) -> tuple[Run, ComparedScript]:
    language, path = language_of(script), str(script.path)
    cwd = options.cwd or script.folder
    run = Run(folder, cwd, language, label)
    with (
        run.printed.open("wb") as printed,
        start_trace(
            script, replace(options, stdout=printed.fileno(), sandbox=run.sandbox)
        ) as trace,
    ):
        privacy.attach(trace)
        events = run.watching(trace)
        explanation = infer(
            events,
            read_step,
            script=path,
            language=language,
            privacy=privacy,
            programs=lambda: trace.programs,
            watchers=[run, *watchers],
        )
    # These have our own faults too, and without `data` no message that may quote a value.
    run.end = replace(
        run.end,
        failure=explanation.error,
        notes=explanation.notes,
        unexamined=explanation.unexamined,
    )
    run.programs = trace.own_programs
    if options.stdout is not None:
        with (
            run.printed.open("rb") as printed_before,
            os.fdopen(options.stdout, "wb", closefd=False) as out,
        ):
            shutil.copyfileobj(printed_before, out)
    files = tuple(file.path for file in run.end.files)
    sources = tuple(dict.fromkeys([*script.sources, *(each.source for each in trace.programs)]))
    return run, ComparedScript(path, language, label, run.end.failure, files, sources)
