"""Running a port beside R's record, in scratch."""

from __future__ import annotations

import ast
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unwrangle.core.event import Deferred, OwnFunction, StepRan, Unseen, Value
from unwrangle.port.assembly import Assembled
from unwrangle.port.expectations import Check, Expected, Job
from unwrangle.port.marks import STEP_MARK, unmarked, with_names
from unwrangle.port.probes import probes
from unwrangle.port.run import Run
from unwrangle.port.translation import Translation
from unwrangle.tracer.worker.files import sandboxed

_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".svg", ".tif", ".tiff", ".bmp", ".eps", ".ps")
_OWN_FORMATS = (".rds",)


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


def _expected(ran: StepRan, number: int = -1, file: bytes | None = None) -> Expected:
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

    def __init__(self, run: Run) -> None:
        self.run = run
        self._probes: dict[StepRan, tuple[tuple[str, Expected], ...]] = {}

    def _saved(self, ran: StepRan) -> Expected:
        paths = [self.run.trace.folder / path for path, use in ran.files if use == "write"]
        is_text = (
            paths
            and paths[-1].is_file()
            and paths[-1].suffix.lower() not in (*_OWN_FORMATS, ".parquet")
        )
        return _expected(ran, file=paths[-1].read_bytes() if is_text else None)

    def _probed(self, ran: StepRan, references: Iterable[str]) -> tuple[tuple[str, Expected], ...]:
        if ran not in self._probes:
            self._probes[ran] = tuple(
                (label, self._saved(again)) for label, again in probes(self.run, ran, references)
            )
        return self._probes[ran]

    def _job(self, translation: Translation, port: Assembled, home: Path, sandbox: Path) -> Job:
        run, names = self.run, port.names
        used = {int(number) for text in port.marked.values() for number in STEP_MARK.findall(text)}
        sites = list(dict.fromkeys(translation.steps[number].site for number in sorted(used)))
        checks = {}
        for number in sorted(used):
            step = translation.steps[number]
            passes = run.passes.get(step.site, [])
            typical = max(step.passes, key=lambda ran: sum(table.rows > 0 for table in ran.inputs))
            code = with_names(translation.names.uncaptured(step.code), names) if step.code else ""
            # A probe's rows have other names, and a file that grows is not the probe's alone.
            is_save = not typical.outputs and (step.indexed or "append=" in code)
            checks[number] = Check(
                sites.index(step.site),
                code,
                {names[token]: reference for token, reference in step.tables.items()},
                {with_names(token, names): about for token, about in step.variables.items()},
                tuple(with_names(unmarked(token), names) for token in step.borrowed),
                tuple(names[token] for token in step.indexed),
                step.result.code.shape if step.result else "table",
                bool(step.result and step.result.one.indexed),
                step.is_stub,
                step.site in run.repeated,
                typical is not step.passes[0],
                frozenset(passes.index(ran) for ran in step.passes if ran in passes),
                _expected(typical) if step.rehearsed else None,
                self._probed(typical, step.tables.values()) if code and not is_save else (),
            )
        by_id = {
            t.id: t
            for passes in run.passes.values()
            for ran in passes
            for t in (*ran.inputs, *ran.outputs)
        }
        tokens = {name: translation.names.token(name) for name in run.finished.variables}
        full = {file: os.path.realpath(run.trace.folder / file.path) for file in run.finished.files}
        for file, path in full.items():
            if file.old_version and os.path.isfile(file.old_version):
                Path(stand_in := sandboxed(path, str(sandbox))).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(file.old_version, stand_in)
        return Job(
            port.marked,
            checks,
            {
                n: tuple(_expected(ran, i) for i, ran in enumerate(run.passes.get(site, ())))
                for n, site in enumerate(sites)
            },
            {
                names.get(tokens[name], name): by_id[id]
                for name, id in run.finished.variables.items()
                if id in by_id
                and (name in translation.top.held or name in translation.assigned)
                and by_id[id].form != "matrix"
            },
            {
                path: file.path
                for file, path in full.items()
                if file.use != "read"
                and os.path.isfile(path)
                and not path.lower().endswith((*_PICTURES, *_OWN_FORMATS, ".parquet"))
            },
            tuple(
                path
                for file, path in full.items()
                if file.use == "created" and not translation.stubs
            ),
            os.path.realpath(run.trace.folder),
            str(home),
            str(sandbox),
            run.trace.options.arguments,
        )

    def verify(
        self, translation: Translation, port: Assembled, companions: Mapping[str, bytes]
    ) -> Outcome:
        delivered = {"": port.script, **port.modules}
        assert all(_same_code(port.marked[name], text) for name, text in delivered.items())
        command = [sys.executable, "-P", "-B", "-m", "unwrangle.port.trial"]
        with (
            tempfile.TemporaryDirectory(prefix="unwrangle-") as scratch,
            (Path(scratch) / "errors").open("w+b") as errors,
            # It loads pandas while R runs the probes.
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors
            ) as process,
        ):
            try:
                home, sandbox = (Path(scratch, name).resolve() for name in ("port", "files"))
                home.mkdir()
                for name, content in companions.items():
                    (home / name).parent.mkdir(exist_ok=True)
                    (home / name).write_bytes(content)
                job = self._job(translation, port, home, sandbox)
                if translation.choices.is_notebook:
                    job = job._replace(
                        sources={
                            **job.sources,
                            "": job.sources[""].replace(
                                "= Path().resolve()", "= Path(__file__).parent"
                            ),
                        }
                    )
                assert process.stdin
                with suppress(BrokenPipeError), process.stdin:
                    pickle.dump(job, process.stdin, pickle.HIGHEST_PROTOCOL)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(self.run.trace.options.time_limit)
            finally:
                process.kill()
            if not (home / "outcome.json").exists():
                errors.seek(0)
                last = (
                    errors.read().decode(errors="replace").strip()[-1500:]
                    or "it ran out of time or memory"
                )
                return Outcome(
                    {}, {}, {}, [], [f"The port's own run did not finish: {last}"], {}, False
                )
            told = json.loads((home / "outcome.json").read_text())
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
