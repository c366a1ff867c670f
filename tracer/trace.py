"""Tracing a Python script, document or notebook."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from unwrangle.core.errors import Refusal
from unwrangle.core.event import RunOptions
from unwrangle.core.source import Script, Source
from unwrangle.tracer.channel import Message, Trace
from unwrangle.tracer.documents import markdown, read_script
from unwrangle.tracer.instrument import instrument
from unwrangle.tracer.magics import as_python
from unwrangle.tracer.parse import parse

_START = Path(__file__).resolve().parent / "worker" / "start.py"


def trace(script: Script, options: RunOptions) -> Trace:
    return PythonTrace(script, options)


class PythonTrace(Trace):
    def start(self) -> None:
        sources = [s for s in self.script.sources if s.runs and s.language == "python"]
        if self.script.form == "markdown":
            self.notes += markdown.not_run(self.script.text)
        self.notes += [
            f"The chunk on line {source.first_line - 1} was run whatever its `eval` option says, "
            "since that is R code."
            for source in sources
            if source.condition
        ]
        self.write_scratch("plans", json.dumps([self.plan(source) for source in sources]))
        self.launch([self._python(), str(_START), self._path(), *self.options.arguments])

    @property
    def settings(self) -> Message:
        return {**super().settings, "form": self.script.form}

    def answer(self, request: Message) -> object:
        """The plan for one of the script's own modules."""
        path = request["module"]
        try:
            text = read_script(Path(path)).sources[0].text
            return self.plan(Source(self._shown(path), text, "python"))
        except Refusal as refusal:
            self.notes.append(f"The steps in {self._shown(path)} are not shown. {refusal}")
            return None

    def plan(self, source: Source) -> Message:
        self.programs += parse([source])
        text, magics = as_python(source)
        return {
            "program": len(self.programs) - 1,
            "text": text,
            "written": None if text == source.text else source.text,
            "first_line": source.first_line,
            "cell": source.cell,
            "may_fail": source.may_fail,
            "magics": [
                [source.line_at(magic.start) - source.first_line + 1, magic.command, magic.target]
                for magic in magics.values()
            ],
            **instrument(self.programs[-1], self.sites, self.functions),
        }

    def _python(self) -> str:
        python = self.options.python or sys.executable
        return os.path.abspath(python) if os.sep in python else python

    def _path(self) -> str:
        """The script as the user would name it from the folder in which it runs."""
        path = self.script.path
        return str(path if self.folder == Path.cwd() else path.absolute())

    def _shown(self, module: str) -> str:
        """A module's path, in the way in which the script's own was given."""
        script = self.script.path
        beside = os.path.relpath(os.path.realpath(module), script.resolve().parent)
        return os.path.normpath(script.parent / beside)
