"""Explaining many scripts, with a report for each and an index page."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from unwrangle.api.explain import explain
from unwrangle.api.formats import SUFFIXES, Report
from unwrangle.api.running import PathLike
from unwrangle.api.writing import check_destination, write_whole
from unwrangle.core.errors import Refusal
from unwrangle.core.outcome import Outcome
from unwrangle.tracer.documents import SUFFIXES as SCRIPT_SUFFIXES

TIME_LIMIT = 600.0
_NOT_OWN = frozenset(["renv", "packrat", "node_modules", "site-packages", "__pycache__"])
_NOT_SCRIPTS = frozenset(["setup.py", "conftest.py", "__init__.py", "noxfile.py"])

Result = tuple[Outcome, str | None]
"""With the text of the report, which is written by the process that asked for it."""


def find_scripts(paths: Iterable[PathLike]) -> list[Path]:
    """Files as given, and the scripts in folders in the order of their names (2 before 10)."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise Refusal(f"{path} does not exist. Check the name and the folder.")
        scripts = sorted(_scripts_in(path), key=_natural_order) if path.is_dir() else [path]
        if not scripts:
            raise Refusal(f"{path} holds no .R, .py, .Rmd, .qmd or .ipynb file.")
        found += scripts
    return list(dict.fromkeys(found))


def _scripts_in(top: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(top):
        is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
        folders[:] = [f for f in folders if not (is_environment or f[0] == "." or f in _NOT_OWN)]
        for name in () if is_environment else files:
            if (
                name.lower().endswith(SCRIPT_SUFFIXES)
                and name[0] != "."
                and name not in _NOT_SCRIPTS
            ):
                yield Path(folder, name)


def _natural_order(path: Path) -> list[list[str]]:
    return [
        [p.zfill(20) if p.isdigit() else p for p in re.split(r"(\d+)", part.lower())]
        for part in path.parts
    ]


def explain_folder(
    paths: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    report: Report | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[Outcome], None] | None = None,
    **options: Any,
) -> list[Outcome]:
    """Run every script, and write its report and `index.html` into the folder `output`.

    Scripts may feed each other, so they run in order, `jobs` at a time, on `executor` if there is
    one. One that fails does not stop the rest. `options` are those of `explain`.
    """
    from unwrangle.report.html.index import to_index

    scripts = find_scripts([paths] if isinstance(paths, str | os.PathLike) else paths)
    if jobs < 1:
        raise Refusal(f"Cannot run {jobs} scripts at a time. Give --jobs 1 or more.")
    folder, report = Path(output), report or Report()
    folder.mkdir(parents=True, exist_ok=True)
    check_destination(folder / "index.html", scripts)
    top = Path(os.path.commonpath([script.absolute().parent for script in scripts]))
    options["time_limit"] = options.get("time_limit") or TIME_LIMIT
    outcomes: dict[Path, Outcome] = {}
    with ExitStack() as stack:
        if executor is None and jobs > 1:
            executor = stack.enter_context(ProcessPoolExecutor(jobs, get_context("spawn")))
        for outcome, text in _results(scripts, report, options, jobs, executor):
            if text is not None:
                name = f"{outcome.script.absolute().relative_to(top)}{SUFFIXES[report.format]}"
                outcome = replace(outcome, report=Path(name))
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                check_destination(folder / name, outcome.reads)
                write_whole(folder / name, text)
            outcomes[outcome.script] = outcome
            if progress:
                progress(outcome)
    in_order = [outcomes[script] for script in scripts]
    check_destination(folder / "index.html", [f for o in in_order for f in (*o.reads, *o.writes)])
    write_whole(folder / "index.html", to_index(in_order, top))
    return in_order


def _results(
    scripts: Sequence[Path],
    report: Report,
    options: dict[str, Any],
    jobs: int,
    executor: Executor | None,
) -> Iterator[Result]:
    here = Path.cwd()
    if executor is None:
        yield from (_explain_one(script, here, report, options) for script in scripts)
        return
    waiting = list(reversed(scripts))
    running: dict[Future[Result], Path] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                script = waiting.pop()
                running[executor.submit(_explain_one, script, here, report, options)] = script
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                script = running.pop(future)
                if lost := future.exception():
                    yield Outcome(script, error=f"Its worker was lost: {type(lost).__name__}"), None
                else:
                    yield future.result()
    finally:
        for future in running:
            future.cancel()


def _explain_one(script: Path, here: Path, report: Report, options: dict[str, Any]) -> Result:
    """`here` is the caller's folder, which need not be that of a worker on a cluster."""
    report = replace(report)
    is_script = script.suffix.lower() in (".r", ".py")
    cwd = here / (options.get("cwd") or (Path() if is_script else script.parent))
    path = script if Path.cwd() == here else here / script
    with open(os.devnull, "wb") as nowhere:
        quiet = {**options, "cwd": cwd, "stdout": nowhere.fileno(), "stderr": nowhere.fileno()}
        try:
            told = explain(path, data=report.data, watchers=[report], **quiet)
        except Refusal as refusal:
            return Outcome(script, error=str(refusal)), None
    files = [((cwd / file.path).resolve(), file.use == "read") for file in told.files]
    outcome = Outcome(
        script,
        error=told.error.message if told.error else None,
        steps=len(told.steps),
        verified=sum(step.evidence == "verified" for step in told.steps),
        findings=tuple(finding.kind for step in told.steps for finding in step.findings),
        reads=tuple(file for file, is_read in files if is_read),
        writes=tuple(file for file, is_read in files if not is_read),
    )
    return outcome, report.write(told)
