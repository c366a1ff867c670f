"""Tracing R code, and running it under Rscript to compare."""

import subprocess
import tempfile
from typing import NamedTuple

from support.running import write_script
from unwrangle.core.event import RunOptions, StepRan
from unwrangle.r_support.trace import RTrace
from unwrangle.tracer.documents import read_script


class Run(NamedTuple):
    events: list
    stdout: str
    stderr: str

    @property
    def end(self):
        return self.events[-1]

    @property
    def steps(self):
        return [event for event in self.events if isinstance(event, StepRan)]

    def on(self, text):
        """The steps of the statement that holds this text."""
        return [step for step in self.steps if text in step.site.statement.span.text]


def traced(folder, code, suffix=".R", **options):
    script = read_script(write_script(folder, code, suffix))
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        how = RunOptions(cwd=folder, stdout=stdout.fileno(), stderr=stderr.fileno(), **options)
        with RTrace(script, how) as running:
            events = list(running)
        stdout.seek(0)
        stderr.seek(0)
        return Run(events, stdout.read(), stderr.read())


def plain(folder, code, *arguments):
    command = ["Rscript", write_script(folder, code, ".R"), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def codes(steps):
    return [step.site.span.text for step in steps]


def cells(table):
    return {column.name: column.values.to_pylist() for column in table.columns}
