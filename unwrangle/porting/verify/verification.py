"""Running a port beside R's record, under a guard of its own."""

from __future__ import annotations

import ast
import json
import os
import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from queue import Queue
from typing import NamedTuple

from unwrangle.core.bounds import cells_in
from unwrangle.core.event import Deferred, OwnFunction, StepRan, Unseen, Value
from unwrangle.porting.assembly import Assembled
from unwrangle.porting.translate.marks import STEP_MARK, unmarked, with_names
from unwrangle.porting.translate.recording import Recording
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.verify.expectations import Check, Expected, Job
from unwrangle.porting.verify.probes import probes
from unwrangle.r_support.installation import rpy2_settings
from unwrangle.tracer.guard.choice import start_guard
from unwrangle.tracer.process import Worker
from unwrangle.tracer.worker.kept import below

_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".svg", ".tif", ".tiff", ".bmp", ".eps", ".ps")
_OWN_FORMATS = (".rds",)
_CELLS_PER_SECOND = 5_000_000
"""A script that took R long is given as much room as one with this much more data."""
_SECONDS, _TIMES_AS_LONG = 120, 100
"""Unless the user sets a limit, the port's whole run may take these on top of a multiple of R's."""


class Outcome(NamedTuple):
    faults: dict[int, str]
    """By the number of the step."""
    broken: dict[int, str]
    """By the number of the statement."""
    probed: dict[int, int]
    unreached: list[int]
    """The steps that R passed through more often than the port."""
    endings: list[str]
    files: dict[str, str | None]
    incomplete: bool
    """A statement failed, so that the endings say little."""
    unlike: tuple[int, ...] = ()
    """The random steps whose draws were not R's."""


def _is_data(value: Value) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_data, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, Unseen | OwnFunction | Deferred)


def _expected(ran: StepRan, number: int = -1, file: str | None = None) -> Expected:
    values = {name: value for name, value in ran.values.items() if _is_data(value)}
    return Expected(
        number, values, ran.inputs, ran.outputs, ran.drew_random != "no" or ran.read_clock, file
    )


def _same_code(marked: str, delivered: str) -> bool:
    def dumped(text: str) -> str:
        tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value = ast.Constant("")  # the formatter indents docstrings anew
        return ast.dump(tree)

    return dumped(unmarked(marked)) == dumped(delivered)


class Verifier:
    """Keeps R's answers to the probes, for a port that is checked again after a change."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._probes: dict[StepRan, tuple[tuple[str, Expected], ...]] = {}

    def _saved(self, ran: StepRan) -> Expected:
        return _expected(ran, file=next((path for path, use in ran.files if use == "write"), None))

    def _probed(self, ran: StepRan, references: Iterable[str]) -> tuple[tuple[str, Expected], ...]:
        if ran not in self._probes:
            self._probes[ran] = tuple(
                (label, self._saved(again))
                for label, again in probes(self.recording, ran, references)
            )
        return self._probes[ran]

    def _job(self, translation: Translation, port: Assembled, home: Path, prefix: str) -> Job:
        recording, names = self.recording, port.names
        used = {int(number) for text in port.marked.values() for number in STEP_MARK.findall(text)}
        sites = list(dict.fromkeys(translation.steps[number].site for number in sorted(used)))
        checks = {}
        for number in sorted(used):
            step = translation.steps[number]
            passes = recording.passes.get(step.site, [])
            typical = max(step.passes, key=lambda ran: sum(table.rows > 0 for table in ran.inputs))
            code = with_names(translation.names.uncaptured(step.code), names) if step.code else ""
            saves_row_names = (
                not typical.outputs and step.has_row_names
            )  # a probe's rows have others
            probed = self._probed(typical, step.tables.values()) if code else ()
            checks[number] = Check(
                sites.index(step.site),
                code,
                {names[token]: reference for token, reference in step.tables.items()},
                {with_names(token, names): about for token, about in step.variables.items()},
                tuple(with_names(unmarked(token), names) for token in step.unreproducible),
                tuple(names[token] for token in step.has_row_names),
                step.result.code.shape if step.result else "table",
                bool(step.result and step.result.element.has_row_names),
                step.is_stub,
                step.site in recording.repeated,
                typical is not step.passes[0],
                step.site in recording.unprobed,
                frozenset(passes.index(ran) for ran in step.passes if ran in passes),
                self._saved(typical) if step.rehearsed else None,
                () if saves_row_names else probed,
            )
        by_id = {
            t.id: t
            for passes in recording.passes.values()
            for ran in passes
            for t in (*ran.inputs, *ran.outputs)
        }
        tokens = {name: translation.names.token(name) for name in recording.finished.variables}
        start = os.path.realpath(recording.trace.folder)
        written = {
            file.path: os.path.normpath(os.path.join(start, file.path))
            for file in recording.finished.files
            if file.use != "read"
        }
        return Job(
            port.marked,
            checks,
            {
                n: tuple(_expected(ran, i) for i, ran in enumerate(recording.passes.get(site, ())))
                for n, site in enumerate(sites)
            },
            {
                names.get(tokens[name], name): by_id[id]
                for name, id in recording.finished.variables.items()
                if id in by_id
                and (name in translation.top.defined or name in translation.assigned)
                and by_id[id].form != "matrix"
            },
            {
                shown: (prefix + path, theirs)
                for shown, path in written.items()
                if os.path.isfile(theirs := below(str(recording.trace.sandbox), path))
                and not path.lower().endswith((*_PICTURES, *_OWN_FORMATS, ".parquet"))
            },
            str(home),
            cells_in(by_id.values()) + int(recording.trace.seconds * _CELLS_PER_SECOND),
            recording.trace.options.arguments,
        )

    @contextmanager
    def _checker_process(self) -> Iterator[tuple[Worker, Path, str, Queue[bytes | None]]]:
        """It starts from the files as R found them, and loads pandas while R runs the probes."""
        trace, lines = self.recording.trace, Queue[bytes | None]()
        limit = trace.options.time_limit or _SECONDS + _TIMES_AS_LONG * trace.seconds
        with (
            tempfile.TemporaryDirectory(dir=trace.scratch) as scratch,
            closing(start_guard(trace.folder, Path(scratch), trace.options)) as guard,
            Path(scratch, "errors").open("wb") as errors,
            closing(
                Worker(
                    [sys.executable, "-P", "-B", "-m", "unwrangle.porting.verify.port_runner"],
                    folder=trace.folder,
                    environment={**os.environ, **rpy2_settings(trace.options.r)},
                    options=replace(trace.options, stderr=errors.fileno(), time_limit=limit),
                    settings={"scratch": scratch},
                    hear=lines.put,
                    guard=guard,
                )
            ) as worker,
        ):
            yield worker, Path(scratch), guard.prefix, lines

    def verify(
        self, translation: Translation, port: Assembled, companions: Mapping[str, bytes]
    ) -> Outcome:
        delivered = {"": port.script, **port.modules}
        assert all(_same_code(port.marked[name], text) for name, text in delivered.items())
        with self._checker_process() as (worker, scratch, prefix, lines):
            (home := scratch / "port").mkdir()
            for name, content in companions.items():
                (home / name).parent.mkdir(exist_ok=True)
                (home / name).write_bytes(content)
            job = self._job(translation, port, home, prefix)
            if translation.options.is_notebook:
                script = job.sources[""].replace("= Path().resolve()", "= Path(__file__).parent")
                job = job._replace(sources={**job.sources, "": script})
            (scratch / "job").write_bytes(pickle.dumps(job, pickle.HIGHEST_PROTOCOL))
            worker.send(str(scratch / "job"))
            told = next(
                (said for said in map(json.loads, iter(lines.get, None)) if "faults" in said), None
            )
            if not told:
                errors = (scratch / "errors").read_text(errors="replace").strip()[-1500:]
                why = "it ran out of time" if worker.timed_out else errors or "it ran out of memory"
                return Outcome(
                    {}, {}, {}, [], [f"The port's own run did not finish: {why}"], {}, False
                )
        translation.notes += [
            f"The step at {site.span.place} was checked on the script's data only: {why}."
            for site, why in self.recording.unprobed.items()
        ]
        faults, broken, probed, reached = (
            {int(k): v for k, v in told[name].items()}
            for name in ("faults", "broken", "probed", "reached")
        )
        unreached = [
            n
            for n, check in job.checks.items()
            if reached.get(check.site, 0) < len(job.passes[check.site])
        ]
        return Outcome(
            faults,
            broken,
            probed,
            unreached,
            told["endings"],
            told["files"],
            told["incomplete"],
            tuple(told["unlike"]),
        )
